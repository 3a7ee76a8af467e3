import { findColumn, indexOfColumn } from '@cadastre/contract/columns';
import type { Mode } from '@cadastre/contract/manifest';
import { comparerOf, type Value } from '@cadastre/contract/values';
import { groupBy } from '@cadastre/core/collections';
import type { Plan } from '../plan.ts';
import { type Part, partitionOf } from './parts.ts';

export const contentOf = (part: Part): string => `${partitionOf(part)}${part.record.sha256}`;

/** The files of the next version. A file that is published already stands in for one new file with the same bytes. */
export function merged(mode: Mode, published: readonly Part[], added: readonly Part[], isRepeated: boolean): Part[] {
  if (mode === 'append') {
    if (!isRepeated) return [...published, ...added];
    const again = groupBy(added, contentOf);
    return published.map((part) => (part.file ? part : (again.get(contentOf(part))?.shift() ?? part)));
  }
  const present = groupBy(
    published.filter(({ file }) => file),
    contentOf,
  );
  const replaced = new Set(added.map(partitionOf));
  const kept = mode === 'replace' ? [] : published.filter((part) => !replaced.has(partitionOf(part)));
  return [...kept, ...added.map((part) => present.get(contentOf(part))?.shift() ?? part)];
}

/** Tells whether all of a file's rows are older than the newest values that the retention keeps of some files. Null never is. */
export function expiryIn(
  { contract: { retention }, key, dimensions }: Plan,
  parts: readonly Part[],
): (part: Part) => boolean {
  const column = retention && findColumn([...key, ...dimensions], retention.column);
  if (!retention || !column) return () => false;
  const position = indexOfColumn(key, column.name);
  const valuesIn = ({ record: { partition, coverage } }: Part): Value[] => {
    if (position >= 0) return [partition[position] ?? null];
    const index = indexOfColumn(coverage?.dimensions ?? [], column.name);
    return coverage?.combinations.map((values) => values[index] ?? null) ?? [null];
  };
  const compare = comparerOf(column.type);
  const values = [...new Set(parts.flatMap(valuesIn))].filter((value) => value !== null).sort(compare);
  const oldest = values.at(-retention.last);
  return (part) => oldest !== undefined && valuesIn(part).every((value) => compare(value, oldest) < 0);
}
