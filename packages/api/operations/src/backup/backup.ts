import { dumpCatalog } from '@cadastre/catalog/state/dump';
import { dumpHistory } from '@cadastre/quality/history/dump';
import type { RegistryApi } from '@cadastre/registry/api';
import type { Workspace } from '@cadastre/workspace/workspace';
import { writeArchive } from './archive.ts';

export interface BackupReport {
  readonly file: string;
  readonly createdAt: string;
  /** Of the registry: files, datasets, users, entries of the audit log and the rest. */
  readonly records: number;
}

/** Writes the catalog, the check history and the registry to one file, each as it is at one moment. */
export async function backup(workspace: Workspace, registry: RegistryApi, file: string): Promise<BackupReport> {
  const { createdAt, lines } = await writeArchive(file, {
    catalog: () => dumpCatalog(workspace),
    history: () => dumpHistory(workspace),
    registry: () => registry.transfer.export(),
  });
  // Less the export's header.
  return { file, createdAt, records: lines.registry - 1 };
}
