import { type Column, findColumn, kindOf, unknownColumn } from '@cadastre/contract/columns';
import { fold, grouped } from '@cadastre/core/text';
import type { IcebergTransform } from './iceberg-transforms.ts';

export const PERIODS = ['year', 'month', 'day'] as const;
export type Period = (typeof PERIODS)[number];

/** The period that a time falls in, in UTC, a number of hash buckets, or what an Iceberg table has besides. */
export type Transform = Period | number | IcebergTransform;

/** A column of a partition key. A derived one is in the paths alone: it is no column of the table. */
export interface KeyColumn extends Column {
  readonly derived?: { readonly source: Column; readonly transform: Transform };
}

const MAX_BUCKETS = 65_536;
const PERIOD_TYPES = { year: 'BIGINT', month: 'VARCHAR', day: 'DATE' } as const;

/** The count of buckets is part of the word, because a comma would split a list of key columns. */
const DERIVED = /^(year|month|day|bucket(\d*))\s*\((.+)\)$/is;
const FORMS = 'A derived column is year(time), month(time), day(time), or bucket16(column) with any count of buckets.';

export const isTime = ({ type }: Column): boolean => ['date', 'timestamp'].includes(kindOf(type));
export const isHashable = ({ type }: Column): boolean => type === 'UUID' || ['integer', 'text'].includes(kindOf(type));
export const isOrdered = ({ type }: Column): boolean => kindOf(type) !== 'other';

export function derivedColumn({ name, type }: Column, transform: Transform): KeyColumn {
  const derived = { source: { name, type }, transform };
  if (typeof transform === 'object') {
    const word = transform.kind === 'hour' ? 'hour' : `${transform.kind}[${transform.size}]`;
    return {
      name: `${word}(${name})`,
      type: { hour: 'VARCHAR', bucket: 'BIGINT', truncate: type }[transform.kind],
      derived,
    };
  }
  return typeof transform === 'number'
    ? { name: `bucket${transform}(${name})`, type: 'BIGINT', derived }
    : { name: `${transform}(${name})`, type: PERIOD_TYPES[transform], derived };
}

/** The table's column that a key column is, or is worked out from. */
export function sourceOf(column: KeyColumn): Column {
  return column.derived?.source ?? column;
}

/** Its values are hashes, which tell nothing of the source's. */
export function isBucket({ derived }: KeyColumn): boolean {
  return typeof derived?.transform === 'object'
    ? derived.transform.kind === 'bucket'
    : typeof derived?.transform === 'number';
}

export const isWritable = ({ derived }: KeyColumn): boolean => typeof derived?.transform !== 'object';

/** What a name such as `country`, `month(placed_at)` or `bucket16(id)` means for a table, or what is wrong with it. */
export function keyColumnNamed(columns: readonly Column[], name: string): KeyColumn | { problem: string } {
  const plain = findColumn(columns, name);
  if (plain) return plain;
  const [, word = '', digits, inner] = DERIVED.exec(name) ?? [];
  if (inner === undefined) return { problem: `${unknownColumn(columns, name)}${/[()]/.test(name) ? ` ${FORMS}` : ''}` };
  if (digits === '')
    return { problem: `${name} has no count of buckets. Put it first, as in bucket16(${inner.split(',')[0]}).` };
  const source = findColumn(columns, inner) ?? findColumn(columns, inner.trim());
  if (!source) return { problem: unknownColumn(columns, inner) };
  const misfit = (needed: string) => ({ problem: `${name} needs ${needed}, but ${source.name} is ${source.type}.` });
  if (digits === undefined) {
    return isTime(source) ? derivedColumn(source, fold(word) as Period) : misfit('a date or a timestamp');
  }
  if (!(Number(digits) >= 2 && Number(digits) <= MAX_BUCKETS)) {
    return { problem: `Give from 2 to ${grouped(MAX_BUCKETS)} buckets, as in bucket16(${source.name}).` };
  }
  return isHashable(source) ? derivedColumn(source, Number(digits)) : misfit('integers, text or UUIDs');
}

/** The same for the key of a table that exists, which may also have `hour(ts)`, `bucket[16](id)` or `truncate[4](name)`. */
export function storedKeyColumn(columns: readonly Column[], name: string): KeyColumn | { problem: string } {
  const [, kind, size, inner] = /^(?:hour|(bucket|truncate)\[(\d+)\])\((.+)\)$/s.exec(name) ?? [];
  const source = inner !== undefined && !findColumn(columns, name) && findColumn(columns, inner);
  if (!source) return keyColumnNamed(columns, name);
  return derivedColumn(source, kind ? { kind: kind as 'bucket' | 'truncate', size: Number(size) } : { kind: 'hour' });
}

/** A key that is about to be written, or the first thing that is wrong with it. */
export function keyNamed(columns: readonly Column[], names: readonly string[]): KeyColumn[] | { problem: string } {
  const key: KeyColumn[] = [];
  for (const name of names) {
    const column = keyColumnNamed(columns, name);
    if ('problem' in column) return column;
    if (!isOrdered(column)) {
      const fix = isHashable(column) ? `bucket16(${column.name})` : 'a column of text, numbers, booleans or times';
      return { problem: `${column.name} is ${column.type}, which cannot be a key. Use ${fix}.` };
    }
    const source = sourceOf(column).name;
    if (key.some((other) => sourceOf(other).name === source))
      return { problem: `The key uses ${source} twice. Keep the finer of the two.` };
    key.push(column);
  }
  if (columns.every(({ name }) => findColumn(key, name)))
    return { problem: 'Every column is in the partition key. Leave at least one out of it.' };
  return key;
}

/** The same for keys that make the same files, whatever the order of their folders. */
export function keyId(key: readonly Column[]): string {
  return JSON.stringify(key.map(({ name }) => fold(name)).sort());
}

export function keyText(key: readonly string[]): string {
  return key.join(', ') || 'none';
}
