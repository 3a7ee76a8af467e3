import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { StorageError } from '@cadastre/core/errors';
import { systemReason } from './files.ts';
import { shortPath } from './paths.ts';
import { scratchFile, scratchFolder } from './scratch.ts';

/** Syncs a file to disk, so that it survives a power cut. */
export function flush(path: string): void {
  const descriptor = openSync(path, 'r+');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Replaces a file atomically: a reader sees the old content or the new, never a part. The libraries for this install
 * signal handlers, which would change how a program that imports Cadastre ends.
 */
export function replaceFile(
  path: string,
  content: string | Uint8Array,
  { durable = true, mode }: { durable?: boolean; mode?: number } = {},
): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    const draft = scratchFile(dirname(path), mode);
    try {
      writeFileSync(draft.descriptor, content);
      if (durable) fsyncSync(draft.descriptor);
      renameSync(draft.path, path);
    } catch (error) {
      rmSync(draft.path, { force: true });
      throw error;
    } finally {
      closeSync(draft.descriptor);
    }
  } catch (error) {
    throw new StorageError(`${shortPath(path)} cannot be written: ${systemReason(error)}`);
  }
}

/**
 * Has `write` make a file under another name, and moves it to `path` only when it is whole. This is for writers that
 * need a path, such as DuckDB and streams. The draft is made in `folder`, which has to exist. Errors are passed on as they are.
 */
export async function withDraft<T>(
  path: string,
  write: (draft: string) => T | Promise<T>,
  { durable = true, folder = dirname(path) } = {},
): Promise<T> {
  const scratch = scratchFolder(folder);
  try {
    const draft = scratch.pathOf('draft');
    const result = await write(draft);
    if (durable) flush(draft);
    renameSync(draft, path);
    return result;
  } finally {
    scratch.remove();
  }
}
