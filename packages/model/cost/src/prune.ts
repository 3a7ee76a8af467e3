import { type Column, decimalOf, indexOfColumn, isNumeric, kindOf } from '@cadastre/contract/columns';
import {
  type ColumnStats,
  type FilePlacement,
  type FileRecord,
  type FileSegment,
  liveRows,
  type Survey,
  statsAt,
  textColumnsOf,
} from '@cadastre/contract/survey';
import { parserOf, type Value } from '@cadastre/contract/values';
import { at, memoized } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { type KeyColumn, sourceOf, storedKeyColumn } from './key.ts';
import type { Predicate } from './predicate.ts';
import { prepare, type TestedColumn, type ValueSpan } from './prepared.ts';

/** False only when no row of the item can satisfy the predicate. */
type Test<T> = (item: T) => boolean;

/** As much of a survey as pruning needs. */
export type Prunable = Pick<Survey, 'partitionKey' | 'columns' | 'schemas' | 'partialKey' | 'chosen'>;

/** `key` prunes by partition values alone; `statistics` also by each file's bounds and null counts. */
export type PruneLevel = 'key' | 'statistics';

const ONLY_NULL: ValueSpan = { low: 1, high: 0, hasNull: true };

function valueSpans({
  column: { type },
  top,
  rankOf,
}: TestedColumn): (value: Value | undefined) => ValueSpan | undefined {
  const parse = parserOf(type);
  return memoized((value) => {
    if (value === undefined) return undefined;
    if (value === null) return ONLY_NULL;
    const parsed = parse(value);
    if (parsed === undefined) return { low: 0, high: top, hasNull: false };
    const rank = rankOf(type === 'FLOAT' ? Math.fround(Number(parsed)) : parsed);
    return { low: rank, high: rank, hasNull: false };
  });
}

/**
 * Tests values of the given columns, as a partition or a combination of dimensions has them. A value that is
 * `undefined`, and a condition on any other column, rule nothing out.
 */
export function keyTest(columns: readonly KeyColumn[], predicate: Predicate): Test<readonly (Value | undefined)[]> {
  const prepared = prepare(predicate, columns);
  const places = prepared.columns.map((tested) => ({
    place: indexOfColumn(columns, tested.column.name),
    spanOf: valueSpans(tested),
  }));
  return (values) => prepared.admits(places.map(({ place, spanOf }) => spanOf(values[place])));
}

/** Whether a row can match whose value of a column is NaN, which is above every number. One cannot in a range with an upper end. */
export function admitsNan(predicate: Predicate, column: Column): boolean {
  return kindOf(column.type) === 'float' && keyTest([column], predicate)(['nan']);
}

function boundsSpans(
  { column, top, rankOf }: TestedColumn,
  mayBeNan: boolean,
): (stats: ColumnStats, rows: number) => ValueSpan {
  const parse = parserOf(column.type);
  const rankOfBound = (text: Value, missing: number): number => {
    const bound = text === null ? undefined : parse(text);
    return bound === undefined ? missing : rankOf(bound);
  };
  // Bounds leave NaN out.
  const nan = mayBeNan ? rankOf(Number.NaN) : undefined;
  return ([min, max, nulls], rows) => {
    if (nulls === rows) return ONLY_NULL;
    const [low, high, hasNull] = [rankOfBound(min, 0), rankOfBound(max, top), nulls !== 0];
    // Bounds that are out of order were taken in another order than the engine's.
    return low <= high ? { low, high, hasNull, nan } : { low: 0, high: top, hasNull };
  };
}

/** Whether bounds kept in a file's own type still hold once its values are cast to the asset's type. */
export function keepsOrder(from: string, to: string): boolean {
  if (from === to) return true;
  if (isNumeric(from)) return isNumeric(to);
  return kindOf(to) === 'timestamp' && (from === 'DATE' || from === 'TIMESTAMP');
}

