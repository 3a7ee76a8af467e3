import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { StorageError } from '@cadastre/core/errors';
import { systemReason } from './files.ts';
import { shortPath } from './paths.ts';

/** Syncs a file to disk, so that it survives a power cut. */
export function flush(path: string): void {
  const descriptor = openSync(path, 'r+');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Hidden, so that engines that read the folder skip it, and random, because containers may share a process id. */
function draftOf(path: string): string {
  return join(dirname(path), `.cadastre-${Math.random().toString(36).slice(2)}.tmp`);
}

/**
 * Replaces a file atomically: a reader sees the old content or the new, never a part. The libraries for this install
 * signal handlers, which would change how a program that imports Cadastre ends.
 */
export function replaceFile(
  path: string,
  content: string,
  { durable = true, mode }: { durable?: boolean; mode?: number } = {},
): void {
  const draft = draftOf(path);
  try {
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(draft, content, { mode, flag: 'wx' });
      if (durable) flush(draft);
      renameSync(draft, path);
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    }
  } catch (error) {
    throw new StorageError(`${shortPath(path)} cannot be written: ${systemReason(error)}`);
  }
}

/**
 * Has `write` make a file under another name, and moves it to `path` only when it is whole. This is for writers that
 * need a path, such as DuckDB and streams. The folder has to exist, and errors are passed on as they are.
 */
export async function withDraft<T>(
  path: string,
  write: (draft: string) => T | Promise<T>,
  { durable = true } = {},
): Promise<T> {
  const draft = draftOf(path);
  try {
    const result = await write(draft);
    if (durable) flush(draft);
    renameSync(draft, path);
    return result;
  } catch (error) {
    try {
      rmSync(draft, { force: true });
    } catch {
      // The first error names the cause.
    }
    throw error;
  }
}
