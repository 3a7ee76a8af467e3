import { isAbsolute } from 'node:path';
import { at, groupBy } from '@cadastre/core/collections';
import type { Excerpter } from '@cadastre/storage/cache/excerpt';
import type { Lease } from '@cadastre/storage/cache/lease';
import { isLocal, openStorage } from '@cadastre/storage/schemes';
import type { Storage, StoredFile } from '@cadastre/storage/storage';
import { joinPath, splitPath } from '@cadastre/system/paths';

/** Whether a record's path is a whole location, as for a file that a table's metadata names outside its folder. */
export const isOutside = (path: string): boolean => isAbsolute(path) || !isLocal(path);

export const fullPath = (root: string, path: string): string => (isOutside(path) ? path : joinPath(root, path));

/** The storage that has one of a table's files, and the file as that knows it. */
export async function located<T extends Pick<StoredFile, 'path'>>(table: Storage, file: T): Promise<[Storage, T]> {
  if (!isOutside(file.path)) return [table, file];
  const { folder, name } = splitPath(file.path);
  return [await openStorage(folder), { ...file, path: name }];
}

/** Paths on this machine for a table's files, wherever they are. */
export async function localPathsOf(
  table: Storage,
  files: readonly StoredFile[],
  lease: Lease,
  excerpter?: Excerpter,
): Promise<string[]> {
  if (!files.some(({ path }) => isOutside(path))) return table.localPaths(files, lease, excerpter);
  const found = new Map<StoredFile, string>();
  for (const [folder, own] of groupBy(files, ({ path }) => (isOutside(path) ? splitPath(path).folder : ''))) {
    const named = folder ? own.map((file) => ({ ...file, path: splitPath(file.path).name })) : own;
    const paths = await (folder ? await openStorage(folder) : table).localPaths(named, lease, excerpter);
    for (const [i, file] of own.entries()) found.set(file, at(paths, i));
  }
  return files.map((file) => found.get(file) as string);
}
