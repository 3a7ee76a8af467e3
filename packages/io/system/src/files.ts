import { readFileSync, statSync } from 'node:fs';
import { codeOf, InputError, messageOf, StorageError } from '@cadastre/core/errors';
import { decodeText } from './decode.ts';
import { isNamedFifo, readFifo } from './fifo.ts';
import { shortPath } from './paths.ts';

/** A system error's description, without its code and path. */
export function systemReason(error: unknown): string {
  const message = messageOf(error);
  return /^[A-Z]+: ([^,]+)/.exec(message)?.[1] ?? message;
}

/** DuckDB spills to at most nine tenths of the disk's free space, and then says that it is out of memory. */
const ENGINE_DISK_FULL =
  /^(Failed to [a-z ]+: )?((IO|TransactionContext|FATAL) Error: .*(No space left on device|File too large|quota exceeded)|Out of Memory Error: failed to offload)/;

/** Whether a write failed for lack of space, by the word of the system or of DuckDB. */
export function isDiskFull(error: unknown): boolean {
  return /^(ENOSPC|EDQUOT|EFBIG)$/.test(codeOf(error) ?? '') || ENGINE_DISK_FULL.test(messageOf(error));
}

/** For a place that the user named. */
export function unwritable(file: string, error: unknown): InputError {
  return new InputError(`${shortPath(file)} cannot be written: ${systemReason(error)}. Check the path.`);
}

/** The text of a file that a person wrote. */
export function readText(path: string): string {
  try {
    return decodeText(isNamedFifo(path) ? readFifo(path) : readFileSync(path));
  } catch (error) {
    if (error instanceof StorageError) throw error;
    throw new InputError(`${shortPath(path)} cannot be read: ${systemReason(error)}. Check the path.`);
  }
}

/** The content of a file that Cadastre wrote, or `undefined` if there is none. */
export function readBytesIfPresent(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw new StorageError(`${shortPath(path)} cannot be read: ${systemReason(error)}`);
  }
}

export const readIfPresent = (path: string): string | undefined => readBytesIfPresent(path)?.toString();

/** A fingerprint that changes when a file does. It is empty if there is no file. */
export function stampOf(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}` : '';
}
