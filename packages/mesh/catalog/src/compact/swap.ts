import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import { canReuse } from '@cadastre/contract/survey';
import { StorageError } from '@cadastre/core/errors';
import { JOURNAL, type Journal, journalIn, replacedAmong } from '@cadastre/lake/tables/hive/compaction';
import type { Storage, StoredFile } from '@cadastre/storage/storage';
import { joinPath, shortPath, splitPath } from '@cadastre/system/paths';
import type { Workspace } from '@cadastre/workspace/workspace';
import pMap from 'p-map';
import type { Merge } from './plan.ts';

/** Another workspace's journal that has no merged file after this long is taken as abandoned. */
const ABANDONED_MS = 3_600_000;

const writerOf = ({ root }: Workspace): string => createHash('sha256').update(`${hostname()} ${root}`).digest('hex');

const shown = (storage: Storage, path: string): string => shortPath(joinPath(storage.location, path));

const beingCompacted = (storage: Storage, folder: string): StorageError =>
  new StorageError(
    `Another workspace is compacting ${shown(storage, folder)}. Try again when it is done, or in an hour.`,
  );

async function statsOf(storage: Storage, paths: readonly string[]): Promise<(StoredFile | undefined)[]> {
  return pMap(paths, (path) => storage.stat(path), { concurrency: storage.concurrency });
}

/** Removes the files that a merged one has replaced, and then its journal. */
async function finish(storage: Storage, folder: string, journal: Journal): Promise<void> {
  const found = await statsOf(
    storage,
    journal.replaces.map(({ path }) => joinPath(folder, path)),
  );
  const replaced = replacedAmong(
    journal,
    found.filter((file) => file !== undefined),
  );
  const unchanged = replaced.filter(({ outcome }) => outcome === 'skipped');
  await pMap(unchanged, ({ path }) => storage.remove(path), { concurrency: storage.concurrency });
  const changed = replaced.find(({ outcome }) => outcome === 'failed');
  if (changed) throw new StorageError(`${shown(storage, changed.path)}: ${changed.reason}.`);
  await storage.remove(joinPath(folder, JOURNAL));
}

/** Finishes or undoes what a run that was killed left below a table. The caller holds the workspace's lock on compaction. */
export async function recover(workspace: Workspace, storage: Storage): Promise<void> {
  for (const { path } of (await storage.list()).files) {
    const { folder, name } = splitPath(path);
    const journal = name === JOURNAL ? await journalIn(storage, folder) : undefined;
    if (!journal) continue;
    if (await storage.stat(joinPath(folder, journal.merged))) await finish(storage, folder, journal);
    else if (journal.by === writerOf(workspace) || Date.now() - Date.parse(journal.at) > ABANDONED_MS)
      await storage.remove(path);
    else throw beingCompacted(storage, folder);
  }
}

/** Puts a merged file in the place of its sources. The table has each row once at every step. */
export async function swap(
  workspace: Workspace,
  storage: Storage,
  { files, path }: Merge,
  draft: string,
): Promise<void> {
  const { folder, name } = splitPath(path);
  const replaces = files.map((file) => ({ path: splitPath(file.path).name, bytes: file.bytes, stamp: file.stamp }));
  const journal: Journal = { by: writerOf(workspace), at: new Date().toISOString(), merged: name, replaces };
  // Only one writer can create the journal, so no two merge the same files.
  if (!(await storage.replaceText(joinPath(folder, JOURNAL), JSON.stringify(journal), undefined)))
    throw beingCompacted(storage, folder);
  const now = await statsOf(
    storage,
    files.map((file) => file.path),
  );
  const changed = files.find((file, i) => !canReuse(file, now[i] ?? { bytes: -1 }));
  if (changed) {
    await storage.remove(joinPath(folder, JOURNAL));
    throw new StorageError(`${shown(storage, changed.path)} changed meanwhile, so it stays as it is. Try again.`);
  }
  await storage.write(path, draft);
  await finish(storage, folder, journal);
}
