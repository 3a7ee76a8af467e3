import { isNumeric, kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import type { Rule } from '@cadastre/contract/contract';
import { liveRows } from '@cadastre/contract/survey';
import { compareScalars, parserOf } from '@cadastre/contract/values';
import { sum } from '@cadastre/core/collections';
import { count, few, grouped } from '@cadastre/core/text';
import { literal } from '@cadastre/lake/query/quote';
import type { FileCounts } from './cause.ts';
import type { ColumnSql, StoredColumn } from './column.ts';
import { nullLimit } from './derive.ts';
import { type Probe, passedIf, settled, type Verdict } from './model.ts';
import type { TableReader } from './table-reader.ts';
import { HAS_ZONE } from './times.ts';

export function offenders(found: number, what: string, samples: readonly string[] = []): Verdict {
  return { status: passedIf(found === 0), observed: found, message: `${count(found, 'value')} ${what}`, samples };
}

/** Writes a condition twice: for the scan, and for the query that a failure gives. */
export type Condition = (column: ColumnSql) => string;

export function offenderProbe(
  column: StoredColumn,
  reader: TableReader,
  conditionOn: Condition,
  what: string,
  shortcut: { readonly any?: string; readonly suitsDictionary?: boolean } = { suitsDictionary: true },
): Probe {
  const condition = conditionOn(column);
  return {
    aggregates: [{ count: condition, ...shortcut }],
    async conclude([found]) {
      if (!Number(found)) return offenders(0, what);
      const cause = reader.cause(await reader.filesWith(condition), `WHERE ${conditionOn(reader.queried(column))}`);
      return { ...offenders(Number(found), what, await reader.samples(column, condition)), cause };
    },
  };
}

const isNull: Condition = ({ raw }) => `${raw} IS NULL`;

/** Leaves out the files that lack a column. */
function inHolders(counts: FileCounts, { lacking }: StoredColumn): FileCounts {
  const without = new Set(lacking);
  return new Map([...counts].filter(([file]) => !without.has(file)));
}

/** Files from before an optional column was added do not count against it. */
export function nullProbe(column: StoredColumn, reader: TableReader): Probe {
  const { field, lacking, nullsByFile } = column;
  const absent = new Map(field.is_nullable ? [] : lacking.map((file) => [file, liveRows(file)]));
  const [rows, limit] = [column.rows + sum(absent.values(), Number), nullLimit(field) ?? 100];
  const verdict = (stored: number, counts: FileCounts): Verdict => {
    const nulls = stored + rows - column.rows;
    const share = nulls ? ` (${Number(((100 * nulls) / rows).toPrecision(4))}%)` : '';
    const message = `${grouped(nulls)} of ${count(rows, 'row')} null${share}; ${limit ? `up to ${limit}%` : 'none'} allowed`;
    const holds = nulls * 100 <= rows * limit;
    const cause = holds
      ? undefined
      : reader.cause(new Map([...inHolders(counts, column), ...absent]), `WHERE ${isNull(reader.queried(column))}`);
    return { status: passedIf(holds), observed: nulls / rows, message, cause };
  };
  if (nullsByFile) return settled(verdict(sum(nullsByFile.values(), Number), nullsByFile));
  return {
    aggregates: [{ count: isNull(column) }],
    conclude: async ([nulls]) =>
      verdict(
        Number(nulls) - sum(lacking, liveRows),
        Number(nulls) ? await reader.filesWith(isNull(column)) : new Map(),
      ),
  };
}

/** A contract's value as SQL that compares rightly with the column. */
function constant({ type, zone, dialect }: ColumnSql, written: string | number | boolean): string {
  const { cast, number, inZone } = dialect;
  const text = String(written);
  if (kindOf(type) === 'float') return cast(literal(text), type);
  // A bare number keeps its fraction beside an integer column, where a cast would round it.
  if (isNumeric(type))
    return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) ? number(text) : cast(literal(text), type);
  if (kindOf(type) !== 'timestamp' && type !== 'DATE') return cast(literal(text), type);
  const isZoned = new RegExp(HAS_ZONE).test(text);
  // DuckDB reads a zone only after seconds.
  const time = cast(
    literal(text.replace(/^(.{10}[ T]\d\d:\d\d)(?=[Z+-])/, '$1:00')),
    isZoned ? TIMESTAMPTZ : 'TIMESTAMP',
  );
  return isZoned === (type === TIMESTAMPTZ) ? time : inZone(zone, time, isZoned);
}

