import type { StoredFile } from '@cadastre/storage/storage';
import { digestOf } from '../digest.ts';

export const METADATA_FOLDER = 'metadata';
export const METADATA_FILE = /^[^/]+\.metadata\.json(\.gz)?$/;
export const HINT_FILE = 'version-hint.text';

/** Stands for all that decides which metadata file is current, given the files of the metadata folder by their names. */
export function commitAmong(files: readonly StoredFile[]): string {
  return digestOf(files.filter(({ path }) => METADATA_FILE.test(path) || path === HINT_FILE));
}
