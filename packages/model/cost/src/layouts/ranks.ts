import type { Column } from '@cadastre/contract/columns';
import { at, groupBy } from '@cadastre/core/collections';
import type { Comparison, Predicate } from '../predicate.ts';
import { admitsNan } from '../prune.ts';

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

type Range = readonly [first: number, last: number];

interface RangeTest {
  readonly column: number;
  /** In order, and apart from each other. */
  readonly ranges: readonly Range[];
  readonly matchesNull: boolean;
}

/** A predicate over ranks, with each column's neighbouring conditions joined, so that a long list costs a binary search. */
export type RankTest = RangeTest | { readonly kind: 'and' | 'or'; readonly of: readonly RankTest[] };

const ALWAYS: RankTest = { kind: 'and', of: [] };

function rangesOf(op: Comparison, rank: number, top: number): Range[] {
  const [below, above]: [Range, Range] = [
    [0, rank - 1],
    [rank + 1, top],
  ];
  const ranges: Record<Comparison, Range[]> = {
    '=': [[rank, rank]],
    '!=': [below, above],
    '<': [below],
    '<=': [[0, rank]],
    '>': [above],
    '>=': [[rank, top]],
  };
  return ranges[op].filter(([first, last]) => first <= last);
}

/** The ranks that at least so many of some tests match. */
function matchedBy(tests: readonly [RangeTest, ...RangeTest[]], least: number): RangeTest {
  const edges = tests.flatMap(({ ranges }) =>
    ranges.flatMap(([first, last]) => [
      { rank: first, step: 1 },
      { rank: last + 1, step: -1 },
    ]),
  );
  const ranges: Range[] = [];
  let [depth, first] = [0, 0];
  for (const { rank, step } of edges.sort((a, b) => a.rank - b.rank || a.step - b.step)) {
    depth += step;
    if (step > 0 && depth === least) first = rank;
    if (step < 0 && depth === least - 1) ranges.push([first, rank - 1]);
  }
  return { column: tests[0].column, ranges, matchesNull: tests.filter((test) => test.matchesNull).length >= least };
}

/** A condition on a column that is not among `columns` holds for every row. */
export function rankTest(predicate: Predicate, columns: readonly RankedColumn[]): RankTest {
  if ('of' in predicate) {
    const { kind } = predicate;
    const parts = predicate.of
      .map((part) => rankTest(part, columns))
      .flatMap((part) => ('of' in part && part.kind === kind ? part.of : [part]));
    const byColumn = groupBy(
      parts.filter((part) => 'ranges' in part),
      ({ column }) => column,
    );
    const joined = [...byColumn.values()].map((same) => matchedBy(same, kind === 'and' ? same.length : 1));
    const of = [...joined, ...parts.filter((part) => 'of' in part)];
    return of.length === 1 ? at(of, 0) : { kind, of };
  }
  const column = columns.findIndex((one) => one.column.name === predicate.column);
  if (column < 0) return ALWAYS;
  const { size, constants } = at(columns, column);
  if (predicate.kind !== 'compare') {
    const matchesNull = predicate.kind === 'null';
    return { column, ranges: matchesNull ? [] : [[0, size]], matchesNull };
  }
  const rank = constants.get(predicate.value);
  return rank === undefined ? ALWAYS : { column, ranges: rangesOf(predicate.op, rank, size), matchesNull: false };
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
  const { ranges } = test;
  const low = own.low[run] as number;
  const high = own.high[run] as number;
  let from = 0;
  for (let to = ranges.length; from < to; ) {
    const middle = (from + to) >> 1;
    if ((ranges[middle] as Range)[1] < low) from = middle + 1;
    else to = middle;
  }
  return from < ranges.length && (ranges[from] as Range)[0] <= high && low <= high;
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
