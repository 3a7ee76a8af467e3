import { decimalOf, kindOf } from '@cadastre/contract/columns';
import type { ColumnStats } from '@cadastre/contract/survey';
import type { TableField } from '@cadastre/contract/table-metadata';
import { NANOS_PER_DAY, scaledText, timeText } from '@cadastre/contract/values';
import { MAX_BOUND_LENGTH } from '@cadastre/lake/files/parquet/stats';
import { blobText, uuidText } from '../snapshot/fields.ts';
import type { ContentFile } from './manifests.ts';

export const dayText = (days: number): string | undefined => timeText(BigInt(days) * NANOS_PER_DAY)?.slice(0, 10);

function decimalText(bytes: Buffer, type: string): string {
  return scaledText(
    BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toString('hex')}`)),
    decimalOf(type)?.scale ?? 0,
  );
}

/** A count of days is of a column that was a date before it was promoted. */
function instantText(count: number | bigint, type: string): string | undefined {
  if (typeof count === 'number') return timeText(BigInt(count) * NANOS_PER_DAY);
  return timeText(type === 'TIMESTAMP_NS' ? count : count * 1000n);
}

/** A partition value as Avro gives it, or `undefined` for a time outside the years 1 to 9999. */
export function valueText(value: unknown, type: string): string | undefined {
  if (Buffer.isBuffer(value)) {
    if (type === 'UUID') return uuidText(value);
    return decimalOf(type) ? decimalText(value, type) : type === 'BLOB' ? blobText(value) : value.toString();
  }
  if (typeof value !== 'number' && typeof value !== 'bigint') return String(value);
  if (type === 'DATE') return dayText(Number(value));
  if (type === 'TIME') return timeText(BigInt(value) * 1000n)?.slice(11);
  return kindOf(type) === 'timestamp' ? instantText(value, type) : String(value);
}

/** Bounds keep the width of the type that they were written in, which may have been promoted since. */
function boundReader(type: string): (bytes: Buffer) => string | undefined {
  const whole = (bytes: Buffer): number | bigint | undefined =>
    bytes.length === 4 ? bytes.readInt32LE() : bytes.length === 8 ? bytes.readBigInt64LE() : undefined;
  switch (kindOf(type)) {
    case 'integer':
    case 'date':
    case 'timestamp':
      return (bytes) => {
        const count = whole(bytes);
        return count === undefined ? count : valueText(count, type);
      };
    case 'float':
      return (bytes) => {
        const value = bytes.length === 4 ? bytes.readFloatLE() : bytes.length === 8 ? bytes.readDoubleLE() : Number.NaN;
        return Number.isNaN(value) ? undefined : String(value);
      };
    case 'decimal':
      return (bytes) => (bytes.length ? decimalText(bytes, type) : undefined);
    case 'boolean':
      return (bytes) => (bytes.length === 1 ? String(bytes[0] !== 0) : undefined);
    case 'text':
      return (bytes) => {
        const text = bytes.toString();
        return text.length > MAX_BOUND_LENGTH || text.includes('\ufffd') ? undefined : text;
      };
    case 'other':
      return () => undefined;
  }
}

/** Reads a file's bounds and counts of nulls, for each of a table's fields. */
export function statisticsReader(fields: readonly TableField[]): (file: ContentFile) => (ColumnStats | null)[] {
  const leaves = new Map(
    fields.flatMap(({ id, type, children }, i) => (children ? [] : [[id, { i, read: boundReader(type) }] as const])),
  );
  return (file) => {
    const stats = fields.map((): [string | null, string | null, number | null] | null => null);
    const own = (i: number) => {
      stats[i] ??= [null, null, null];
      return stats[i];
    };
    for (const side of [0, 1] as const) {
      for (const { key, value } of (side ? file.upper_bounds : file.lower_bounds) ?? []) {
        const leaf = leaves.get(key);
        const text = leaf?.read(value);
        if (leaf && text !== undefined) own(leaf.i)[side] = text;
      }
    }
    for (const { key, value } of file.null_value_counts ?? []) {
      const leaf = leaves.get(key);
      if (leaf && value >= 0) own(leaf.i)[2] = value;
    }
    return stats;
  };
}
