import { createHash } from 'node:crypto';
import type { Manifest } from '@cadastre/contract/manifest';
import { DATA_FOLDER, HISTORY_FOLDER } from '@cadastre/contract/package-layout';
import { StorageError } from '@cadastre/core/errors';
import { openStorage } from '@cadastre/storage/schemes';

/** The name of the notice that stands for a version once it is withdrawn. The same rows, stored anew, get another. */
export function noticeName({ fingerprint, survey }: Pick<Manifest, 'fingerprint' | 'survey'>): string {
  const text = [fingerprint, ...survey.files.map(({ path }) => path)].join('\n');
  return `withdrawn-${createHash('sha256').update(text).digest('hex').slice(0, 16)}.txt`;
}

/**
 * If a version whose files are at a location has been withdrawn, the sentence that says so and names its successor. A
 * reader who may not list the bucket is refused a notice that is not there, so a failure counts as none.
 */
export async function withdrawalOf(manifest: Manifest): Promise<string | undefined> {
  if (manifest.store === undefined) return undefined;
  const storage = await openStorage(`${manifest.store}/${DATA_FOLDER}`);
  try {
    return (await storage.readText(`${HISTORY_FOLDER}/${noticeName(manifest)}`))?.text.trim();
  } catch (error) {
    if (error instanceof StorageError) return undefined;
    throw error;
  }
}
