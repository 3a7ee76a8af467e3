import { type Column, decimalOf, kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import type { JsType } from '@cadastre/contract/manifest';
import { scaledText, timeText, type Value } from '@cadastre/contract/values';

function unitsOf(raw: unknown): bigint {
  if (!(raw instanceof Uint8Array)) return BigInt(raw as number | bigint);
  return BigInt.asIntN(raw.length * 8, BigInt(`0x0${Buffer.from(raw).toString('hex')}`));
}

/** Spells a decoded value as manifests do, so that filters compare it as they compare a partition value. */
export function textReader({ type }: Column): (raw: unknown) => Value {
  const kind = kindOf(type);
  const scale = decimalOf(type)?.scale ?? 0;
  return (raw) => {
    if (raw === null || raw === undefined) return null;
    if (kind === 'decimal') return scaledText(unitsOf(raw), scale);
    if (kind !== 'date' && kind !== 'timestamp') return String(raw);
    return timeText(raw as bigint)?.slice(0, kind === 'date' ? 10 : undefined) ?? null;
  };
}

/** Turns such text into the JavaScript value that the row type promises. */
export function valueReader({ type }: Column, js: JsType): (text: string) => unknown {
  switch (js) {
    case 'number':
      return Number;
    case 'bigint':
      return BigInt;
    case 'boolean':
      return (text) => text === 'true';
    case 'Date':
      return (text) => new Date(text.length > 10 ? `${text.replace(' ', 'T')}Z` : text);
    default:
      return kindOf(type) === 'timestamp'
        ? (text) => text.replace(' ', 'T') + (type === TIMESTAMPTZ ? 'Z' : '')
        : (text) => text;
  }
}

/** The elements of a list, whose times were decoded as nanoseconds like any others. */
export function listReader(type: string): (raw: unknown) => unknown {
  if (type.endsWith('[]')) {
    const element = listReader(type.slice(0, -2));
    return (raw) => (Array.isArray(raw) ? raw.map(element) : null);
  }
  if (!['date', 'timestamp'].includes(kindOf(type))) return (raw) => raw ?? null;
  const [text, value] = [textReader({ name: '', type }), valueReader({ name: '', type }, 'string')];
  return (raw) => (raw === null || raw === undefined ? null : value(text(raw) ?? ''));
}