function fileSpans(
  tested: TestedColumn,
  survey: Prunable,
  key: readonly Column[],
  predicate: Predicate,
): (file: FileRecord) => ValueSpan | undefined {
  const { column } = tested;
  const place = indexOfColumn(key, column.name);
  if (place >= 0) {
    const spanOf = valueSpans(tested);
    return ({ partition }) => spanOf(partition[place]);
  }
  const spanOf = boundsSpans(tested, admitsNan(predicate, column));
  const bySchema = survey.schemas.map((schema): ((file: FileRecord) => ValueSpan | undefined) => {
    const { columns } = schema;
    const index = indexOfColumn(columns, column.name);
    const stored = columns[index];
    if (!stored) return () => ONLY_NULL;
    // Where files merge into the widest decimal, a number's text can have more digits than the double that bounds it.
    const isReparsed = textColumnsOf(schema) && stored.type === 'DOUBLE' && decimalOf(column.type)?.width === 38;
    if (isReparsed || !keepsOrder(stored.type, column.type)) return () => undefined;
    return (file) => {
      const stats = statsAt(file, index);
      return stats ? spanOf(stats, file.rows) : undefined;
    };
  });
  return (file) => bySchema[file.schema]?.(file);
}

export function keyOf({ partitionKey, columns }: Pick<Survey, 'partitionKey' | 'columns'>): KeyColumn[] {
  return partitionKey.map((name) => {
    const column = storedKeyColumn(columns, name);
    if ('problem' in column) throw new InputError(column.problem);
    return column;
  });
}

/** Tests the values that only some files have. They are of the table's own types, and so say nothing of a type that the user chose. */
export function partialTest(
  { partialKey = [], columns, chosen = [] }: Pick<Prunable, 'partialKey' | 'columns' | 'chosen'>,
  predicate: Predicate,
): Test<Pick<FilePlacement, 'partial'>> {
  const usable = partialKey.flatMap((name, place) => {
    const column = storedKeyColumn(columns, name);
    return 'problem' in column || chosen.includes(sourceOf(column).name) ? [] : { ...column, place };
  });
  if (usable.length === 0) return () => true;
  const test = keyTest(usable, predicate);
  return ({ partial }) => !partial || test(usable.map(({ place }) => partial[place]));
}

/** Tests the ranges that a segment has for each key column. */
export function keyRangesTest(
  key: readonly KeyColumn[],
  predicate: Predicate,
): Test<NonNullable<FileSegment['ranges']>> {
  const { columns, admits } = prepare(predicate, key);
  const places = columns.map((tested) => ({
    place: indexOfColumn(key, tested.column.name),
    spanOf: boundsSpans(tested, false),
  }));
  return (ranges) => {
    const spans: ValueSpan[] = [];
    // A column that has no span yet rules nothing out, so most segments are settled by their first.
    const admitsFrom = (i: number): boolean => {
      const next = places[i];
      if (!next) return true;
      return at(ranges, next.place).some((range) => {
        spans.length = i;
        spans.push(next.spanOf(range, 1));
        return admits(spans) && admitsFrom(i + 1);
      });
    };
    return admitsFrom(0);
  };
}

/** Picks the files that a predicate has to read. `find`, `sql` and `measure` all plan with this, so an estimate is the plan. */
export function pruner(
  survey: Prunable,
  predicate: Predicate,
  level: PruneLevel,
): <F extends FileRecord>(files: readonly F[]) => F[] {
  const key = keyOf(survey);
  const [byKey, byPartial] = [keyTest(key, predicate), partialTest(survey, predicate)];
  const isPlaced: Test<FileRecord> = (file) => byKey(file.partition) && byPartial(file);
  if (level === 'key') return (files) => files.filter(isPlaced);
  const { columns, admits } = prepare(predicate, survey.columns);
  const spans = columns.map((tested) => fileSpans(tested, survey, key, predicate));
  return (files) =>
    files.filter((file) => isPlaced(file) && liveRows(file) > 0 && admits(spans.map((spanOf) => spanOf(file))));
}
