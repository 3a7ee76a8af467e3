import { dumpLineage } from '@cadastre/catalog/lineage/events/dump';
import { dumpCatalog } from '@cadastre/catalog/state/dump';
import { restoreStamp } from '@cadastre/catalog/state/restore-marks';
import { InputError, StorageError } from '@cadastre/core/errors';
import { dumpHistory } from '@cadastre/quality/history/dump';
import type { Transfer } from '@cadastre/registry/api';
import { savePieces, wouldReplace } from '@cadastre/system/output-file';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Context } from '../context.ts';
import { PRIVATE_MODE, warnIfPublic } from '../private-file.ts';
import { ownRegistry } from '../registry/access.ts';
import { writeArchive } from './archive.ts';

export interface BackupReport {
  readonly file: string;
  readonly createdAt: string;
  /** Of the registry: files, datasets, users, entries of the audit log and the rest. */
  readonly records: number;
}

export interface BackedUp extends BackupReport {
  readonly bytes: number;
}

export type BackupReader = (pieces: AsyncIterable<Uint8Array>) => Promise<unknown>;

/** A plain file appears only when it is whole and on disk. */
export const toFile =
  (file: string): BackupReader =>
  (pieces) =>
    savePieces(file, pieces, { mode: PRIVATE_MODE, durable: true });

/** Writes the catalog, the check history and the registry, each as it is at one moment, and each job's lineage. */
export async function writeBackup(
  workspace: Workspace,
  registry: Pick<Transfer, 'export'>,
  read: BackupReader,
): Promise<Omit<BackedUp, 'file'>> {
  const stamp = await restoreStamp(workspace);
  async function* records(): AsyncGenerator<readonly string[]> {
    yield* registry.export();
    // Its parts could be from either side of the restore.
    if ((await restoreStamp(workspace)) !== stamp)
      throw new StorageError('The workspace was restored while it was backed up. Run the backup again.');
  }
  const { createdAt, lines, bytes } = await writeArchive(
    {
      catalog: () => dumpCatalog(workspace),
      lineage: () => dumpLineage(workspace),
      history: () => dumpHistory(workspace),
      registry: records,
    },
    read,
  );
  // Less the export's header.
  return { createdAt, records: lines.registry - 1, bytes };
}

export async function streamBackup(context: Context, read: BackupReader): Promise<Omit<BackedUp, 'file'>> {
  const workspace = context.workspace();
  // Before the first byte, so that a refusal leaves the output empty.
  await context.catalog();
  return writeBackup(workspace, (await ownRegistry(context)).transfer, read);
}

export interface BackupOptions {
  /** Write over the file if it exists. */
  readonly force?: boolean;
}

export async function backup(context: Context, given?: string, { force }: BackupOptions = {}): Promise<BackedUp> {
  const file = given ?? `cadastre-${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}.jsonl.gz`;
  const path = context.path(file);
  if (!force && wouldReplace(path)) throw new InputError(`${file} exists. Give another name, or --force.`);
  const report = await streamBackup(context, toFile(path));
  warnIfPublic(context, path);
  return { file, ...report };
}
