import { groupBy, sum } from '@cadastre/core/collections';
import type { Tally } from '@cadastre/lake/scan/find-tables';

const MOST_EXAMPLES = 20;

export interface Reason {
  readonly outcome: 'skipped' | 'failed';
  readonly reason: string;
  readonly files: number;
  /** Every failed file, and the first few that were skipped. */
  readonly paths: readonly string[];
}

/** What became of every file that a scan saw: seen = catalogued + skipped + failed. */
export interface Account {
  readonly seen: number;
  readonly catalogued: number;
  readonly skipped: number;
  readonly failed: number;
  readonly reasons: readonly Reason[];
}

export function accountOf(lakes: readonly { readonly tally?: Tally }[]): Account {
  const tallies = lakes.flatMap(({ tally }) => tally ?? []);
  const omitted = {
    failed: tallies.flatMap(({ failed }) => failed),
    skipped: tallies.flatMap(({ skipped }) => skipped),
  };
  const reasons = (['failed', 'skipped'] as const).flatMap((outcome) =>
    [...groupBy(omitted[outcome], ({ reason }) => reason)].map(([reason, all]) => ({
      outcome,
      reason,
      files: all.length,
      paths: all.slice(0, outcome === 'failed' ? Infinity : MOST_EXAMPLES).map(({ path }) => path),
    })),
  );
  return {
    seen: sum(tallies, ({ seen }) => seen),
    catalogued: sum(tallies, ({ catalogued }) => catalogued),
    skipped: omitted.skipped.length,
    failed: omitted.failed.length,
    reasons,
  };
}
