import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { StorageError } from '@cadastre/core/errors';
import { systemReason } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';

/** Replaces a file with one that only its owner could ever read. */
export function writePrivate(path: string, content: string): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    rmSync(draft, { force: true });
    writeFileSync(draft, content, { mode: 0o600, flag: 'wx' });
    renameSync(draft, path);
  } catch (error) {
    throw new StorageError(`${shortPath(path)} cannot be written: ${systemReason(error)}`);
  }
}
