import { type Column, kindOf, requireColumn, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { HASH_MODULUS, HASH_MULTIPLIER } from '@cadastre/cost/derive';
import type { KeyColumn } from '@cadastre/cost/key';
import type { Predicate } from '@cadastre/cost/predicate';
import { identifier, literal } from './quote.ts';

/** Arithmetic and MD5 are the same everywhere. DuckDB's own `hash` may change between its versions. */
function hashSql(name: string, type: string): string {
  if (kindOf(type) !== 'integer') return `CAST('0x' || left(md5(CAST(${name} AS VARCHAR)), 8) AS BIGINT)`;
  const residue = `(CAST(${name} % ${HASH_MODULUS} AS BIGINT) + ${HASH_MODULUS}) % ${HASH_MODULUS}`;
  return `${residue} * ${HASH_MULTIPLIER} % ${HASH_MODULUS}`;
}

function plainTimeSql(name: string, type: string): string {
  // Counting from the epoch avoids the calendar of time zones, which is many times slower.
  if (type === TIMESTAMPTZ) return `make_timestamp(epoch_us(${name}))`;
  // A cast would move the last nanoseconds of a day before 1970 into the next.
  const nanos = `epoch_ns(${name})`;
  return type === 'TIMESTAMP_NS' ? `make_timestamp(${nanos} // 1000 - CAST(${nanos} % 1000 < 0 AS BIGINT))` : name;
}

/** The day in UTC. Times outside the years 1 to 9999, such as infinity, go with the first or the last day. */
function daySql(name: string, type: string): string {
  const plain = plainTimeSql(name, type);
  const day = `CASE WHEN isfinite(${name}) THEN CAST(${plain} AS DATE) ELSE CAST(CAST(${name} AS VARCHAR) AS DATE) END`;
  return `CASE WHEN ${name} IS NOT NULL THEN least(greatest(${day}, DATE '0001-01-01'), DATE '9999-12-31') END`;
}

/** A key column's value for a row. `derivedValue` gives the same for a constant. */
export function keySql({ name, derived }: KeyColumn): string {
  if (!derived) return identifier(name);
  const { transform, source } = derived;
  if (typeof transform === 'object') throw new TypeError(`No rows are laid out by ${name}`);
  if (typeof transform === 'number') return `${hashSql(identifier(source.name), source.type)} % ${transform}`;
  const day = daySql(identifier(source.name), source.type);
  return { year: `year(${day})`, month: `strftime(${day}, '%Y-%m')`, day }[transform];
}

/** A `SELECT` with the derived columns of a key added. */
export function withKey(relation: string, key: readonly KeyColumn[], sqlOf = keySql): string {
  const added = key.flatMap((column) => (column.derived ? `${sqlOf(column)} AS ${identifier(column.name)}` : []));
  return added.length ? `SELECT *, ${added.join(', ')} FROM (${relation})` : relation;
}

/** A predicate as a `WHERE` condition. The engine reads each value as its column's type. */
export function predicateSql(predicate: Predicate, columns: readonly Column[]): string {
  if ('of' in predicate) {
    const parts = predicate.of.map((part) => predicateSql(part, columns));
    return `(${parts.join(predicate.kind === 'and' ? ' AND ' : ' OR ') || String(predicate.kind === 'and')})`;
  }
  const name = identifier(requireColumn(columns, predicate.column).name);
  if (predicate.kind === 'compare') return `${name} ${predicate.op} ${literal(predicate.value)}`;
  return `${name} IS ${predicate.kind === 'null' ? '' : 'NOT '}NULL`;
}
