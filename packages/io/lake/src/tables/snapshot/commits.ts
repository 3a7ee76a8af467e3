import { openStorage } from '@cadastre/storage/schemes';
import type { Storage, StoredFile } from '@cadastre/storage/storage';
import { joinPath } from '@cadastre/system/paths';

/** The files of a table's metadata folder, by their paths below the table's root. It lists no data. */
export async function listMetadata({ location }: Storage, folder: string): Promise<StoredFile[]> {
  const { files } = await (await openStorage(joinPath(location, folder))).list();
  return files.map((file) => ({ ...file, path: `${folder}/${file.path}` }));
}

/** From milliseconds since 1970, if that is what a writer gave. */
export function commitTime(millis: unknown): string | null {
  const date = new Date(typeof millis === 'number' ? millis : Number.NaN);
  return Number.isNaN(date.getTime()) ? null : date.toISOString();
}
