import { count, few } from '@cadastre/core/text';
import type { ValueRange } from '@cadastre/cost/value-range';

/** Rows of the question that an asset lacks and others of its subject hold. */
export interface Shortfall {
  /** Null where they were not counted, and only bounds suggest them. */
  readonly rows: number | null;
  /** Up to ten of the assets that hold them. */
  readonly heldBy: readonly string[];
  readonly within: readonly ValueRange[];
}

export const MOST_NAMED = 10;

export function shortfallText({ rows, heldBy }: Shortfall): string {
  const holders = few(heldBy, MOST_NAMED);
  if (rows === null) return `rows that ${holders} may hold, going by bounds`;
  return `${count(rows, 'row')} that ${holders} ${heldBy.length === 1 ? 'holds' : 'hold'}`;
}
