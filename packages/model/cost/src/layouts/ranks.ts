import type { Column } from '@cadastre/contract/columns';
import { at } from '@cadastre/core/collections';
import type { Predicate } from '../predicate.ts';
import { admitsNan } from '../prune.ts';
import { ALWAYS, compileRanks, overlaps, type RankTest, rangeTest } from '../rank-test.ts';

/** A column of a sample, with each value replaced by its rank among the values and the workload's constants. */
export interface RankedColumn {
  readonly column: Column;
  /** Null has the rank `size`, and so sorts last. */
  readonly ranks: Int32Array;
  readonly size: number;
  /** A constant that is no value of the column's type is left out. */
  readonly constants: ReadonlyMap<string, number>;
}

/** The ranks of one column in each of some runs of rows. A run of nothing but nulls has `low` above `high`. */
export interface RankBounds {
  readonly low: Int32Array;
  readonly high: Int32Array;
  readonly hasNull: Uint8Array;
}

/** A condition on a column that is not among `columns` holds for every row. */
export function rankTest(predicate: Predicate, columns: readonly RankedColumn[]): RankTest {
  return compileRanks(predicate, (leaf) => {
    const column = columns.findIndex((one) => one.column.name === leaf.column);
    if (column < 0) return ALWAYS;
    const { size, constants } = at(columns, column);
    return rangeTest(leaf, column, size, leaf.kind === 'compare' ? constants.get(leaf.value) : undefined);
  });
}

/** The same for bounds, which leave NaN out, and so say nothing of a column where that could match. */
export function boundsTest(predicate: Predicate, columns: readonly RankedColumn[]): RankTest {
  const hidden = { name: '', type: '' };
  return rankTest(
    predicate,
    columns.map((one) => (admitsNan(predicate, one.column) ? { ...one, column: hidden } : one)),
  );
}

/** Whether a run of rows may have one that matches. `bounds` has none for a column whose bounds are not known. */
export function mayMatch(test: RankTest, bounds: readonly (RankBounds | undefined)[], run: number): boolean {
  if ('of' in test) {
    const settles = test.kind === 'or';
    for (const part of test.of) if (mayMatch(part, bounds, run) === settles) return settles;
    return !settles;
  }
  const own = bounds[test.column];
  if (!own || (test.matchesNull && own.hasNull[run])) return true;
  return overlaps(test.ranges, own.low[run] as number, own.high[run] as number);
}

/** The bounds of the runs of rows that lie between neighbouring `edges`. */
export function boundsOfRuns(ranks: Int32Array, size: number, edges: ArrayLike<number>): RankBounds {
  const runs = edges.length - 1;
  const bounds = { low: new Int32Array(runs), high: new Int32Array(runs), hasNull: new Uint8Array(runs) };
  for (let run = 0; run < runs; run++) {
    let low = size;
    let high = -1;
    for (let i = edges[run] as number, end = edges[run + 1] as number; i < end; i++) {
      const rank = ranks[i] as number;
      if (rank < low) low = rank;
      if (rank <= high) continue;
      if (rank === size) bounds.hasNull[run] = 1;
      else high = rank;
    }
    bounds.low[run] = low;
    bounds.high[run] = high;
  }
  return bounds;
}

export const rowNumbers = (rows: number): Int32Array => new Int32Array(rows).map((_, i) => i);

/** Gives a function that counts the rows which pass a test. */
export function rowCounter(columns: readonly RankedColumn[], rows: number): (test: RankTest) => number {
  const bounds = columns.map(({ ranks, size }) => boundsOfRuns(ranks, size, rowNumbers(rows + 1)));
  return (test) => {
    let matches = 0;
    for (let row = 0; row < rows; row++) if (mayMatch(test, bounds, row)) matches++;
    return matches;
  };
}
