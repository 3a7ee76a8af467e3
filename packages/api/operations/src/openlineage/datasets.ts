import type { Target } from '@cadastre/catalog/contracts/contracts';
import { referenceLocation } from '@cadastre/catalog/contracts/reference-tables';
import { columnDescription } from '@cadastre/catalog/entry';
import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { folderMasker } from '@cadastre/catalog/privacy/text';
import { type Dataset, datasetAt, schemaFacet } from './events.ts';

/** Who reads a receiver is not known, so it gets what the public would. */
export const AUDIENCE = 'public';

/** Gives the dataset of an asset or a reference table. An entity that has no files here has none. */
export function datasetsUnder(policy: PrivacyPolicy): (target: Target | undefined) => Dataset | undefined {
  const masked = folderMasker(policy.personal());
  return ({ entry, declaration } = {}) => {
    const location = entry ? policy.contracts.catalog.locationOf(entry) : declaration && referenceLocation(declaration);
    if (location === undefined) return undefined;
    const columns = entry && !entry.refused && policy.asset(entry).entry(entry).columns;
    const facets = columns ? { schema: schemaFacet(columns, (name) => columnDescription(entry, name)) } : undefined;
    return { ...datasetAt(masked(location)), facets };
  };
}
