import { at, groupBy } from '@cadastre/core/collections';
import type { Comparison, Leaf, Predicate } from './predicate.ts';

type Range = readonly [first: number, last: number];

interface RangeTest {
  readonly column: number;
  /** In order, and apart from each other. */
  readonly ranges: readonly Range[];
  readonly matchesNull: boolean;
}

/**
 * A predicate over ranks, which are whole numbers in the order of a column's values. Each column's neighbouring
 * conditions are joined, so that a long list costs a binary search.
 */
export type RankTest = RangeTest | { readonly kind: 'and' | 'or'; readonly of: readonly RankTest[] };

export const ALWAYS: RankTest = { kind: 'and', of: [] };

function rangesOf(op: Comparison, rank: number, top: number): Range[] {
  if (op === '=') return [[rank, rank]];
  if (op === '!=') return [...rangesOf('<', rank, top), ...rangesOf('>', rank, top)];
  const [first, last] = op === '<' ? [0, rank - 1] : op === '<=' ? [0, rank] : [op === '>' ? rank + 1 : rank, top];
  return first <= last ? [[first, last]] : [];
}

/** One condition on a column whose ranks go from 0 to `top`. A comparison whose constant has no rank rules out only null. */
export function rangeTest(leaf: Leaf, column: number, top: number, rank: number | undefined): RankTest {
  if (leaf.kind === 'null') return { column, ranges: [], matchesNull: true };
  const ranges = leaf.kind === 'compare' && rank !== undefined ? rangesOf(leaf.op, rank, top) : [[0, top] as const];
  return { column, ranges, matchesNull: false };
}

/** The ranks that at least so many of some tests match. */
function matchedBy(tests: readonly [RangeTest, ...RangeTest[]], least: number): RangeTest {
  if (tests.length === 1) return tests[0];
  // An edge is twice its rank, and one more where a range starts, so that a range ends before the next one starts.
  const edges: number[] = [];
  for (const { ranges } of tests) for (const range of ranges) edges.push(2 * range[0] + 1, 2 * range[1] + 2);
  const ranges: Range[] = [];
  let [depth, first] = [0, 0];
  for (const edge of Int32Array.from(edges).sort()) {
    if (edge & 1) {
      if (++depth === least) first = edge >> 1;
    } else if (depth-- === least) ranges.push([first, (edge >> 1) - 1]);
  }
  return { column: tests[0].column, ranges, matchesNull: tests.filter((test) => test.matchesNull).length >= least };
}

const rangeTestsIn = (test: RankTest): RangeTest[] =>
  'ranges' in test ? [test] : test.kind === 'and' ? test.of.filter((part) => 'ranges' in part) : [];

/** Alternatives on several columns are tried one by one, so a column that all of them test is tested once before that. */
function guardsOf(alternatives: readonly RankTest[]): RangeTest[] {
  const byColumn = groupBy(alternatives.flatMap(rangeTestsIn), ({ column }) => column);
  return [...byColumn.values()].flatMap((same) => (same.length === alternatives.length ? matchedBy(same, 1) : []));
}

export function joined(kind: 'and' | 'or', tests: readonly RankTest[]): RankTest {
  const parts = tests.flatMap((part) => ('of' in part && part.kind === kind ? part.of : part));
  const nested = parts.filter((part) => 'of' in part);
  // A part that always holds settles an OR, and one that never holds settles an AND.
  const settling = nested.find(({ of }) => of.length === 0);
  if (settling) return settling;
  const byColumn = groupBy(
    parts.filter((part) => 'ranges' in part),
    ({ column }) => column,
  );
  const of = [...[...byColumn.values()].map((same) => matchedBy(same, kind === 'and' ? same.length : 1)), ...nested];
  if (of.length === 1) return at(of, 0);
  const guards = kind === 'or' ? guardsOf(of) : [];
  return guards.length > 0 ? { kind: 'and', of: [...guards, { kind, of }] } : { kind, of };
}

export function compileRanks(predicate: Predicate, testOf: (leaf: Leaf) => RankTest): RankTest {
  if (!('of' in predicate)) return testOf(predicate);
  const parts = predicate.of.map((part) => compileRanks(part, testOf));
  return parts.length === 1 ? at(parts, 0) : joined(predicate.kind, parts);
}

/** Whether any rank from `low` to `high` is in one of the ranges. */
export function overlaps(ranges: readonly Range[], low: number, high: number): boolean {
  let from = 0;
  for (let to = ranges.length; from < to; ) {
    const middle = (from + to) >> 1;
    if ((ranges[middle] as Range)[1] < low) from = middle + 1;
    else to = middle;
  }
  return from < ranges.length && (ranges[from] as Range)[0] <= high && low <= high;
}
