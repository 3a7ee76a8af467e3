import { groupBy } from '@cadastre/core/collections';
import type { Omission } from '@cadastre/storage/storage';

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

export class Tally {
  /** Counted from listings, apart from the outcomes, so that a file that went missing between them would show. */
  seen = 0;
  catalogued = 0;
  readonly skipped: Omission[] = [];
  readonly failed: Omission[] = [];

  account(): Account {
    const reasons = (['failed', 'skipped'] as const).flatMap((outcome) =>
      [...groupBy(this[outcome], ({ reason }) => reason)].map(([reason, all]) => ({
        outcome,
        reason,
        files: all.length,
        paths: all.slice(0, outcome === 'failed' ? Infinity : MOST_EXAMPLES).map(({ path }) => path),
      })),
    );
    const { seen, catalogued } = this;
    return { seen, catalogued, skipped: this.skipped.length, failed: this.failed.length, reasons };
  }
}
