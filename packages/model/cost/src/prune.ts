import { type Column, decimalOf, findColumn, indexOfColumn, isNumeric, kindOf } from '@cadastre/contract/columns';
import {
  type ColumnStats,
  type FilePlacement,
  type FileRecord,
  liveRows,
  type Survey,
  textColumnsOf,
} from '@cadastre/contract/survey';
import { compareScalars, parserOf, type Scalar, type Value } from '@cadastre/contract/values';
import { memoized } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { projected } from './derive.ts';
import { type KeyColumn, sourceOf, storedKeyColumn } from './key.ts';
import type { Comparison, Predicate } from './predicate.ts';

type Leaf = Exclude<Predicate, { of: unknown }>;
/** False only when no row of the item can satisfy the predicate. */
type Test<T> = (item: T) => boolean;

/** As much of a survey as pruning needs. */
export type Prunable = Pick<Survey, 'partitionKey' | 'columns' | 'schemas' | 'files' | 'partialKey' | 'chosen'>;

/** `key` prunes by partition values alone; `statistics` also by each file's bounds and null counts. */
export type PruneLevel = 'key' | 'statistics';

function compile<T>(predicate: Predicate, testOf: (leaf: Leaf) => Test<T>): Test<T> {
  if (!('of' in predicate)) return testOf(predicate);
  const tests = predicate.of.map((part) => compile(part, testOf));
  if (tests.length === 1 && tests[0]) return tests[0];
  const settles = predicate.kind === 'or';
  return (item) => {
    for (const test of tests) if (test(item) === settles) return settles;
    return !settles;
  };
}

/** Whether some value between two bounds can compare so. A missing bound allows anything on its side. */
function canCompare(op: Comparison, literal: Scalar, min: Scalar | undefined, max: Scalar | undefined): boolean {
  const low = min === undefined ? -1 : compareScalars(min, literal);
  const high = max === undefined ? 1 : compareScalars(max, literal);
  switch (op) {
    case '=':
      return low <= 0 && high >= 0;
    case '!=':
      return low !== 0 || high !== 0;
    case '<':
      return low < 0;
    case '<=':
      return low <= 0;
    case '>':
      return high > 0;
    case '>=':
      return high >= 0;
  }
}

/** The engine compares a FLOAT column in single or in double precision, depending on the literal, so allow both. */
function readingsOf(leaf: Leaf, type: string): Scalar[] {
  const literal = leaf.kind === 'compare' ? parserOf(type)(leaf.value) : undefined;
  if (literal === undefined) return [];
  return type === 'FLOAT' ? [literal, Math.fround(Number(literal))] : [literal];
}

function valueTest(leaf: Leaf, { type }: Column): Test<Value> {
  if (leaf.kind !== 'compare') return (value) => (value === null) === (leaf.kind === 'null');
  const parse = parserOf(type);
  const literals = readingsOf(leaf, type);
  return memoized((value) => {
    if (value === null) return false;
    const parsed = parse(value);
    if (parsed === undefined || literals.length === 0) return true;
    const scalar = type === 'FLOAT' ? Math.fround(Number(parsed)) : parsed;
    return literals.some((literal) => canCompare(leaf.op, literal, scalar, scalar));
  });
}

/** A predicate with what each condition implies for the key columns that are derived from its column. */
function withDerived(predicate: Predicate, key: readonly KeyColumn[]): Predicate {
  if ('of' in predicate) return { ...predicate, of: predicate.of.map((part) => withDerived(part, key)) };
  const implied = key.flatMap(({ name, derived }) =>
    derived && findColumn([derived.source], predicate.column) ? projected(predicate, name, derived) : [],
  );
  return { kind: 'and', of: [predicate, ...implied] };
}

/**
 * Tests values of the given columns, as a partition or a combination of dimensions has them. A value that is
 * `undefined`, and a condition on any other column, rule nothing out.
 */
export function keyTest(columns: readonly KeyColumn[], predicate: Predicate): Test<readonly (Value | undefined)[]> {
  return compile(columns.some(({ derived }) => derived) ? withDerived(predicate, columns) : predicate, (leaf) => {
    const index = indexOfColumn(columns, leaf.column);
    const column = columns[index];
    if (!column) return () => true;
    const test = valueTest(leaf, column);
    return (values) => values[index] === undefined || test(values[index]);
  });
}