/** Whether the footers show every value but NaN to be within `min` and `max`. */
function isWithinBounds({ boundsBesideNan: bounds, type, zone, field }: StoredColumn): boolean {
  const { min, max, exclusive_min, exclusive_max } = field.constraints ?? {};
  // The engine rounds a limit to a FLOAT, and that is not repeated here.
  if (!bounds || zone !== 'UTC' || type === 'FLOAT') return false;
  const parse = parserOf(type);
  const isOrdered = (low: unknown, high: unknown, strictly = false): boolean => {
    const [a, b] = [parse(String(low)), parse(String(high))];
    return a !== undefined && b !== undefined && compareScalars(a, b) < (strictly ? 0 : 1);
  };
  return (
    (min === undefined || isOrdered(min, bounds[0], exclusive_min)) &&
    (max === undefined || isOrdered(bounds[1], max, exclusive_max))
  );
}

function rangeFaults(column: ColumnSql): [condition: string, words: string][] {
  const { value, text, type, field, dialect } = column;
  const { min, max, exclusive_min, exclusive_max, min_length, max_length } = field.constraints ?? {};
  const faults: [condition: string, words: string][] = [];
  if (min !== undefined)
    faults.push([
      `${value} ${exclusive_min ? '<=' : '<'} ${constant(column, min)}`,
      `${exclusive_min ? 'not above' : 'below'} ${min}`,
    ]);
  if (max !== undefined)
    faults.push([
      `${value} ${exclusive_max ? '>=' : '>'} ${constant(column, max)}`,
      `${exclusive_max ? 'not below' : 'above'} ${max}`,
    ]);
  // NaN counts as above every number, so beside a max it needs no words of its own.
  if ((min ?? max) !== undefined && kindOf(type) === 'float')
    faults.push([dialect.isNan(value), max === undefined ? 'NaN' : '']);
  const length = type.endsWith('[]') ? dialect.listLength(value) : `length(${text})`;
  if (min_length !== undefined) faults.push([`${length} < ${min_length}`, `shorter than ${min_length}`]);
  if (max_length !== undefined) faults.push([`${length} > ${max_length}`, `longer than ${max_length}`]);
  return faults;
}

const isOutOfRange: Condition = (column) =>
  rangeFaults(column)
    .map(([condition]) => condition)
    .join(' OR ');

export function rangeProbe(column: StoredColumn, reader: TableReader): Probe {
  const { min_length, max_length } = column.field.constraints ?? {};
  const what = rangeFaults(column)
    .flatMap(([, words]) => words || [])
    .join(' or ');
  const isWithin = (min_length ?? max_length) === undefined && isWithinBounds(column);
  if (isWithin && kindOf(column.type) !== 'float') return settled(offenders(0, what));
  // Only NaN is left to find, and a sum is NaN if any of its terms is.
  return offenderProbe(column, reader, isOutOfRange, what, isWithin ? { any: `isnan(sum(${column.value}))` } : {});
}

type Listed = NonNullable<Rule['values']>;

export function enumProbe(
  column: StoredColumn,
  reader: TableReader,
  listed: Listed = column.field.constraints?.enum ?? [],
): Probe {
  const isUnlisted: Condition = (own) => {
    const allowed = listed.flatMap((one) => (one === null ? [] : constant(own, one)));
    return allowed.length ? `NOT ${own.dialect.isAmong(own.value, allowed)}` : `${own.value} IS NOT NULL`;
  };
  return offenderProbe(column, reader, isUnlisted, `not among ${few(listed.map(String), 8)}`);
}

/** A marker such as `N/A` need not be of the column's type. */
function isMissing(column: ColumnSql, markers: Listed): string {
  const { value, text, type, dialect } = column;
  const parse = parserOf(isNumeric(type) ? 'DOUBLE' : type);
  const tests = markers.map((marker) => {
    if (marker === null) return isNull(column);
    const written = String(marker);
    return parse(written) === undefined
      ? `${text} = ${literal(written)}`
      : dialect.isAmong(value, [constant(column, marker)]);
  });
  return tests.join(' OR ') || 'false';
}

/** Counts the values that stand for none. */
export function missingProbe(column: StoredColumn, reader: TableReader, markers: Listed): Probe {
  const shown = markers.map((marker) => JSON.stringify(marker));
  const what = String(shown) === 'null' ? 'null' : `missing (${few(shown, 8)})`;
  const condition = isMissing(column, markers);
  // Files from before an optional column was added do not count against it.
  const absent = markers.includes(null) ? sum(column.lacking, liveRows) : 0;
  return {
    aggregates: [{ count: condition }],
    async conclude([found]) {
      if (Number(found) === absent) return offenders(0, what);
      const counts = inHolders(await reader.filesWith(condition), column);
      return {
        ...offenders(Number(found) - absent, what),
        cause: reader.cause(counts, `WHERE ${isMissing(reader.queried(column), markers)}`),
      };
    },
  };
}
