import type { Manifest } from '@cadastre/contract/manifest';
import { DATA_FOLDER, HISTORY_FOLDER } from '@cadastre/contract/package-layout';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { affectsTable } from '@cadastre/lake/tables/listing';
import { sha256Of } from '@cadastre/storage/checksum';
import { openStorage } from '@cadastre/storage/schemes';
import { MissingError } from '@cadastre/storage/storage';
import { progressCounter } from '@cadastre/system/progress';
import pMap from 'p-map';
import { OWN_NAME } from './versions/data-folder.ts';

export interface FileFault {
  readonly path: string;
  readonly fault: 'missing' | 'changed' | 'extra';
}

/** Reads every byte of a version's files and compares them with the manifest's checksums. */
export async function faultsIn(folder: string, { survey, location }: Manifest): Promise<FileFault[]> {
  const storage = await openStorage(folder);
  const listing = await storage.list().catch((error) => {
    if (error instanceof MissingError) return undefined;
    throw error;
  });
  const present = new Map(listing?.files.filter(affectsTable).map((file) => [file.path, file]));
  const done = progressCounter('files', fileIndexOf(survey).count);
  const faults = await pMap(
    await fileIndexOf(survey).all(),
    async ({ path, bytes, sha256 }): Promise<FileFault[]> => {
      const file = present.get(path);
      present.delete(path);
      done();
      if (!file) return [{ path, fault: 'missing' }];
      return file.bytes === bytes && (await sha256Of(storage, file)) === sha256 ? [] : [{ path, fault: 'changed' }];
    },
    { concurrency: storage.concurrency },
  );
  // Those that publishing named belong to other versions.
  const extra = [...present.keys()].filter(
    (path) => location !== DATA_FOLDER || !(OWN_NAME.test(path) || path.startsWith(HISTORY_FOLDER)),
  );
  return [...faults.flat(), ...extra.map((path): FileFault => ({ path, fault: 'extra' }))];
}
