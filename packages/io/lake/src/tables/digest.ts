import { createHash } from 'node:crypto';
import type { StoredFile } from '@cadastre/storage/storage';
import type { TableLocation } from './format.ts';

/** A short text that changes when any file of a listing does, or the commit that a catalog gives for the table. */
export function digestOf(
  files: readonly StoredFile[],
  { fromCatalog }: Pick<TableLocation, 'fromCatalog'> = {},
): string {
  const lines = files.map(({ path, bytes, stamp }) => `${path}\0${bytes}\0${stamp}`);
  return createHash('sha1')
    .update(lines.sort().join('\n') + (fromCatalog?.commit ?? ''))
    .digest('hex');
}
