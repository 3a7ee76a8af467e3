import { createHash } from 'node:crypto';
import type { StoredFile } from '@cadastre/storage/storage';
import type { TableLocation } from './format.ts';

const byPath = (a: { path: string }, b: { path: string }): number => (a.path < b.path ? -1 : Number(a.path > b.path));

/** The same list, if it is in order already. */
export function inPathOrder<T extends { readonly path: string }>(files: readonly T[]): readonly T[] {
  return files.every((file, i) => i === 0 || (files[i - 1] as T).path <= file.path) ? files : files.toSorted(byPath);
}

const HASHED_AT_ONCE = 1_000;

/** A short text that changes when any file of a listing does, or the commit that a catalog gives for the table. */
export function digestOf(
  files: readonly StoredFile[],
  { fromCatalog }: Pick<TableLocation, 'fromCatalog'> = {},
): string {
  const [sorted, hash] = [inPathOrder(files), createHash('sha1')];
  for (let i = 0; i < sorted.length; i += HASHED_AT_ONCE) {
    const lines = sorted.slice(i, i + HASHED_AT_ONCE).map(({ path, bytes, stamp }) => `${path}\0${bytes}\0${stamp}`);
    hash.update((i ? '\n' : '') + lines.join('\n'));
  }
  return hash.update(fromCatalog?.commit ?? '').digest('hex');
}
