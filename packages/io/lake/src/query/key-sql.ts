import { type Column, kindOf, requireColumn, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { groupBy } from '@cadastre/core/collections';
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
  const nameOf = (column: string): string => identifier(requireColumn(columns, column).name);
  if ('of' in predicate) {
    // DuckDB tries each of a chain of comparisons on every row, but looks a list up in a hash table.
    const [joint, listed, word] = predicate.kind === 'and' ? [' AND ', '!=', 'NOT IN'] : [' OR ', '=', 'IN'];
    const groups = groupBy(predicate.of, (part) =>
      part.kind === 'compare' && part.op === listed ? part.column : part,
    );
    const parts = [...groups].map(([column, same]) => {
      if (typeof column !== 'string' || same.length === 1) return predicateSql(same[0], columns);
      return `${nameOf(column)} ${word} (${same.flatMap((part) => ('value' in part ? literal(part.value) : []))})`;
    });
    return `(${parts.join(joint) || String(predicate.kind === 'and')})`;
  }
  const name = nameOf(predicate.column);
  if (predicate.kind === 'compare') return `${name} ${predicate.op} ${literal(predicate.value)}`;
  return `${name} IS ${predicate.kind === 'null' ? '' : 'NOT '}NULL`;
}
