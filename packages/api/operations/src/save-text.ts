import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { withDraft } from '@cadastre/system/atomic';
import { unwritable } from '@cadastre/system/files';

export type Pieces = AsyncIterable<string> | Iterable<string>;

/** Writes a file that the user named, given by its absolute path. It appears only when it is whole. */
export function saveText(file: string, pieces: Pieces, mode?: number): Promise<void> {
  return withDraft(file, (draft) => writeFile(draft, pieces, { mode }), { durable: false }).catch((error) => {
    if (!['open', 'rename'].includes(error?.syscall) || dirname(error.path) !== dirname(file)) throw error;
    throw unwritable(file, error);
  });
}
