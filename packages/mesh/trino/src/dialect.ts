import { isNested, kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { InputError } from '@cadastre/core/errors';
import { HASH_MODULUS, HASH_MULTIPLIER } from '@cadastre/cost/derive';
import type { KeyColumn } from '@cadastre/cost/key';
import type { Dialect } from '@cadastre/lake/query/dialect';
import { identifier, literal } from '@cadastre/lake/query/quote';
import { javaPattern } from './patterns.ts';
import { trinoType } from './types.ts';

function named(type: string): string {
  const name = trinoType(type);
  if (!name) throw new InputError(`Trino has no type for ${type}. Use --engine duckdb.`);
  return name;
}

/** Trino reads a time only with a space before its hours, and knows no `Z`. */
const timeText = (text: string): string =>
  `regexp_replace(regexp_replace(trim(${text}), '(?<=\\d)T(?=\\d)', ' '), ' ?Z\\z', ' UTC')`;

function tryCast(text: string, type: string): string {
  const [kind, name] = [kindOf(type), named(type)];
  if (kind === 'text' || type === 'JSON')
    return type === 'JSON' ? `IF(TRY(json_parse(${text})) IS NOT NULL, ${text})` : text;
  if (isNested(type)) return `TRY(CAST(json_parse(${text}) AS ${name}))`;
  if (type === TIMESTAMPTZ) return `at_timezone(TRY_CAST(${timeText(text)} AS ${name}), 'UTC')`;
  if (kind === 'timestamp') return `TRY_CAST(${timeText(text)} AS ${name})`;
  if (kind === 'date') return `CAST(${tryCast(text, 'TIMESTAMP')} AS date)`;
  if (kind === 'boolean')
    return `CASE WHEN lower(trim(${text})) IN ('true', 't', 'yes', 'y', '1') THEN true WHEN lower(trim(${text})) IN ('false', 'f', 'no', 'n', '0') THEN false END`;
  if (kind === 'float')
    return `TRY_CAST(regexp_replace(regexp_replace(trim(${text}), '(?i)inf(inity)?\\z', 'Infinity'), '(?i)^nan\\z', 'NaN') AS ${name})`;
  if (kind !== 'integer') return `TRY_CAST(trim(${text}) AS ${name})`;
  const whole = `TRY_CAST(TRY_CAST(trim(${text}) AS decimal(38,0)) AS ${name})`;
  const bits = { UTINYINT: 8n, USMALLINT: 16n, UINTEGER: 32n, UBIGINT: 64n }[type];
  return bits ? `IF(${whole} BETWEEN 0 AND DECIMAL '${2n ** bits - 1n}', ${whole})` : whole;
}

function text(value: string, type: string): string {
  const plain = `CAST(${value} AS varchar)`;
  if (isNested(type)) return `json_format(CAST(${value} AS json))`;
  if (type === 'BLOB') return `from_utf8(${value})`;
  if (kindOf(type) === 'float')
    return `IF(${value} IS NOT NULL, replace(lower(format('%s', ${value})), 'infinity', 'inf'))`;
  if (kindOf(type) !== 'timestamp') return plain;
  return `replace(regexp_replace(${plain}, '(\\.\\d*[1-9])0*(?!\\d)|\\.0+(?!\\d)', '$1'), ' UTC', '+00')`;
}

function key({ name, derived }: KeyColumn): string {
  if (!derived) return identifier(name);
  const { transform, source } = derived;
  const column = identifier(source.name);
  if (typeof transform === 'object') throw new TypeError(`No rows are laid out by ${name}`);
  if (typeof transform === 'number') {
    const residue = `(CAST(${column} % ${HASH_MODULUS} AS bigint) + ${HASH_MODULUS}) % ${HASH_MODULUS}`;
    const hash =
      kindOf(source.type) === 'integer'
        ? `${residue} * ${HASH_MULTIPLIER} % ${HASH_MODULUS}`
        : `from_base(substr(to_hex(md5(to_utf8(${text(column, source.type)}))), 1, 8), 16)`;
    return `${hash} % ${transform}`;
  }
  const day = `least(greatest(CAST(${column} AS date), DATE '0001-01-01'), DATE '9999-12-31')`;
  return { year: `year(${day})`, month: `substr(CAST(${day} AS varchar), 1, 7)`, day }[transform];
}

/** A value of one type as another that holds it. */
export function widened(value: string, from: string, to: string): string {
  if (from === to) return value;
  return to === 'VARCHAR' || (to === 'JSON' && isNested(from)) ? text(value, from) : `CAST(${value} AS ${named(to)})`;
}

export const TRINO: Dialect = {
  cast: (value, type) => (value.startsWith("'") ? tryCast(value, type) : `CAST(${value} AS ${named(type)})`),
  tryCast,
  text,
  // The client formats results, so Trino's own casts to text are not needed.
  shown: (value) => value,
  number: (digits) => (/e/i.test(digits) ? `DOUBLE ${literal(digits)}` : `DECIMAL ${literal(digits)}`),
  matches: (value, pattern) => `regexp_like(${value}, ${literal(javaPattern(pattern))})`,
  inZone: (zone, time, isInstant) =>
    isInstant
      ? `CAST(at_timezone(${time}, ${literal(zone)}) AS ${named('TIMESTAMP')})`
      : `CAST(at_timezone(with_timezone(${time}, ${literal(zone)}), 'UTC') AS ${named(TIMESTAMPTZ)})`,
  isFiniteTime: () => 'true',
  isNan: (number) => `is_nan(${number})`,
  listLength: (list) => `cardinality(${list})`,
  isAmong: (value, constants) => `(${value} IN (${constants.join(', ')}))`,
  countDense: (value) => `count(DISTINCT ${value})`,
  unmatched(child, parent, keys) {
    const matching = keys.map((key) => `child.${key} = parent.${key}`).join(' AND ');
    return `FROM ${child} child LEFT JOIN (SELECT DISTINCT ${keys} FROM ${parent}) parent ON ${matching} WHERE parent.${keys[0]} IS NULL`;
  },
  key,
};
