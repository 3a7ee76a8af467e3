import { mkdirSync } from 'node:fs';
import { openCatalog } from '@cadastre/catalog/open';
import { loadCatalog } from '@cadastre/catalog/state/dump';
import { CadastreError, InputError, StorageError } from '@cadastre/core/errors';
import { loadHistory } from '@cadastre/quality/history/dump';
import { pastRuns } from '@cadastre/quality/history/read';
import type { RegistryApi } from '@cadastre/registry/api';
import { importSource } from '@cadastre/registry/transfer/import';
import { withLock } from '@cadastre/system/lock';
import { shortPath } from '@cadastre/system/paths';
import { readConfig, setLake } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Context } from '../context.ts';
import { ownRegistry } from '../registry/access.ts';
import { readSection, type Section, verifyArchive } from './archive.ts';
import { type BackupReport, writeBackup } from './backup.ts';

export interface RestoreOptions {
  /** Restores over what is there, after making a backup of it. */
  readonly replace?: boolean;
}

export interface RestoreReport extends BackupReport {
  readonly assets: number;
  readonly checkRuns: number;
  /** The backup of what was replaced. */
  readonly replaced: string | null;
  readonly warnings: readonly string[];
}

async function isEmpty(workspace: Workspace, { users, roles, namespaces, categories }: RegistryApi): Promise<boolean> {
  for (const records of [users, roles, namespaces, categories])
    if ((await records.list({ limit: 1 })).items.length) return false;
  return (await openCatalog(workspace)).entries.length === 0 && (await pastRuns(workspace)).length === 0;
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

/** Puts a backup in place of the registry, the check history and the catalog. The audit log only gains entries. */
export async function restore(
  context: Context,
  given: string,
  { replace }: RestoreOptions = {},
): Promise<RestoreReport> {
  const file = context.path(given);
  // First, so that a bad file starts no workspace.
  const { createdAt, lines } = await verifyArchive(file);
  const workspace = context.workspaceOrNew();
  const registry = await ownRegistry(context);
  let replaced: string | null = null;
  if (!(await isEmpty(workspace, registry))) {
    if (!replace)
      throw new InputError('This workspace is not empty. Give --replace to put the backup in place of what it has.');
    mkdirSync(workspace.statePath(), { recursive: true });
    replaced = workspace.statePath(`before-restore-${new Date().toISOString().replace(/[-:.]/g, '')}.jsonl.gz`);
    await writeBackup(workspace, registry, replaced);
  }
  async function* pieces(): AsyncGenerator<{ lines: string[] }> {
    for await (const batch of readSection(file, 'registry')) yield { lines: batch };
  }
  try {
    const { warnings } = await importSource(registry, { name: shortPath(file), asIs: true, replaces: true, pieces });
    const checkRuns = await loadHistory(workspace, each(file, 'history'));
    // Last, so that a running server sees the catalog change and mirrors it in the new registry.
    const assets = await loadCatalog(workspace, each(file, 'catalog'));
    await listLakes(workspace);
    warnings.forEach(context.warn);
    return { file: given, createdAt, records: lines.registry - 1, assets, checkRuns, replaced, warnings };
  } catch (error) {
    if (!(error instanceof CadastreError)) throw error;
    const before = replaced ? ` What was there before is in ${shortPath(replaced)}.` : '';
    throw new StorageError(`${error.message}\nThe restore is unfinished. Run it again with --replace.${before}`);
  }
}
