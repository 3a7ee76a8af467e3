import { type Column, decimalOf, kindOf } from '@cadastre/contract/columns';
import { NANOS_PER_DAY, parserOf, scaledText, timeText } from '@cadastre/contract/values';
import murmur from 'murmurhash';

/** The partition transforms that only Iceberg has. Files are pruned by them, and never written by them. */
export type IcebergTransform =
  { readonly kind: 'hour' } | { readonly kind: 'bucket' | 'truncate'; readonly size: number };

const roundedDown = (value: bigint, unit: bigint): bigint => value - (((value % unit) + unit) % unit);

function bytesOf(value: bigint, length: number): Uint8Array {
  return Uint8Array.from({ length }, (_, i) => Number((value >> BigInt(8 * i)) & 255n));
}

/** The bytes that the specification hashes for a value. */
function hashedBytes(type: string, text: string): Uint8Array | undefined {
  if (type === 'VARCHAR') return new TextEncoder().encode(text);
  if (type === 'UUID') {
    const isPlain = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);
    return isPlain ? bytesOf(BigInt(`0x${text.replaceAll('-', '')}`), 16).reverse() : undefined;
  }
  // In a binary literal only a backslash, or what is not ASCII, stands for something else than itself.
  if (type === 'BLOB') {
    if (!/^([ -[\]-~]|\\x[0-9a-f]{2})*$/i.test(text)) return undefined;
    return Uint8Array.from(text.match(/\\x..|./gi) ?? [], (one) =>
      one.length > 1 ? Number.parseInt(one.slice(2), 16) : one.charCodeAt(0),
    );
  }
  const value = type === 'TIME' ? parserOf('TIMESTAMP')(`1970-01-01 ${text}`) : parserOf(type)(text);
  if (typeof value !== 'bigint') return undefined;
  if (kindOf(type) === 'integer') return bytesOf(value, 8);
  if (kindOf(type) !== 'decimal') {
    const unit = type === 'DATE' ? NANOS_PER_DAY : 1000n;
    return bytesOf(roundedDown(value, unit) / unit, 8);
  }
  let length = 1;
  while (BigInt.asIntN(8 * length, value) !== value) length++;
  return bytesOf(value, length).reverse();
}

/** The partition value of a source value, or `undefined` for text that is not of the source's type. */
export function icebergValue(transform: IcebergTransform, { type }: Column, text: string): string | undefined {
  if (transform.kind === 'bucket') {
    const bytes = hashedBytes(type, text);
    return bytes && String((murmur.v3(bytes) & 0x7fffffff) % transform.size);
  }
  const value = parserOf(type)(text);
  if (transform.kind === 'hour') return typeof value === 'bigint' ? timeText(value)?.slice(0, 13) : undefined;
  if (typeof value === 'string') return [...value].slice(0, transform.size).join('');
  if (typeof value !== 'bigint') return undefined;
  return scaledText(roundedDown(value, BigInt(transform.size)), decimalOf(type)?.scale ?? 0);
}
