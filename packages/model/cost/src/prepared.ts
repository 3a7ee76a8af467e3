import { findColumn, indexOfColumn } from '@cadastre/contract/columns';
import { compareScalars, parserOf, type Scalar } from '@cadastre/contract/values';
import { at, groupBy, memoized } from '@cadastre/core/collections';
import { projected } from './derive.ts';
import { type KeyColumn, sourceOf } from './key.ts';
import { columnsIn, type Leaf, leavesOf, type Predicate } from './predicate.ts';
import { ALWAYS, compileRanks, joined, overlaps, type RankTest, rangeTest } from './rank-test.ts';

/** The values that some rows may have in a column, as ranks. With `low` above `high` there are none but nulls. */
export interface ValueSpan {
  readonly low: number;
  readonly high: number;
  readonly hasNull: boolean;
  /** The rank of NaN, if rows may have it besides. */
  readonly nan?: number;
}

/** A column that a predicate tests. The constants that it is compared with have the odd ranks, and the gaps between them the even. */
export interface TestedColumn {
  readonly column: KeyColumn;
  readonly top: number;
  rankOf(value: Scalar): number;
}

/** A predicate with its constants parsed and sorted. */
export interface Prepared {
  readonly columns: readonly TestedColumn[];
  /** False only when no row with such values can match. There is a span for each column, or none if nothing is known of it. */
  admits(spans: readonly (ValueSpan | undefined)[]): boolean;
}

/** A predicate with what each condition implies for the key columns that are derived from its column. */
function withDerived(predicate: Predicate, key: readonly KeyColumn[]): Predicate {
  if ('of' in predicate) return { ...predicate, of: predicate.of.map((part) => withDerived(part, key)) };
  const implied = key.flatMap(({ name, derived }) =>
    derived && findColumn([derived.source], predicate.column) ? projected(predicate, name, derived) : [],
  );
  return { kind: 'and', of: [predicate, ...implied] };
}

function scaleOf(column: KeyColumn, place: number, leaves: readonly Leaf[]) {
  const parse = parserOf(column.type);
  // The engine compares a FLOAT column in single or in double precision, depending on the literal, so allow both.
  const readingsOf = memoized((text: string): Scalar[] => {
    const value = parse(text);
    if (value === undefined) return [];
    return column.type === 'FLOAT' ? [value, Math.fround(Number(value))] : [value];
  });
  const constants = leaves
    .flatMap((leaf) => (leaf.kind === 'compare' ? readingsOf(leaf.value) : []))
    .sort(compareScalars)
    .filter((value, i, all) => i === 0 || compareScalars(at(all, i - 1), value) !== 0);
  const top = 2 * constants.length;
  const rankOf = (value: Scalar): number => {
    let from = 0;
    for (let to = constants.length; from < to; ) {
      const middle = (from + to) >> 1;
      const order = compareScalars(constants[middle] as Scalar, value);
      if (order === 0) return 2 * middle + 1;
      if (order < 0) from = middle + 1;
      else to = middle;
    }
    return 2 * from;
  };
  const testOf = (leaf: Leaf): RankTest => {
    const ranks = leaf.kind === 'compare' ? readingsOf(leaf.value).map(rankOf) : [];
    if (ranks.length < 2) return rangeTest(leaf, place, top, ranks[0]);
    return joined(
      'or',
      ranks.map((rank) => rangeTest(leaf, place, top, rank)),
    );
  };
  return { column, top, rankOf, testOf };
}

function admits(test: RankTest, spans: readonly (ValueSpan | undefined)[]): boolean {
  if ('of' in test) {
    const settles = test.kind === 'or';
    for (const part of test.of) if (admits(part, spans) === settles) return settles;
    return !settles;
  }
  const span = spans[test.column];
  if (!span || (span.hasNull && test.matchesNull) || overlaps(test.ranges, span.low, span.high)) return true;
  return span.nan !== undefined && overlaps(test.ranges, span.nan, span.nan);
}

function prepareAnew(given: Predicate, columns: readonly KeyColumn[]): Prepared {
  const predicate = columns.some(({ derived }) => derived) ? withDerived(given, columns) : given;
  const placeOf = memoized((name: string) => indexOfColumn(columns, name));
  const leaves = groupBy(leavesOf(predicate), ({ column }) => placeOf(column));
  const scales = columns.map((column, place) => scaleOf(column, place, leaves.get(place) ?? []));
  const test = compileRanks(predicate, (leaf) => scales[placeOf(leaf.column)]?.testOf(leaf) ?? ALWAYS);
  return { columns: scales, admits: (spans) => admits(test, spans) };
}

const known = new WeakMap<Predicate, { names: string[]; byColumns: Map<string, Prepared> }>();

/**
 * A predicate as a test of those of some columns that it says anything about. The work is done once for one predicate
 * object and the names and types of those columns, however many tables or parts of a table it is put to.
 */
export function prepare(predicate: Predicate, columns: readonly KeyColumn[]): Prepared {
  const own = known.get(predicate) ?? { names: columnsIn(predicate), byColumns: new Map<string, Prepared>() };
  known.set(predicate, own);
  const tested = columns
    .filter((column) => own.names.some((name) => findColumn([column, sourceOf(column)], name)))
    .map(({ name, type, derived }) => ({ name, type, derived }));
  const id = JSON.stringify(tested);
  const prepared = own.byColumns.get(id) ?? prepareAnew(predicate, tested);
  own.byColumns.set(id, prepared);
  return prepared;
}