/** NaN is above every number. */
function holdsForNan(leaf: Leaf, type: string): boolean {
  if (leaf.kind !== 'compare') return leaf.kind === 'not-null';
  const literals = readingsOf(leaf, type);
  return literals.length === 0 || literals.some((literal) => canCompare(leaf.op, literal, Number.NaN, Number.NaN));
}

/** Whether a row can match whose value of a column is NaN. One cannot in a range with an upper end. */
export function admitsNan(predicate: Predicate, column: Column): boolean {
  if (kindOf(column.type) !== 'float') return false;
  const holds = (leaf: Leaf): boolean => !findColumn([column], leaf.column) || holdsForNan(leaf, column.type);
  return compile<void>(predicate, (leaf) => () => holds(leaf))();
}

function statsTest(leaf: Leaf, type: string, mayBeNan: boolean): (stats: ColumnStats, rows: number) => boolean {
  if (leaf.kind === 'null') return ([, , nulls]) => nulls !== 0;
  const parse = parserOf(type);
  const literals = readingsOf(leaf, type);
  // Bounds leave NaN out.
  const nanMatches = mayBeNan && holdsForNan(leaf, type);
  return ([min, max, nulls], rows) => {
    if (nulls === rows) return false;
    if (leaf.kind !== 'compare' || literals.length === 0 || nanMatches) return true;
    const [low, high] = [min === null ? undefined : parse(min), max === null ? undefined : parse(max)];
    return literals.some((literal) => canCompare(leaf.op, literal, low, high));
  };
}

/** Whether bounds kept in a file's own type still hold once its values are cast to the asset's type. */
export function keepsOrder(from: string, to: string): boolean {
  if (from === to) return true;
  if (isNumeric(from)) return isNumeric(to);
  return kindOf(to) === 'timestamp' && (from === 'DATE' || from === 'TIMESTAMP');
}

function fileTest(
  leaf: Leaf,
  survey: Prunable,
  key: readonly Column[],
  mayBeNan: (column: Column) => boolean,
): Test<FileRecord> {
  const column = findColumn(survey.columns, leaf.column);
  if (!column) return () => true;
  if (findColumn(key, column.name)) {
    const test = keyTest(key, leaf);
    return (file) => test(file.partition);
  }
  const test = statsTest(leaf, column.type, mayBeNan(column));
  const bySchema = survey.schemas.map((schema): Test<FileRecord> => {
    const { columns } = schema;
    const index = indexOfColumn(columns, column.name);
    const stored = columns[index];
    if (!stored) return () => leaf.kind === 'null';
    // Where files merge into the widest decimal, a number's text can have more digits than the double that bounds it.
    const isReparsed = textColumnsOf(schema) && stored.type === 'DOUBLE' && decimalOf(column.type)?.width === 38;
    if (isReparsed || !keepsOrder(stored.type, column.type)) return () => true;
    return ({ stats, rows }) => !stats[index] || test(stats[index], rows);
  });
  return (file) => bySchema[file.schema]?.(file) ?? true;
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

interface Run {
  readonly value: Value | undefined;
  readonly files: FileRecord[];
}

const runs = new WeakMap<Prunable, Run[]>();

/** Neighbouring files that share the first value of their key, which one test can rule out together. */
function runsOf(survey: Prunable): Run[] {
  const found = runs.get(survey) ?? [];
  for (const file of runs.has(survey) ? [] : survey.files) {
    const [value] = file.partition;
    const last = found.at(-1);
    if (last && last.value === value) last.files.push(file);
    else found.push({ value, files: [file] });
  }
  runs.set(survey, found);
  return found;
}

/** The files in memory that a predicate has to read. `find`, `sql` and `measure` all plan with this, so an estimate is the plan. */
export function prune(survey: Prunable, predicate: Predicate, level: PruneLevel): FileRecord[] {
  const key = keyOf(survey);
  const [byKey, byPartial] = [keyTest(key, predicate), partialTest(survey, predicate)];
  const files = runsOf(survey).flatMap((run) =>
    byKey([run.value]) ? run.files.filter((file) => byKey(file.partition) && byPartial(file)) : [],
  );
  if (level === 'key') return files;
  const mayBeNan = memoized((column: Column) => admitsNan(predicate, column));
  const byStatistics = compile(predicate, (leaf) => fileTest(leaf, survey, key, mayBeNan));
  return files.filter((file) => liveRows(file) > 0 && byStatistics(file));
}
