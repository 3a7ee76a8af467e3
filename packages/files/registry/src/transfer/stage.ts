import { createHash } from 'node:crypto';
import { jsonText } from '@cadastre/core/json';
import type { ImportBatch } from '../api.ts';
import { type RecordProblem, refuseAny } from '../errors.ts';
import { didOf } from '../model.ts';
import { placesOf } from '../records/declare.ts';
import { categoryViolations } from '../rules.ts';
import type { Change } from '../store/change.ts';
import type { Definitions } from '../store/definitions.ts';
import { findFiles } from '../store/file-rows.ts';
import { Draft } from './draft.ts';
import { fromStart } from './load-all.ts';
import type { FileGroup, FileNote } from './notes.ts';
import { type FileEntry, linksOf, readBatch, specsOf } from './read-batch.ts';

/** The files of a batch in which every record is well formed. It needs no store, so it runs outside the write lock. */
export function checkedFiles(batch: ImportBatch, user: string | null): FileEntry[] {
  const problems: RecordProblem[] = [];
  const { file: entries } = readBatch(batch, user, problems);
  placesOf(entries, problems);
  try {
    refuseAny(problems);
  } catch (error) {
    throw fromStart(error, batch);
  }
  return entries;
}

export function categoriesDigest({ category }: Definitions): string {
  return createHash('sha256')
    .update(jsonText([...category.keys()].sort().map((path) => category.get(path))))
    .digest('hex');
}

async function newFiles(change: Change, entries: readonly FileEntry[]): Promise<readonly FileEntry[]> {
  if ((await change.takeNumbers(0)) === 1) return entries;
  const found = await findFiles(change, entries.flatMap(specsOf));
  return entries.filter(({ file }) => !found.has(file.fid) && !found.has(didOf(file)));
}

/** Adds a batch to its draft. What depends on the state of the registry is judged when the draft is published. */
export async function stage(change: Change, batch: ImportBatch, entries: readonly FileEntry[]): Promise<void> {
  const fresh = await newFiles(change, entries);
  const groups: FileGroup[] = [];
  const places = new Map<string, number>();
  const files = fresh.map(({ index, datasets, hasOwnId, file: { namespace, retired, size } }): FileNote => {
    // No name holds NUL.
    const name = `${retired} ${hasOwnId} ${namespace}\0${datasets.join('\0')}`;
    if (!places.has(name)) places.set(name, groups.push({ namespace, datasets, retired, hasOwnId }) - 1);
    return [index, places.get(name) as number, size];
  });
  const isRow = new Set(fresh.map(({ index }) => index));
  const meetsCategories =
    !batch.asIs && fresh.every(({ file }) => categoryViolations(change.definitions, file.metadata).length === 0);
  await Draft.of(batch.source, change.user).add(
    change,
    batch,
    fresh.map(({ file }) => file),
    {
      lines: batch.lines.flatMap((line, index) => (isRow.has(index) ? [] : [[index, line] as const])),
      files,
      groups,
      links: linksOf(fresh),
      categories: meetsCategories ? categoriesDigest(change.definitions) : null,
    },
  );
}
