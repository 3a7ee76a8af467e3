import { dirname } from 'node:path';
import { at } from '@cadastre/core/collections';
import type { Excerpter } from '@cadastre/storage/cache/excerpt';
import type { Storage, StoredFile } from '@cadastre/storage/storage';
import { fullPath, localPathsOf } from '../files/locate.ts';
import type { Engine } from './engine.ts';

/** Paths on this machine for files that an engine is about to read. */
export async function pathsToRead(
  engine: Engine,
  storage: Storage,
  files: readonly StoredFile[],
  excerpter?: Excerpter,
): Promise<string[]> {
  const paths = await localPathsOf(storage, files, engine.lease, excerpter);
  const own = `${storage.location}/`;
  for (const [i, path] of paths.entries()) {
    // Copies of remote files share one folder, and a version that is being published has its files in several.
    const isInPlace = path.startsWith(own);
    engine.folders.add(isInPlace ? storage.location : dirname(path));
    if (!isInPlace) engine.copies.set(fullPath(storage.location, at(files, i).path), path);
  }
  return paths;
}
