import { copyFileSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Manifest } from '@cadastre/contract/manifest';
import type { FileRecord } from '@cadastre/contract/survey';
import { InputError } from '@cadastre/core/errors';
import { isRemote } from '@cadastre/storage/storage';
import { flush } from '@cadastre/system/files';
import pMap from 'p-map';
import { faultsIn } from './verify.ts';

const UPLOADS_AT_ONCE = 8;

async function put(source: string, target: string, { bytes, sha256 = '' }: FileRecord): Promise<void> {
  if (isRemote(target)) return (await import('@cadastre/storage/s3/upload')).uploadFile(source, target, bytes, sha256);
  const draft = join(dirname(target), `.${process.pid}.tmp`);
  mkdirSync(dirname(target), { recursive: true });
  copyFileSync(source, draft);
  flush(draft);
  renameSync(draft, target);
}

/**
 * Puts a version's files at a product's own location, and says whether any had to be added. Released manifests point
 * there, so nothing is ever replaced or removed.
 */
export async function storeVersion(draft: string, folder: string, manifest: Manifest): Promise<boolean> {
  const faults = await faultsIn(folder, manifest);
  const foreign = faults.find(({ fault }) => fault !== 'missing');
  if (foreign) {
    throw new InputError(
      `${folder}/${foreign.path} is not what was published there, and a version's files are never replaced. ` +
        'Remove that file and publish again.',
    );
  }
  const missing = new Set(faults.map(({ path }) => path));
  const files = manifest.survey.files.filter(({ path }) => missing.has(path));
  await pMap(files, (file) => put(join(draft, file.path), `${folder}/${file.path}`, file), {
    concurrency: UPLOADS_AT_ONCE,
  });
  return files.length > 0;
}
