import { makeMissingSurveys } from '@cadastre/catalog/scan/missing-surveys';
import { forRestoring } from '@cadastre/catalog/state/unfinished-restore';
import type { Connection } from '@cadastre/client/connection';
import { localServer } from '@cadastre/client/local-server';
import { StorageError } from '@cadastre/core/errors';
import { few } from '@cadastre/core/text';
import type { Registry } from '@cadastre/registry/api';
import { registryFile } from '@cadastre/registry/file';
import { stampOf } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import { reportProgress } from '@cadastre/system/progress';
import { databaseAddress } from '@cadastre/workspace/database-address';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Context } from '../context.ts';
import { ownRegistry } from '../registry/access.ts';
import { verifyArchive } from './archive.ts';
import type { BackupReport } from './backup.ts';
import { despiteDamage } from './damage.ts';
import { type Restored, type Restoring, replaceState } from './replace-state.ts';

export interface RestoreOptions {
  /** Restores over what is there, after making a backup of it. */
  readonly replace?: boolean;
  /** What the result and later messages call the backup, if not by its path. */
  readonly name?: string;
}

export interface RestoreReport extends BackupReport, Restored {}

/** What a restore tells as it goes, and last what it restored. */
export interface RestoreEvent {
  readonly records?: number;
  readonly warning?: string;
  readonly restored?: Restored;
}

/** The registry, in the process that has its store open. */
export interface RegistryHolder {
  open(): Promise<Registry>;
  /** Left out by a server, which cannot do without it. */
  close?(): Promise<void>;
}

/** Restores a verified backup in this process. */
export function restoreHere(
  shared: Workspace,
  holder: RegistryHolder,
  restoring: Restoring,
  tell: (event: RestoreEvent) => void,
  signal?: AbortSignal,
): Promise<Restored> {
  const workspace = forRestoring(shared);
  async function release(path: string): Promise<void> {
    if (!path.startsWith(registryFile(workspace))) return;
    if (!holder.close) throw new StorageError(`${shortPath(path)} is damaged. Stop the server, and restore again.`);
    await holder.close();
  }
  const repair = { ...restoring, warn: (warning: string) => tell({ warning }), release };
  const listeners = { signal, onProgress: (records: number) => tell({ records }) };
  return despiteDamage(workspace, repair, async () =>
    replaceState(workspace, await holder.open(), restoring, listeners),
  );
}

async function restoreOnServer(
  server: Connection,
  restoring: Restoring,
  tell: (event: RestoreEvent) => void,
): Promise<Restored> {
  let event: RestoreEvent = {};
  try {
    for await (const lines of server.lines('POST', 'restore', { body: restoring })) {
      for (const line of lines) {
        event = JSON.parse(line);
        tell(event);
      }
    }
    return event.restored as Restored;
  } finally {
    server.close();
  }
}

function holderIn(context: Context): RegistryHolder {
  const close = (): Promise<void> => context.close('registry');
  async function open(): Promise<Registry> {
    const registry = await ownRegistry(context);
    if ('replace' in registry) return registry as Registry;
    await close();
    throw new StorageError('A server has just started or stopped in this workspace. Run the restore again.');
  }
  return { open, close };
}

/** Puts a backup in place of the registry, the check history, the catalog and the lineage. The audit log only gains entries. */
export async function restore(
  context: Context,
  given: string,
  { replace = false, name = given }: RestoreOptions = {},
): Promise<RestoreReport> {
  const file = context.path(given);
  const restoring = { file, stamp: stampOf(file), backup: name, replace };
  // First, so that a bad file starts no workspace.
  const { createdAt } = await verifyArchive(file);
  const workspace = context.workspaceOrNew();
  function tell({ records, warning }: RestoreEvent): void {
    if (records) reportProgress('records', records);
    if (warning) context.warn(warning);
  }
  const server = databaseAddress(workspace) ? undefined : await localServer(workspace);
  const restored = await (server
    ? restoreOnServer(server, restoring, tell)
    : restoreHere(workspace, holderIn(context), restoring, tell));
  restored.warnings.forEach(context.warn);
  const unread = await makeMissingSurveys(workspace);
  if (unread.length > 0) {
    context.warn(
      `A backup does not list files that may show personal data, and those of ${few(unread, 10)} cannot be read here. Run "cadastre refresh" once they can.`,
    );
  }
  return { file: name, createdAt, ...restored };
}
