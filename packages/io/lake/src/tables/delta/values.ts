import { decimalOf, kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import type { ColumnStats } from '@cadastre/contract/survey';
import type { TableField } from '@cadastre/contract/table-metadata';
import { NANOS_PER_MILLI, parserOf, timeText, type Value } from '@cadastre/contract/values';
import { memoized } from '@cadastre/core/collections';
import { parseJson } from '@cadastre/core/json';
import { MAX_BOUND_LENGTH, MAX_EXACT_UNITS } from '@cadastre/lake/files/parquet/stats';
import { keyValue } from '@cadastre/lake/survey/key-values';
import { blobText, withoutExponent } from '../snapshot/fields.ts';
import type { AddAction } from './log.ts';

/** Spark writes a binary value as its text, and delta-rs as the characters of `\u0001\u0002`. */
function binaryOf(text: string): Buffer {
  return /^(\\u00[0-9a-f]{2})+$/i.test(text) ? Buffer.from(text.replaceAll('\\u00', ''), 'hex') : Buffer.from(text);
}

/** A file's value of a partition column as the log spells it. Empty text is null. */
export function partitionText({ partitionValues }: AddAction, { name, storedName = name }: TableField): Value {
  const values = partitionValues ?? {};
  const text = Object.hasOwn(values, storedName)
    ? values[storedName]
    : Object.entries(values).find(([key]) => key.toLowerCase() === storedName.toLowerCase())?.[1];
  return String(text ?? '') || null;
}

/** Reads a column's partition values, and gives `undefined` for one that is not of its type. */
export function partitionReader(field: TableField): (add: AddAction) => Value | undefined {
  const { type } = field;
  const typed = memoized((text: Value) => {
    if (text === null) return null;
    if (type === 'BLOB') return blobText(binaryOf(text));
    return keyValue(type, kindOf(type) === 'decimal' ? withoutExponent(text) : text);
  });
  return (add) => typed(partitionText(add, field));
}

type Side = 'min' | 'max';
type Spell = (bound: unknown, side: Side) => string | undefined;

/** The length that writers cut text bounds to, unless a table says otherwise. */
export const PREFIX_LENGTH = 32;

/** A maximum that may have been cut is raised past all that begins with it. */
function textBound(bound: string, side: Side, prefixLength: number): string | undefined {
  if (/\ufffd|\p{Surrogate}/u.test(bound)) return undefined;
  if (side === 'min') return bound.length <= MAX_BOUND_LENGTH ? bound : undefined;
  if (bound.length < prefixLength) return bound;
  // Spark's last character is one that it added.
  const [, start, last] = /^(.*)([ -}])/s.exec(bound.slice(0, Math.min(prefixLength, MAX_BOUND_LENGTH) - 1)) ?? [];
  return last && start + String.fromCharCode(last.charCodeAt(0) + 1);
}

const parseInstant = parserOf(TIMESTAMPTZ);

/** Times are cut to milliseconds. Before 1973 some zones' offsets had seconds, which the text leaves out. */
function timeBound(bound: unknown, side: Side): string | undefined {
  if (typeof bound === 'string' && bound < '1973' && /T.*[+-]\d\d/.test(bound)) return undefined;
  const nanos = typeof bound === 'string' ? parseInstant(bound) : bound;
  if (typeof nanos !== 'bigint') return undefined;
  return timeText(side === 'max' && nanos % NANOS_PER_MILLI === 0n ? nanos + 999_000n : nanos);
}

function spellerOf(type: string, isWidened: boolean, prefixLength: number): Spell {
  const scale = decimalOf(type)?.scale ?? 0;
  const parse = parserOf(type);
  switch (kindOf(type)) {
    case 'integer':
      return (bound) => (typeof bound === 'bigint' || Number.isSafeInteger(bound) ? String(bound) : undefined);
    // Some writers put a decimal through a double.
    case 'decimal':
      return (bound) =>
        typeof bound === 'number' && Math.abs(bound) * 10 ** scale < MAX_EXACT_UNITS ? bound.toFixed(scale) : undefined;
    // The text 0.1 of a float stands for 0.10000000149.
    case 'float':
      return (bound, side) => {
        if (typeof bound !== 'number' || Number.isNaN(bound)) return undefined;
        if (type === 'FLOAT') return String(Math.fround(bound));
        return String(isWidened ? Math[side](bound, Math.fround(bound)) : bound);
      };
    case 'text':
      return (bound, side) => (typeof bound === 'string' ? textBound(bound, side, prefixLength) : undefined);
    case 'boolean':
      return (bound) => (typeof bound === 'boolean' ? String(bound) : undefined);
    case 'date':
      return (bound) => {
        if (typeof bound === 'bigint') return timeText(bound)?.slice(0, 10);
        return typeof bound === 'string' && parse(bound) !== undefined ? bound : undefined;
      };
    case 'timestamp':
      return timeBound;
    case 'other':
      return () => undefined;
  }
}

interface Statistics {
  readonly numRecords?: unknown;
  readonly minValues?: Readonly<Record<string, unknown>> | null;
  readonly maxValues?: Readonly<Record<string, unknown>> | null;
  readonly nullCount?: Readonly<Record<string, unknown>> | null;
}

/** Statistics are optional, so a file whose own cannot be parsed is measured by its footer. */
function statisticsOf({ stats, stats_parsed: parsed }: AddAction): Statistics {
  try {
    // Only a long integer needs the exact parser, which is ten times slower.
    return ((stats ? (/:\s*-?\d{16}/.test(stats) ? parseJson : JSON.parse)(stats) : parsed) ?? {}) as Statistics;
  } catch {
    return {};
  }
}

const countOf = (value: unknown): number | undefined =>
  (typeof value === 'bigint' || Number.isSafeInteger(value)) && Number(value) >= 0 ? Number(value) : undefined;

/** Reads a file's count of rows, and for each field bounds that hold although the log's own may be cut or rounded. */
export function statisticsReader(
  fields: readonly TableField[],
  widened: ReadonlySet<string>,
  prefixLength: number,
): (add: AddAction) => { rows?: number; stats: (ColumnStats | null)[] } {
  const columns = fields.map(({ name, storedName = name, type, children }) =>
    children ? undefined : { storedName, spell: spellerOf(type, widened.has(name), prefixLength) },
  );
  return (add) => {
    const { numRecords, minValues, maxValues, nullCount } = statisticsOf(add);
    const stats = columns.map((column): ColumnStats | null => {
      if (!column) return null;
      const { storedName, spell } = column;
      const min = spell(minValues?.[storedName], 'min') ?? null;
      const max = spell(maxValues?.[storedName], 'max') ?? null;
      const nulls = countOf(nullCount?.[storedName]) ?? null;
      return min === null && max === null && nulls === null ? null : [min, max, nulls];
    });
    return { rows: countOf(numRecords), stats };
  };
}
