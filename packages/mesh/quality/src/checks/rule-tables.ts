import type { Bound, Contracts, Target } from '@cadastre/catalog/contracts/contracts';
import { referenceLocation, referenceTable } from '@cadastre/catalog/contracts/reference-tables';
import { wholeAsset } from '@cadastre/catalog/drift/current';
import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { inputName } from '@cadastre/catalog/products/majors';
import { type AssetOrUnion, tableNamed, unknownTable } from '@cadastre/catalog/unions';
import { CadastreError, InputError, PartialTableError } from '@cadastre/core/errors';
import { sameName } from '@cadastre/core/text';
import type { Engine } from '@cadastre/lake/query/engine';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import type { Unopened } from './open.ts';

/** A table in a SQL rule, with the types that `cadastre sql` gives it. */
export interface RuleTable {
  readonly state: 'open';
  /** As in `cadastre sql`. */
  readonly name: string;
  /** One, or a union's. */
  readonly assets: readonly Surveyed[];
  /** Some of its values are withheld. */
  readonly hasSecrets: boolean;
}

/** A product's rules are in its own terms, where the catalog may have other major versions under those names. */
export function catalogName({ catalog }: Contracts, { entry, spelling }: Bound, name: string): string {
  if (spelling !== 'product' || !entry) return name;
  return sameName(name, entry.product ?? entry.name) ? entry.name : inputName(catalog, entry.madeFrom, name);
}

/** A name in a rule is an entity's, an asset's or a union's, in that order. An entity that is no asset has no `table`. */
export function ruleTableNamed(
  contracts: Contracts,
  name: string,
): { table?: AssetOrUnion; target?: Target } | undefined {
  const target = contracts.target(name);
  if (!sameName(target?.declaration?.outline.entity ?? '', name)) {
    const table = tableNamed(contracts.catalog, name);
    return table && { table };
  }
  return { target, table: target?.entry && { name: target.entry.name, entries: [target.entry] } };
}

export function unknownRuleTable({ catalog }: Contracts, name: string): InputError {
  return new InputError(`${unknownTable(catalog, name)} A rule reads only the catalog's tables.`);
}

/** It gives `undefined` if nothing has the name. */
export async function openRuleTable(
  policy: PrivacyPolicy,
  engine: Engine,
  name: string,
): Promise<RuleTable | Unopened | undefined> {
  const { catalog } = policy.contracts;
  const { table, target } = ruleTableNamed(policy.contracts, name) ?? {};
  try {
    if (table) {
      const assets: Surveyed[] = [];
      for (const entry of table.entries) assets.push(await wholeAsset(catalog, entry, engine));
      const hasSecrets = table.entries.some((entry) => policy.asset(entry).hasSecrets);
      return { state: 'open', name: table.name, assets, hasSecrets };
    }
    if (!target?.declaration) return undefined;
    const reference = referenceLocation(target.declaration) && (await referenceTable(catalog.workspace, engine, name));
    if (!reference) return { state: 'elsewhere', message: `the catalog has no rows of ${name}` };
    return { state: 'open', name, assets: [reference], hasSecrets: policy.table(target).hasSecrets };
  } catch (error) {
    if (!(error instanceof CadastreError)) throw error;
    const state =
      error instanceof PartialTableError ? 'partial' : error instanceof InputError ? 'broken' : 'unreachable';
    return { state, message: error.message };
  }
}
