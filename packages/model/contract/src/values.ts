import { compareText } from '@cadastre/core/text';
import { decimalOf, kindOf, TIMESTAMPTZ } from './columns.ts';

/** A value as manifests keep it: text that casts to the column's type, so that 64-bit integers stay exact in JSON. */
export type Value = string | null;

/** A value in a form that can be ordered. Decimals are scaled integers, and times are nanoseconds since 1970. */
export type Scalar = string | number | bigint;

export const NANOS_PER_MILLI = 1_000_000n;
const NANOS_PER_SECOND = 1_000_000_000n;
export const NANOS_PER_DAY = 86_400_000_000_000n;
const TIME = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?(Z|[+-]\d\d(?::?\d\d)?)?)?$/;
const FLOAT = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const FLOAT_WORDS = new Map([
  ['nan', Number.NaN],
  ['inf', Infinity],
  ['infinity', Infinity],
  ['-inf', -Infinity],
  ['-infinity', -Infinity],
]);

function parseScaled(text: string, scale: number): bigint | undefined {
  if (scale === 0 && /^\d+$/.test(text)) return BigInt(text);
  const match = /^([+-]?\d+)(?:\.(\d*))?$/.exec(text);
  const fraction = match?.[2]?.replace(/0+$/, '') ?? '';
  return match && fraction.length <= scale ? BigInt(match[1] + fraction.padEnd(scale, '0')) : undefined;
}

function parseTime(text: string, type: string): bigint | undefined {
  const [, day, minute, second = '00', fraction = '', zone = 'Z'] = TIME.exec(text) ?? [];
  if (!day || (minute && type === 'DATE') || (zone !== 'Z' && type !== TIMESTAMPTZ)) return undefined;
  if (fraction.replace(/0+$/, '').length > 6 && type !== 'TIMESTAMP_NS') return undefined;
  const local = `${day}T${minute ?? '00:00'}:${second}`;
  const millis = Date.parse(`${local}Z`);
  // Date.parse turns 30 February into March.
  if (Number.isNaN(millis) || !new Date(millis).toISOString().startsWith(local)) return undefined;
  const offset = zone === 'Z' ? 0 : Number(zone.slice(1, 3)) * 60 + (zone.length > 3 ? Number(zone.slice(-2)) : 0);
  const utc = millis - (zone[0] === '-' ? -offset : offset) * 60_000;
  return BigInt(utc) * NANOS_PER_MILLI + BigInt(fraction.padEnd(9, '0'));
}

/** Reads text as a type. It gives `undefined` for text that is not exactly a value of that type, and never rounds. */
export function parserOf(type: string): (text: string) => Scalar | undefined {
  switch (kindOf(type)) {
    case 'text':
      return (text) => text;
    case 'integer':
    case 'decimal': {
      const scale = decimalOf(type)?.scale ?? 0;
      return (text) => parseScaled(text, scale);
    }
    case 'float':
      return (text) => (FLOAT.test(text) ? Number(text) : FLOAT_WORDS.get(text.toLowerCase()));
    case 'boolean':
      return (text) => (/^(true|t)$/i.test(text) ? 1 : /^(false|f)$/i.test(text) ? 0 : undefined);
    case 'date':
    case 'timestamp':
      return (text) => parseTime(text, type);
    case 'other':
      return () => undefined;
  }
}

/** Orders two scalars of one type as DuckDB does: NaN equals itself and is above every number. */
export function compareScalars(a: Scalar, b: Scalar): number {
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (a < b) return -1;
  if (a > b) return 1;
  return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

/** Orders the values of a type, with null last. */
export function comparerOf(type: string): (a: Value, b: Value) => number {
  const parse = parserOf(type);
  return (a, b) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const [left, right] = [parse(a), parse(b)];
    return left === undefined || right === undefined ? compareText(a, b) : compareScalars(left, right);
  };
}

export function scaledText(units: bigint, scale: number): string {
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0');
  const point = digits.length - scale;
  return `${units < 0n ? '-' : ''}${digits.slice(0, point)}${scale ? `.${digits.slice(point)}` : ''}`;
}

const twoDigits = (value: number): string => (value < 10 ? `0${value}` : String(value));

/** `YYYY-MM-DD hh:mm:ss[.fraction]` in UTC, or `undefined` outside the years 1 to 9999. */
export function timeText(nanos: bigint): string | undefined {
  const fraction = ((nanos % NANOS_PER_SECOND) + NANOS_PER_SECOND) % NANOS_PER_SECOND;
  const date = new Date(Number((nanos - fraction) / NANOS_PER_MILLI));
  const year = date.getUTCFullYear();
  if (!(year >= 1 && year <= 9999)) return undefined;
  // Put together by hand, because a scan spells two of these for every file and toISOString is slow.
  const day = `${String(year).padStart(4, '0')}-${twoDigits(date.getUTCMonth() + 1)}-${twoDigits(date.getUTCDate())}`;
  const whole = `${day} ${twoDigits(date.getUTCHours())}:${twoDigits(date.getUTCMinutes())}:${twoDigits(date.getUTCSeconds())}`;
  return fraction ? `${whole}.${String(fraction).padStart(9, '0').replace(/0+$/, '')}` : whole;
}

/** The one spelling of a value, so that `06` and `6` are the same integer. `undefined` if it is not of the type. */
export function canonical(type: string, text: string): string | undefined {
  const kind = kindOf(type);
  if (kind === 'text' || kind === 'other') return text;
  const scalar = parserOf(type)(text);
  if (scalar === undefined) return undefined;
  if (typeof scalar !== 'bigint') return kind === 'boolean' ? String(scalar === 1) : String(scalar);
  if (kind === 'date') return text;
  return kind === 'timestamp' ? timeText(scalar) : scaledText(scalar, decimalOf(type)?.scale ?? 0);
}

/** A value for people to read, with null and empty text told apart. */
export function valueText(value: Value): string {
  if (value === null) return 'null';
  return value === '' || value === 'null' ? `"${value}"` : value;
}
