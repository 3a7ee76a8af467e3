import { decimalOf, isNumeric, kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { scaledText } from '@cadastre/contract/values';
import { DURATIONS, isWideDecimal, NANOSECOND_TIMES, TIMETZ } from '../files/physical.ts';
import { MAX_DOUBLE_INTEGER } from '../survey/merge-types.ts';
import { alwaysFits, familyOf } from '../survey/scalar-types.ts';
import { int96Nanoseconds, intervalOf, wideDecimalText } from './decode.ts';
import { bound, cast, literal } from './quote.ts';

/** SQL for a value in another type. */
export interface Conversion {
  /** Rounded if need be, and null if the type has nothing near it. */
  readonly value: string;
  /** Null unless it is still the same value. Without this, it always is. */
  readonly exact?: string;
}

const where = (isExact: string, value: string): Conversion => ({
  value,
  exact: `CASE WHEN ${isExact} THEN ${value} END`,
});
/** A conversion that loses nothing where it gives a value at all. */
const whereValid = (value: string): Conversion => ({ value, exact: value });

const attempt = (value: string, type: string): string => `try(${cast(value, type)})`;
const asText = (value: string): string => cast(value, 'VARCHAR');

/** DuckDB casts a zoned time to one with nanoseconds only by way of a plain one. */
function timeAs(value: string, from: string, to: string): string {
  const between = familyOf(to) === 'clock' ? 'TIME' : 'TIMESTAMP';
  const isZoned = [from, to].some((type) => type === TIMESTAMPTZ || type === TIMETZ);
  return attempt(isZoned ? cast(value, between) : value, to);
}

/** A double stands for the shortest decimal that reads back as it, so 0.1 is 0.1 in both. */
function numberAs(value: string, from: string, to: string): string {
  const kinds = [from, to].map(kindOf);
  if (!kinds.includes('float') || !kinds.includes('decimal')) return attempt(value, to);
  // A FLOAT's bounds are kept as doubles, and have to hold for the converted values.
  return attempt(asText(from === 'FLOAT' ? cast(value, 'DOUBLE') : value), to);
}

function roundTrip(value: string, from: string, to: string): Conversion {
  const as = isNumeric(from) ? numberAs : timeAs;
  const converted = as(value, from, to);
  // Past this, a double that equals an integer is still shown as another.
  if (kindOf(from) === 'integer' && to === 'DOUBLE')
    return where(`${value} BETWEEN -${MAX_DOUBLE_INTEGER} AND ${MAX_DOUBLE_INTEGER}`, converted);
  return where(`${as(converted, to, from)} = ${value}`, converted);
}

function fromWideDecimal(bytes: string, from: string, to: string): Conversion {
  const text = wideDecimalText(bytes, from);
  if (to === 'VARCHAR' || to === 'JSON') return { value: cast(text, to) };
  // Only a decimal is checked against the text. Any other type is reached through one.
  const decimal = decimalOf(to) ? to : 'DECIMAL(38,20)';
  const [stored = 0, room = 0] = [from, decimal].map((type) => decimalOf(type)?.scale);
  const scale = Math.min(stored, room);
  // DuckDB parses an integer a hundred times faster than a long decimal.
  const units = cast(
    cast(`replace(left(text, length(text) - ${stored - scale}), '.', '')`, 'HUGEINT'),
    'DECIMAL(38,0)',
  );
  const unit = cast(literal(scaledText(1n, scale)), `DECIMAL(38,${scale})`);
  const kept = `CASE WHEN ends_with(text, '${'0'.repeat(stored - scale)}') THEN ${attempt(`${units} * ${unit}`, decimal)} END`;
  const { value, exact = value } = convertScalar('kept', decimal, to);
  const narrowed = bound('text', text, () => kept);
  return { value: attempt(text, to), exact: decimal === to ? narrowed : bound('kept', narrowed, () => exact) };
}

function fromDuration(count: string, from: string, to: string): Conversion {
  const nanos = `(${cast(count, 'HUGEINT')} * ${DURATIONS.get(from)})`;
  if (to === 'INTERVAL') return where(`${nanos} % 1000 = 0`, `try(${intervalOf(nanos)})`);
  if (isNumeric(to)) return convertScalar(nanos, 'HUGEINT', to);
  return convertScalar(`(${nanos} || ' ns')`, 'VARCHAR', to);
}

function fromNanoseconds(raw: string, from: string, to: string): Conversion {
  const instant = (nanos: string): string => `make_timestamp_ns(${attempt(nanos, 'BIGINT')})`;
  if (from === 'TIMETZ_NS') return convertScalar(cast(instant(raw), 'TIME_NS'), 'TIME_NS', to);
  if (from !== 'INT96') return convertScalar(instant(raw), 'TIMESTAMP_NS', to);
  // INT96 also holds the years that are out of the range of TIMESTAMP_NS.
  const fine = convertScalar(instant('nanos'), 'TIMESTAMP_NS', to);
  const coarse = convertScalar(`make_timestamp(${attempt('nanos // 1000', 'BIGINT')})`, 'TIMESTAMP', to);
  const either = (a: string, b: string): string => bound('nanos', int96Nanoseconds(raw), () => `coalesce(${a}, ${b})`);
  return {
    value: either(fine.value, coarse.value),
    exact: either(fine.exact ?? fine.value, `CASE WHEN nanos % 1000 = 0 THEN ${coarse.exact ?? coarse.value} END`),
  };
}

/** Converts a value of a scalar type. Where DuckDB has no such type, the value is the integer or the bytes of its file. */
export function convertScalar(value: string, from: string, to: string): Conversion {
  if (from === to) return { value };
  if (from === 'GEOMETRY') return convertScalar(`st_aswkb(${value})`, 'BLOB', to);
  if (isWideDecimal(from)) return fromWideDecimal(value, from, to);
  if (DURATIONS.has(from)) return fromDuration(value, from, to);
  if (NANOSECOND_TIMES.has(from)) return fromNanoseconds(value, from, to);
  if (to === 'JSON') return { value: `to_json(${value})` };
  if (from === 'BLOB' && to === 'VARCHAR') return whereValid(`try(decode(${value}))`);
  // Many writers store a UUID as 16 bytes with no annotation.
  if (from === 'BLOB' && to === 'UUID') return whereValid(attempt(value, to));
  if (to === 'BLOB' && from !== 'UUID') return { value: `encode(${asText(value)})` };
  if (to === 'VARCHAR' || alwaysFits(from, to)) return { value: cast(value, to) };
  if (familyOf(from) === familyOf(to)) return roundTrip(value, from, to);
  const converted = attempt(value, to);
  return from === 'VARCHAR' ? whereValid(converted) : where('false', converted);
}
