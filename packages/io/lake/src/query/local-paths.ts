import { dirname } from 'node:path';
import type { Excerpter } from '@cadastre/storage/cache/excerpt';
import type { Storage, StoredFile } from '@cadastre/storage/storage';
import { localPathsOf } from '../files/locate.ts';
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
  // Copies of remote files share one folder, and a version that is being published has its files in several.
  for (const path of paths) engine.folders.add(path.startsWith(own) ? storage.location : dirname(path));
  return paths;
}
