import type { FileRecord, Survey } from '@cadastre/contract/survey';
import { valueText } from '@cadastre/contract/values';
import { groupBy, sum } from '@cadastre/core/collections';
import type { Cause } from './model.ts';

const MOST_LISTED = 20;

/** The files that hold offending rows, with how many. */
export type FileCounts = ReadonlyMap<FileRecord, number>;

export function partitionText(key: readonly string[], values: FileRecord['partition']): string {
  return key.map((name, i) => `${name}=${valueText(values[i] ?? null)}`).join('/');
}

function worstFirst(counts: readonly (readonly [string, number])[]): string[] {
  return counts
    .toSorted((a, b) => b[1] - a[1])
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
