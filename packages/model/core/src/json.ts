export type Scalar = string | number | bigint | boolean;

/** An integer that a double cannot hold is a `bigint`. */
export type Json = Scalar | null | readonly Json[] | Metadata;

export interface Metadata {
  readonly [key: string]: Json;
}

/** The members that were written like `120.0`. To Python that is not `120`, and JavaScript has one number for both. */
const wholeFloats = new WeakMap<object, Set<string>>();

export function isDictionary(value: unknown): value is Metadata {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isList(value: unknown): value is readonly Json[] {
  return Array.isArray(value);
}

export function typeOf(value: Scalar): 'string' | 'number' | 'boolean' {
  return typeof value === 'bigint' ? 'number' : (typeof value as 'string' | 'number' | 'boolean');
}

/** The most digits that a stored integer may have. */
export const MOST_DIGITS = 30;

/** An integer, exactly. PostgreSQL writes a float such as 1e300 in full, and that is read as the float it was. */
export function numberOf(digits: string): number | bigint {
  const isFloat = digits.length > MOST_DIGITS && /^-?\d{1,17}0+$/.test(digits);
  return isFloat || Number.isSafeInteger(Number(digits)) ? Number(digits) : BigInt(digits);
}

/** Own members only, so that `constructor` is a key like any other. */
export function member(dictionary: Metadata, key: string): Json | undefined {
  return Object.hasOwn(dictionary, key) ? dictionary[key] : undefined;
}

/** A number that `JSON.parse` might change: one with many digits or an exponent, or a whole one with a point. */
const MAY_CHANGE = /[:,[]\s*-?(?:\d{16}|\d+\.0+(?!\d)|[\d.]+[eE])/;
const TOKENS = /"(?:[^"\\]+|\\.)*"|-?\d[\d.eE+-]*/g;
/** Marks a number that travels through `JSON.parse` as text. A lone surrogate is in no text that can be stored. */
const MARK = '\udbff#';

function restore(holder: Record<string, unknown>): void {
  for (const key of Object.keys(holder)) {
    const value = holder[key];
    if (typeof value === 'object' && value !== null) restore(value as Record<string, unknown>);
    else if (typeof value === 'string' && value.startsWith(MARK) && /^-?\d[\d.eE+-]*$/.test(value.slice(MARK.length))) {
      const digits = value.slice(MARK.length);
      if (/^-?\d+$/.test(digits)) holder[key] = numberOf(digits);
      else {
        holder[key] = Number(digits);
        wholeFloats.set(holder, (wholeFloats.get(holder) ?? new Set<string>()).add(key));
      }
    }
  }
}

/** Reads JSON so that `jsonText` writes the same numbers again. Throws a `SyntaxError`. */
export function parseJson(text: string): Json {
  const plain: Json = JSON.parse(text);
  if (!MAY_CHANGE.test(typeof plain === 'number' ? `[${text}` : text)) return plain;
  const marked = text.replace(TOKENS, (token) => {
    if (token[0] === '"') return token;
    const mayChange = /[.eE]/.test(token) ? Number.isInteger(Number(token)) : token.length > 15;
    return mayChange ? `"${MARK}${token}"` : token;
  });
  const holder = { value: JSON.parse(marked) };
  restore(holder);
  return holder.value;
}

class ExactNumber {
  constructor(private readonly digits: string) {}

  toString(): string {
    return this.digits;
  }
}

/** A decimal that is written as a JSON number with exactly these digits. */
export function exactNumber(digits: string): { toString(): string } {
  return new ExactNumber(digits);
}

export function isExactNumber(value: unknown): boolean {
  return value instanceof ExactNumber;
}

/** Whether `JSON.stringify`, which is several times as fast, writes every number in it correctly. */
function isPlain(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return typeof value !== 'bigint';
  if (wholeFloats.has(value) || isExactNumber(value)) return false;
  for (const key in value) if (!isPlain((value as Record<string, unknown>)[key])) return false;
  return true;
}

/** `margin` is the line break and indentation of the value's own line, or empty for JSON on one line. */
function write(value: unknown, margin: string): string {
  if (isPlain(value)) {
    if (!margin) return JSON.stringify(value) ?? 'null';
    return (JSON.stringify(value, null, 2) ?? 'null').replaceAll('\n', margin);
  }
  if (typeof value === 'bigint' || isExactNumber(value)) return String(value);
  const holder = value as Record<string, unknown>;
  if (typeof holder.toJSON === 'function') return write(holder.toJSON(), margin);
  const [floats, inner] = [wholeFloats.get(holder), margin && `${margin}  `];
  const textOf = (key: string, item: unknown): string => {
    const text = write(item, inner);
    return typeof item === 'number' && floats?.has(key) && /^-?\d+$/.test(text) ? `${text}.0` : text;
  };
  const lines = (parts: string[]): string => (parts.length ? inner + parts.join(`,${inner}`) + margin : '');
  if (Array.isArray(value)) return `[${lines(Array.from(value, (item, i) => textOf(String(i), item)))}]`;
  const members = Object.entries(holder).filter(([, item]) => item !== undefined && typeof item !== 'function');
  return `{${lines(members.map(([key, item]) => `${JSON.stringify(key)}:${margin && ' '}${textOf(key, item)}`))}}`;
}

/** JSON on one line, with every digit of a `bigint` or an `exactNumber`. */
export function jsonText(value: unknown): string {
  return write(value, '');
}

/** The same as `jsonText`, indented by two spaces. */
export function indentedJson(value: unknown): string {
  return write(value, '\n');
}

/** The members of both, the second's winning, less those named. Unlike a spread, this keeps `120.0` a float. */
export function merged(first: Metadata, second: Metadata, without: readonly string[] = []): Metadata {
  const result: Record<string, Json> = { ...first, ...second };
  for (const key of without) delete result[key];
  const kept = [...(wholeFloats.get(first) ?? [])].filter((key) => !Object.hasOwn(second, key));
  const floats = [...kept, ...(wholeFloats.get(second) ?? [])];
  if (floats.length) wholeFloats.set(result, new Set(floats));
  return result;
}
