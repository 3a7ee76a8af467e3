import type { Manifest } from '@cadastre/contract/manifest';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { affectsTable } from '@cadastre/lake/tables/listing';
import { sha256Of } from '@cadastre/storage/checksum';
import { openStorage } from '@cadastre/storage/schemes';
import { MissingError } from '@cadastre/storage/storage';
import pMap from 'p-map';

export interface FileFault {
  readonly path: string;
  readonly fault: 'missing' | 'changed' | 'extra';
}

/** Reads every byte of a version's files and compares them with the manifest's checksums. */
export async function faultsIn(folder: string, { survey }: Manifest): Promise<FileFault[]> {
  const storage = await openStorage(folder);
  const listing = await storage.list().catch((error) => {
    if (error instanceof MissingError) return undefined;
    throw error;
  });
  const present = new Map(listing?.files.filter(affectsTable).map((file) => [file.path, file]));
  const faults = await pMap(
    await fileIndexOf(survey).all(),
    async ({ path, bytes, sha256 }): Promise<FileFault[]> => {
      const file = present.get(path);
      present.delete(path);
      if (!file) return [{ path, fault: 'missing' }];
      return file.bytes === bytes && (await sha256Of(storage, file)) === sha256 ? [] : [{ path, fault: 'changed' }];
    },
    { concurrency: storage.concurrency },
  );
  return [...faults.flat(), ...[...present.keys()].map((path): FileFault => ({ path, fault: 'extra' }))];
}
