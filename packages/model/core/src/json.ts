import { JsonReader, setWholeFloats, wholeFloatsOf } from './json-reader.ts';

export { MOST_DIGITS, numberOf } from './json-reader.ts';

export type Scalar = string | number | bigint | boolean;

/** An integer that a double cannot hold is a `bigint`. */
export type Json = Scalar | null | readonly Json[] | Metadata;

export interface Metadata {
  readonly [key: string]: Json;
}

export function isDictionary(value: unknown): value is Metadata {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isList(value: unknown): value is readonly Json[] {
  return Array.isArray(value);
}

export function typeOf(value: Scalar): 'string' | 'number' | 'boolean' {
  return typeof value === 'bigint' ? 'number' : (typeof value as 'string' | 'number' | 'boolean');
}

/** Own members only, so that `constructor` is a key like any other. */
export function member(dictionary: Metadata, key: string): Json | undefined {
  return Object.hasOwn(dictionary, key) ? dictionary[key] : undefined;
}

/** A number that `JSON.parse` might change: one with many digits or an exponent, or a whole one with a point. */
const MAY_CHANGE = /(?:^|[:,[])\s*-?(?:\d{16}|\d+\.0+(?!\d)|[\d.]+[eE])/;

/** Whether `JSON.parse` reads the text as `parseJson` would. */
export const hasPlainNumbers = (text: string): boolean => !MAY_CHANGE.test(text);

/** Reads JSON so that `jsonText` writes the same numbers again. Throws a `SyntaxError`. */
export function parseJson(text: string): Json {
  if (hasPlainNumbers(text)) return JSON.parse(text);
  try {
    return new JsonReader(text).read()?.value as Json;
  } catch (error) {
    // This says better what is wrong.
    JSON.parse(text);
    throw error;
  }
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
  if (wholeFloatsOf(value) || isExactNumber(value)) return false;
  if (Array.isArray(value)) return value.every(isPlain);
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
  const [floats, inner] = [new Set<string | number>(wholeFloatsOf(holder)), margin && `${margin}  `];
  const textOf = (key: string | number, item: unknown): string => {
    const text = write(item, inner);
    return typeof item === 'number' && floats.has(key) && /^-?\d+$/.test(text) ? `${text}.0` : text;
  };
  const lines = (parts: string[]): string => (parts.length ? inner + parts.join(`,${inner}`) + margin : '');
  if (Array.isArray(value)) return `[${lines(Array.from(value, (item, i) => textOf(i, item)))}]`;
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
  const kept = [...(wholeFloatsOf(first) ?? [])].filter((key) => !Object.hasOwn(second, key));
  const floats = [...kept, ...(wholeFloatsOf(second) ?? [])];
  if (floats.length) setWholeFloats(result, new Set(floats.map(String)));
  return result;
}
