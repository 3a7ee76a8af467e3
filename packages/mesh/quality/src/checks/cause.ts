import { type Column, findColumn } from '@cadastre/contract/columns';
import type { FileRecord, Survey } from '@cadastre/contract/survey';
import { canonical, type Value, valueText } from '@cadastre/contract/values';
import { groupBy, sum } from '@cadastre/core/collections';
import { compareText } from '@cadastre/core/text';
import type { Cause } from './model.ts';

const MOST_LISTED = 20;

/** The files that hold offending rows, with how many. */
export type FileCounts = ReadonlyMap<FileRecord, number>;

export function partitionText(key: readonly string[], values: FileRecord['partition']): string {
  return key.map((name, i) => `${name}=${valueText(values[i] ?? null)}`).join('/');
}

/** A table's partition key, if all of it is columns that a query can select. */
export function plainKeyOf({ partitionKey, columns }: Survey): Column[] {
  const key = partitionKey.flatMap((name) => findColumn(columns, name) ?? []);
  return key.length === partitionKey.length ? key : [];
}

/** Where rows are known only by their values of the key, all the files of those partitions. Each row ends with a count. */
export function inPartitions(
  key: readonly Column[],
  files: readonly FileRecord[],
  rows: readonly (readonly Value[])[],
): FileCounts {
  const idOf = (values: readonly Value[]): string =>
    JSON.stringify(key.map(({ type }, i) => (values[i] ? (canonical(type, values[i]) ?? values[i]) : values[i])));
  const counts = new Map(key.length ? rows.map((row) => [idOf(row), Number(row.at(-1))]) : []);
  return new Map(files.map((file) => [file, counts.get(idOf(file.partition)) ?? 0]));
}

/** Equal counts go by name, since an engine's threads give their groups in any order. */
function worstFirst(counts: readonly (readonly [string, number])[]): string[] {
  return counts
    .toSorted((a, b) => b[1] - a[1] || compareText(a[0], b[0]))
    .slice(0, MOST_LISTED)
    .map(([name]) => name);
}

export function causeOf(
  table: string,
  { partitionKey }: Pick<Survey, 'partitionKey'>,
  counts: FileCounts,
  query?: string,
): Cause {
  const files = [...counts].filter(([, rows]) => rows > 0);
  const partitions = partitionKey.length
    ? [...groupBy(files, ([file]) => partitionText(partitionKey, file.partition))]
    : [];
  return {
    table,
    partitions: worstFirst(partitions.map(([name, own]) => [name, sum(own, ([, rows]) => rows)])),
    partitionCount: partitions.length,
    files: worstFirst(files.map(([{ path }, rows]) => [path, rows])),
    fileCount: files.length,
    query,
  };
}
