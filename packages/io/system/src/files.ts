import { readFileSync, statSync } from 'node:fs';
import { codeOf, InputError, messageOf, StorageError } from '@cadastre/core/errors';
import { decodeText } from './decode.ts';
import { shortPath } from './paths.ts';

/** A system error's description, without its code and path. */
export function systemReason(error: unknown): string {
  const message = messageOf(error);
  return /^[A-Z]+: ([^,]+)/.exec(message)?.[1] ?? message;
}

/** For a place that the user named. */
export function unwritable(file: string, error: unknown): InputError {
  return new InputError(`${shortPath(file)} cannot be written: ${systemReason(error)}. Check the path.`);
}

/** The text of a file that a person wrote. */
export function readText(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    throw new InputError(`${shortPath(path)} cannot be read: ${systemReason(error)}. Check the path.`);
  }
}

/** The text of a file that Cadastre wrote, or `undefined` if there is none. */
export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw new StorageError(`${shortPath(path)} cannot be read: ${systemReason(error)}`);
  }
}

/** A fingerprint that changes when a file does. It is empty if there is no file. */
export function stampOf(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}` : '';
}
