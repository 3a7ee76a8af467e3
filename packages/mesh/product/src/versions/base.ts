import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Manifest } from '@cadastre/contract/manifest';
import { filesFolder, MANIFEST_FILE, PUBLISHED_FOLDER } from '@cadastre/contract/package-layout';
import { InputError } from '@cadastre/core/errors';
import { openStorage } from '@cadastre/storage/schemes';
import { readIfPresent } from '@cadastre/system/files';
import { withSlashes } from '@cadastre/system/paths';
import { unpackaged } from '../manifest.ts';
import { type DataFolder, manifestIn } from './data-folder.ts';
import { type Part, partsOf } from './parts.ts';

/** The version that a publish starts from. */
export interface Base {
  readonly manifest: Manifest;
  readonly parts: readonly Part[];
  /** Its files are at another place than the definition now gives. */
  readonly isElsewhere: boolean;
}

export const assetFolderOf = (folder: string, name: string): string =>
  withSlashes(join(folder, PUBLISHED_FOLDER, name));

/** The manifest that a package has now. */
export function localManifest(assetFolder: string): Manifest | undefined {
  const file = join(assetFolder, MANIFEST_FILE);
  const text = existsSync(file) ? readIfPresent(file) : undefined;
  return text === undefined ? undefined : manifestIn(text, file);
}

/** All the manifests in a `published` folder, the default one first. */
export function packageManifests(published: string): Manifest[] {
  return readdirSync(published)
    .sort()
    .flatMap((name) => localManifest(join(published, name)) ?? [])
    .sort((a, b) => Number(b.reader?.isDefault ?? false) - Number(a.reader?.isDefault ?? false));
}

/**
 * The history's current version, so that a fresh checkout goes on from what is at a location. With no history it is the
 * package's manifest. `mayStartAnew` passes over one that is damaged.
 */
export async function baseOf(data: DataFolder, assetFolder: string, mayStartAnew: boolean): Promise<Base | undefined> {
  const current = await data.current();
  if (current)
    return {
      manifest: current,
      parts: await partsOf(current.survey, await data.storageOf(current)),
      isElsewhere: false,
    };
  try {
    const local = localManifest(assetFolder);
    if (!local) return undefined;
    const isElsewhere = (local.store ?? assetFolder) !== data.root;
    const storage = isElsewhere ? await openStorage(filesFolder(local, assetFolder)) : await data.storageOf(local);
    // The old place may be out of reach, and nothing is needed from it.
    const parts = isElsewhere && mayStartAnew ? [] : await partsOf(local.survey, storage);
    return { manifest: unpackaged(local), parts, isElsewhere };
  } catch (error) {
    if (mayStartAnew && error instanceof InputError) return undefined;
    throw error;
  }
}
