import { decimalOf, kindOf } from '@cadastre/contract/columns';
import type { ColumnStats } from '@cadastre/contract/survey';
import { compareScalars, type Scalar, timeText } from '@cadastre/contract/values';
import type { ParquetParsers, RowGroup, SchemaElement } from 'hyparquet';

/** Longer text bounds cost more to keep than they save. */
export const MAX_BOUND_LENGTH = 64;
/** hyparquet gives decimals as doubles, which are exact up to this many units. */
export const MAX_EXACT_UNITS = 1e15;

/** Keeps times as nanoseconds. The default parsers make a `Date`, which drops microseconds. */
export const EXACT_TIMES: Partial<ParquetParsers> = {
  timestampFromMilliseconds: (millis) => millis * 1_000_000n,
  timestampFromMicroseconds: (micros) => micros * 1_000n,
  timestampFromNanoseconds: (nanos) => nanos,
  dateFromDays: (days) => BigInt(days) * 86_400_000_000_000n,
};

/** Writes a bound as text, or gives `undefined` where it cannot be trusted to be one. */
type Spell = (bound: Scalar, side: 'min' | 'max') => string | undefined;

function spellerOf(type: string, element: SchemaElement): Spell | undefined {
  switch (kindOf(type)) {
    case 'integer':
      return (bound) => String(bound);
    case 'boolean':
      return (bound) => String(bound === 1);
    case 'float':
      return (bound) => String(bound);
    case 'decimal': {
      const scale = decimalOf(type)?.scale ?? 0;
      if (element.converted_type !== 'DECIMAL' || element.type === 'BYTE_ARRAY') return undefined;
      return (bound) =>
        Math.abs(Number(bound)) * 10 ** scale < MAX_EXACT_UNITS ? Number(bound).toFixed(scale) : undefined;
    }
    case 'text':
      return (bound) => (String(bound).length <= MAX_BOUND_LENGTH ? String(bound) : undefined);
    case 'date':
      return (bound) => (typeof bound === 'bigint' ? timeText(bound)?.slice(0, 10) : undefined);
    case 'timestamp':
      return (bound, side) => {
        if (typeof bound !== 'bigint') return undefined;
        const finer = type === 'TIMESTAMP_NS' ? 0n : ((bound % 1000n) + 1000n) % 1000n;
        return timeText(bound - finer + (side === 'max' && finer ? 1000n : 0n));
      };
    case 'other':
      return undefined;
  }
}

function scalarOf(bound: unknown): Scalar | undefined {
  if (typeof bound === 'boolean') return Number(bound);
  // Text that was cut inside a character decodes to U+FFFD, which does not sort where its bytes did.
  if (typeof bound === 'string') return bound.includes('\ufffd') ? undefined : bound;
  return typeof bound === 'bigint' || (typeof bound === 'number' && !Number.isNaN(bound)) ? bound : undefined;
}

/** A reader of one top-level column's bounds and null count over all the row groups of a file. */
export function statsReader(
  type: string,
  element: SchemaElement,
  chunk: number,
): (groups: readonly RowGroup[]) => ColumnStats | null {
  const spell = spellerOf(type, element);
  // The old min and max fields were compared as signed, which is wrong for text, unsigned numbers and wide decimals.
  const trustsOld = !element.type?.includes('BYTE_ARRAY') && !type.startsWith('U');
  return (groups) => {
    let min: Scalar | undefined;
    let max: Scalar | undefined;
    let nulls: number | null = 0;
    let [hasMin, hasMax] = [true, true];
    for (const group of groups) {
      const statistics = group.columns[chunk]?.meta_data?.statistics;
      const nullCount = statistics?.null_count;
      if (group.num_rows === 0n) continue;
      nulls = nulls === null || nullCount === undefined ? null : nulls + Number(nullCount);
      if (nullCount === group.num_rows) continue;
      const low = scalarOf(statistics?.min_value ?? (trustsOld ? statistics?.min : undefined));
      const high = scalarOf(statistics?.max_value ?? (trustsOld ? statistics?.max : undefined));
      if (low === undefined) hasMin = false;
      else if (min === undefined || compareScalars(low, min) < 0) min = low;
      if (high === undefined) hasMax = false;
      else if (max === undefined || compareScalars(high, max) > 0) max = high;
    }
    const low = (hasMin && min !== undefined ? spell?.(min, 'min') : undefined) ?? null;
    const high = (hasMax && max !== undefined ? spell?.(max, 'max') : undefined) ?? null;
    if (element.repetition_type === 'REQUIRED') nulls = 0;
    return low === null && high === null && nulls === null ? null : [low, high, nulls];
  };
}
