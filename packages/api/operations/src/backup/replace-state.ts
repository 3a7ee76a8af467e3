import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { hasLineage, readLineageDump } from '@cadastre/catalog/lineage/events/dump';
import { openCatalog } from '@cadastre/catalog/open';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { loadCatalog } from '@cadastre/catalog/state/dump';
import { markRestore, unfinishedRestore } from '@cadastre/catalog/state/restore-marks';
import { howToFinish } from '@cadastre/catalog/state/unfinished-restore';
import { CadastreError, InputError, StorageError } from '@cadastre/core/errors';
import { count, grouped } from '@cadastre/core/text';
import { loadHistory } from '@cadastre/quality/history/dump';
import { readHistory } from '@cadastre/quality/history/open';
import { lastRun } from '@cadastre/quality/history/tables';
import type { Registry, Replaced } from '@cadastre/registry/api';
import { Batches, firstWarnings } from '@cadastre/registry/transfer/import';
import { stampOf } from '@cadastre/system/files';
import { withLock } from '@cadastre/system/lock';
import { readConfig, setLake } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';
import { readSection, type Section } from './archive.ts';
import { toFile, writeBackup } from './backup.ts';

/** A backup that has been verified. */
export interface Restoring {
  readonly file: string;
  /** The file's, from before it was verified. */
  readonly stamp: string;
  /** As the user named it. */
  readonly backup: string;
  readonly replace: boolean;
}

export interface Listeners {
  readonly signal?: AbortSignal;
  readonly onProgress?: (records: number) => void;
}

/** What the workspace was found to hold once the backup was in. */
export interface Restored {
  readonly records: number;
  readonly assets: number;
  readonly checkRuns: number;
  /** The backup of what was replaced. */
  readonly replaced: string | null;
  readonly warnings: readonly string[];
}

const notEmpty = (): InputError =>
  new InputError('This workspace is not empty. Give --replace to put the backup in place of what it has.');

async function hasState(workspace: Workspace): Promise<boolean> {
  const { entries } = await openCatalog(workspace);
  return entries.length > 0 || (await hasLineage(workspace)) || Boolean(await readHistory(workspace, lastRun));
}

async function* each(file: string, section: Section): AsyncGenerator<string> {
  for await (const lines of readSection(file, section)) yield* lines;
}

/** The next build would otherwise forget the assets of a lake that `cadastre.yaml` does not list. */
async function listLakes(workspace: Workspace): Promise<void> {
  const { lakes } = await openCatalog(workspace);
  await withLock(workspace.statePath(), () => {
    const listed = new Set(readConfig(workspace).lakes.map(({ path }) => path));
    for (const lake of lakes) if (!listed.has(lake.path)) setLake(workspace, lake.path, lake);
  });
}

/** Saves what the workspace has, and gives the file's path in the workspace, or null if it has nothing. */
async function saveEarlier(workspace: Workspace, registry: Replaced, mayReplace: boolean): Promise<string | null> {
  if (registry.isEmpty && !(await hasState(workspace))) return null;
  if (!mayReplace) throw notEmpty();
  mkdirSync(workspace.statePath(), { recursive: true });
  const file = workspace.statePath(`before-restore-${new Date().toISOString().replace(/[-:.]/g, '')}.jsonl.gz`);
  const policy = await PrivacyPolicy.now(await openCatalog(workspace), 'member');
  await writeBackup(workspace, { export: () => registry.export(policy) }, toFile(file));
  return workspace.relative(file);
}

/** Commits the history, the catalog and the lineage, and leaves the workspace marked. All are read whole before any commits. */
async function switchOthers(
  workspace: Workspace,
  { file, stamp, backup, replace }: Restoring,
  registry: Replaced,
  signal?: AbortSignal,
): Promise<Pick<Restored, 'assets' | 'checkRuns' | 'replaced'>> {
  const earlier = await unfinishedRestore(workspace);
  // What an unfinished restore left is a mix, and is not worth saving.
  const replaced =
    earlier?.replaced === undefined ? await saveEarlier(workspace, registry, replace || !!earlier) : earlier.replaced;
  const switchLineage = await readLineageDump(each(file, 'lineage'));
  const checkRuns = await loadHistory(workspace, each(file, 'history'), async () => {
    signal?.throwIfAborted();
    if (stampOf(file) !== stamp) throw new InputError(`${backup} changed while it was read. Restore it again.`);
    await markRestore(workspace, { backup, replaced });
    await loadCatalog(workspace, each(file, 'catalog')).catch(async (error) => {
      // The backup's catalog was refused, so nothing has switched.
      if (error instanceof InputError) await markRestore(workspace, earlier);
      throw error;
    });
    await switchLineage(workspace);
  });
  await listLakes(workspace);
  const assets = (await openCatalog(workspace)).entries.length;
  return { assets, checkRuns, replaced: replaced && workspace.absolute(replaced) };
}

/** Adds to a failure's message what state the workspace is in. */
async function withState(workspace: Workspace, error: unknown, isRestored: boolean): Promise<unknown> {
  if (!(error instanceof CadastreError)) return error;
  const unfinished = await unfinishedRestore(workspace).catch(() => null);
  if (unfinished) error.message += `\nThe restore is unfinished. To finish it, ${howToFinish(unfinished)}`;
  else if (isRestored) error.message += '\nThe backup is restored, but queries are slow until it is restored again.';
  else if (unfinished === undefined && error instanceof StorageError) error.message += '\nNothing was restored.';
  return error;
}

/**
 * Puts a backup in place of the registry, the check history, the catalog and the lineage. The registry is loaded first, in a
 * transaction that commits last, so the workspace is closed only while they switch. `workspace` comes from
 * `forRestoring`.
 */
export async function replaceState(
  workspace: Workspace,
  registry: Registry,
  restoring: Restoring,
  { signal, onProgress }: Listeners = {},
): Promise<Restored> {
  const { file, backup } = restoring;
  const read = { records: 0, audit: 0 };
  async function* pieces(): AsyncGenerator<{ lines: string[] }> {
    for await (const lines of readSection(file, 'registry')) {
      signal?.throwIfAborted();
      for (const line of lines) {
        if (line.startsWith('{"type":"audit"')) read.audit++;
        else if (!line.startsWith('{"type":"cadastre-registry"')) read.records++;
      }
      yield { lines };
    }
  }
  const batches = new Batches({ name: backup, asIs: true, pieces }, { onProgress });
  let restored: Restored | undefined;
  let isCommitted = false;
  try {
    await registry.replace(batches, {
      name: randomUUID(),
      signal,
      async beforeLoad(isEmpty) {
        if (restoring.replace || (await unfinishedRestore(workspace))) return;
        if (!isEmpty || (await hasState(workspace))) throw notEmpty();
      },
      async beforeCommit(old, { records, warnings }) {
        if (records < read.records) {
          throw new InputError(
            `${backup} has ${count(read.records, 'record')}, and only ${grouped(records)} of them can be stored. Use another backup.`,
          );
        }
        const others = await switchOthers(workspace, restoring, old, signal);
        restored = { records: records + read.audit, ...others, warnings: firstWarnings(warnings) };
      },
      async afterCommit() {
        await markRestore(workspace, undefined);
        isCommitted = true;
      },
    });
    return restored as Restored;
  } catch (error) {
    throw await withState(workspace, batches.located(error, 'Use another backup.'), isCommitted);
  }
}
