import { columnDescription, type Entry } from '@cadastre/catalog/entry';
import type { TablePrivacy } from '@cadastre/catalog/privacy/table';
import type { Standing } from '@cadastre/catalog/state/verifications';
import type { Contract } from '@cadastre/contract/contract';
import { deprecationOf } from '@cadastre/contract/deprecation';
import { ownerOf } from '@cadastre/contract/owner';
import { fold } from '@cadastre/core/text';
import { assetJson } from './asset-json.ts';
import { freshnessOf, tallyOf } from './checks.ts';
import { checkProblems, severityOf, storageProblems } from './health.ts';
import type { Asset } from './schemas/assets.ts';
import type { Check } from './schemas/checks.ts';

export interface AssetFacts {
  readonly standing: Standing;
  readonly contract?: Contract;
  /** Of its last run. */
  readonly checks?: readonly [Check, ...Check[]];
  readonly privacy: TablePrivacy;
  readonly behind: readonly string[];
}

/** An entry with its health. */
export function assetOf(stored: Entry, { standing, contract, checks, privacy, behind }: AssetFacts): Asset {
  const entry = privacy.entry(stored);
  const { status, comparedAt } = standing;
  const problems = [
    ...storageProblems({ status, comparedAt, unreadFiles: entry.unreadFiles ?? 0, behind }),
    ...checkProblems(checks),
  ];
  const descriptions = new Map(contract?.fields.map(({ name, description }) => [fold(name), description]));
  // Node 20 gives each object that begins with a spread a shape of its own, which is many times slower.
  return Object.assign(assetJson(entry), {
    verifiedAt: standing.verifiedAt,
    status,
    comparedAt,
    owner: ownerOf(contract, entry),
    description: contract?.description ?? entry.description ?? null,
    columns: entry.columns.map(({ name, type }) => ({
      name,
      type,
      description: descriptions.get(fold(name)) ?? columnDescription(entry, name),
    })),
    deprecated: entry.deprecated ?? deprecationOf(contract ?? {}) ?? null,
    personal: privacy.marks.personal,
    withheld: privacy.withheld().map((name) => privacy.columnName(name)),
    checks: checks ? tallyOf(checks) : null,
    freshness: contract ? freshnessOf(contract, entry.name, checks ?? []) : null,
    behind,
    concerns: problems.map(({ concern }) => concern),
    severity: severityOf(problems),
  });
}
