import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { History, KeptVersion } from '@cadastre/contract/history';
import type { Manifest } from '@cadastre/contract/manifest';
import { DATA_FOLDER, RELEASED_FOLDER } from '@cadastre/contract/package-layout';
import { sum } from '@cadastre/core/collections';
import { DiskStorage } from '@cadastre/storage/disk/disk';
import { isLocal, openStorage } from '@cadastre/storage/schemes';
import type { StoredFile } from '@cadastre/storage/storage';
import { withLock } from '@cadastre/system/lock';
import { joinPath } from '@cadastre/system/paths';
import { progressCounter } from '@cadastre/system/progress';
import { removeAbandoned } from '@cadastre/system/scratch';
import pMap from 'p-map';
import { OLD_VERSION_FOLDER, recordHistory } from '../package-files.ts';
import { localManifest } from './base.ts';
import { DataFolder, manifestPath, OWN_NAME } from './data-folder.ts';
import type { Owned } from './owned.ts';

export const DEFAULT_KEEP = 7;

export interface Collected {
  readonly asset: string;
  readonly location: string;
  /** The numbers of the versions that stay, and of those that go. */
  readonly kept: readonly number[];
  readonly dropped: readonly number[];
  /** The files that nothing needs, below the location. */
  readonly files: readonly string[];
  readonly bytes: number;
}

/** The current version, the newest others up to `keep` in all, and any whose files a released package reads from there. */
function keptOf(
  { versions, current }: History,
  keep: number,
  isReleased: (version: KeptVersion) => boolean,
): KeptVersion[] {
  const newest = versions
    .filter(({ number }) => number !== current)
    .reverse()
    .slice(0, keep - 1);
  return versions.filter((one) => one.number === current || newest.includes(one) || isReleased(one));
}

/** At a location these stay, since nothing recorded which of them were released. */
async function oldFiles({ manifest, assetFolder }: Owned): Promise<StoredFile[]> {
  const names = manifest.store ? [] : readdirSync(assetFolder).filter((name) => OLD_VERSION_FOLDER.test(name));
  const listings = await Promise.all(names.map((name) => new DiskStorage(join(assetFolder, name)).list()));
  return listings.flatMap(({ files }, i) => files.map((file) => ({ ...file, path: `${names[i]}/${file.path}` })));
}

/** Brings the package's copy of the history up to date. */
export function renewCopy({ folder, assetFolder, root }: Owned): Promise<void> {
  return withLock(folder, async () => {
    const [manifest, { history }] = [localManifest(assetFolder), await DataFolder.open(root)];
    if (manifest && history) recordHistory(assetFolder, manifest, history);
  });
}

/**
 * Finds the files that no kept version needs and, with `apply`, removes them. They are listed, then the history goes to
 * a new epoch, and only then do they go. A publish that stored some of them loses to that step, and stores them again
 * under the new epoch's names.
 */
export async function collectGarbage(product: Owned, keep: number, apply: boolean): Promise<Collected> {
  const {
    root,
    folder,
    assetFolder,
    manifest: { name, store },
  } = product;
  const data = await DataFolder.open(root);
  const before = data.requireHistory(name);
  const stored = (await data.storage.list()).files
    .filter(({ path }) => OWN_NAME.test(path))
    .map((file) => ({ ...file, path: joinPath(DATA_FOLDER, file.path) }));
  // A tarball without a location has its own files.
  const named = [localManifest(assetFolder), store && localManifest(join(folder, RELEASED_FOLDER, name))].filter(
    (one): one is Manifest => Boolean(one),
  );
  const kept = keptOf(before, keep, ({ releases }) => store !== undefined && releases.length > 0);
  const needed = new Set(kept.map((version) => joinPath(DATA_FOLDER, manifestPath(version))));
  const need = ({ location, survey }: Manifest): void => {
    for (const { path } of survey.files) needed.add(joinPath(location, path));
  };
  named.forEach(need);
  try {
    await pMap(kept, async (version) => need(await data.manifestOf(version)), { concurrency: 4 });
  } catch (error) {
    if (await data.isOvertaken()) return collectGarbage(product, keep, apply);
    throw error;
  }
  const garbage = [...stored, ...(await oldFiles(product))].filter(({ path }) => !needed.has(path));
  const dropped = before.versions.filter((version) => !kept.includes(version));

  if (apply && garbage.length + dropped.length > 0) {
    const history = { ...before, epoch: data.epoch + 1, versions: kept };
    if (!(await data.commit(history))) return collectGarbage(product, keep, apply);
    const storage = await openStorage(root);
    const removed = progressCounter('files removed', garbage.length);
    await pMap(garbage, ({ path }) => storage.remove(path).then(() => removed()), { concurrency: storage.concurrency });
    if (isLocal(root)) removeAbandoned(data.storage.location);
    await renewCopy(product);
  }
  const numbers = (versions: readonly KeptVersion[]): number[] => versions.map(({ number }) => number);
  const files = garbage.map(({ path }) => path).sort();
  return {
    asset: name,
    location: root,
    kept: numbers(kept),
    dropped: numbers(dropped),
    files,
    bytes: sum(garbage, ({ bytes }) => bytes),
  };
}
