import { DEGREES } from '@cadastre/catalog/drift/degree';
import { columnDescription, type Entry } from '@cadastre/catalog/entry';
import type { TablePrivacy } from '@cadastre/catalog/privacy/table';
import type { Standing } from '@cadastre/catalog/state/verifications';
import type { Contract } from '@cadastre/contract/contract';
import { deprecationOf } from '@cadastre/contract/deprecation';
import { NO_OWNER } from '@cadastre/contract/owner';
import { fold } from '@cadastre/core/text';
import { assetJson } from './asset-json.ts';
import { freshnessOf, tallyOf } from './checks.ts';
import type { Asset, Concern } from './schemas/assets.ts';
import type { Check } from './schemas/checks.ts';

/** How severe each problem is, on the scale by which assets are sorted. */
const STATUS_SCORES = {
  absent: 5,
  unreadable: 5,
  partial: 5,
  diverged: 4,
  schema: 4,
  coverage: 3,
  estimate: 2,
  unchecked: 2,
  fresh: 0,
} as const;
const FAILURE_SCORES = { critical: 4, warning: 3, info: 1 } as const;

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
  const failed = (checks ?? []).filter(({ status }) => status === 'failed');
  const status = standing.status ?? 'fresh';
  const has: Record<Concern, boolean> = {
    stale: DEGREES.some((degree) => degree === status),
    failing: failed.length > 0,
    late: failed.some(({ kind }) => kind === 'freshness'),
    behind: behind.length > 0,
    unreadable: status === 'unreadable' || entry.unreadFiles !== undefined,
    unchecked: status === 'unchecked',
  };
  const descriptions = new Map(contract?.fields.map(({ name, description }) => [fold(name), description]));
  // Node 20 gives each object that begins with a spread a shape of its own, which is many times slower.
  return Object.assign(assetJson(entry), {
    verifiedAt: standing.verifiedAt,
    status: standing.status,
    owner: contract && contract.owner !== NO_OWNER ? contract.owner : entry.owner,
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
    concerns: (Object.keys(has) as Concern[]).filter((one) => has[one]),
    severity: failed.reduce<number>(
      (most, { severity }) => Math.max(most, FAILURE_SCORES[severity]),
      Math.max(STATUS_SCORES[has.unreadable ? 'unreadable' : status], has.behind ? STATUS_SCORES.estimate : 0),
    ),
  });
}
