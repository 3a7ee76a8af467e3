import { numberOf, type Scalar } from '@cadastre/core/json';

export const DAY = 86_400;

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** A number, exactly. Undefined for other text. */
export function parseNumber(text: string): number | bigint | undefined {
  if (!NUMBER.test(text)) return undefined;
  return /^[+-]?\d+$/.test(text) ? numberOf(text) : Number(text);
}

/** Text without quotes is a number or a boolean if all of it reads as one. */
export function bareValue(text: string): Scalar {
  return /^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : (parseNumber(text) ?? text);
}

/** A parameter's value as a user types it, so that `5` is a number and `"5"` is text. */
export function scalarOf(text: string): Scalar {
  return /^".*"$/s.test(text) ? text.slice(1, -1) : bareValue(text);
}

const ESCAPES: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

/**
 * A string's text without its escapes. Compared with metadata it has JSON's. In a pattern for metadata, `\d` and `\\d`
 * are the same. Compared with an attribute it is as written.
 */
export function unescaped(text: string, use: 'metadata' | 'pattern' | 'attribute'): string {
  return text.replace(/\\(u[\da-fA-F]{4}|.)/gs, (all, sign: string) => {
    if (/["'“”‘’]/.test(sign)) return sign;
    if (use === 'attribute') return all;
    if (use === 'pattern') return sign === '\\' ? sign : all;
    return sign.length > 1 ? String.fromCharCode(Number.parseInt(sign.slice(1), 16)) : (ESCAPES[sign] ?? sign);
  });
}

/** Seconds east of UTC, from `Z`, `+02`, `-0500` or `-05:00`. */
export function parseOffset(text: string): number | undefined {
  if (/^(Z|UTC)$/i.test(text)) return 0;
  const [, sign, hours, minutes = '0'] = /^([+-]?)(\d\d?)(?::?([0-5]\d))?$/.exec(text) ?? [];
  if (!hours || Number(hours) > 23) return undefined;
  return (sign === '-' ? -60 : 60) * (60 * Number(hours) + Number(minutes));
}

const TIME = /^(\d{4})-(\d\d?)-(\d\d?)(?:[ T](\d\d?)(?::(\d\d)(?::(\d\d)(\.\d+)?)?)? ?([+-][\d:]+|Z|UTC)?)?$/i;

/** Seconds since 1970, from a date with an optional time and offset. */
export function parseTime(text: string): number | undefined {
  const found = TIME.exec(text.trim());
  if (!found) return undefined;
  const [year, ...rest] = found.slice(1, 7).map((part) => (part ?? '0').padStart(2, '0'));
  const local = `${year}-${rest[0]}-${rest[1]}T${rest.slice(2).join(':')}`;
  const [millis, offset] = [Date.parse(`${local}Z`), parseOffset(found[8] ?? 'Z')];
  // Date.parse turns 30 February into March.
  if (offset === undefined || Number.isNaN(millis) || !new Date(millis).toISOString().startsWith(local))
    return undefined;
  return millis / 1000 - offset + Number(found[7] ?? 0);
}
