import { setTimeout as sleep } from 'node:timers/promises';
import type { Registry, RegistryApi } from '@cadastre/registry/api';
import type { Workspace } from '@cadastre/workspace/workspace';
import { note } from './io.ts';
import { type ServerOption, withConnection } from './server-access.ts';

export { type ServerOption, withServerOption } from './server-access.ts';

const MOST_WAIT_MS = 30_000;

/** The workspace that the current folder is in, or else a new one here. */
export async function workspaceOrNew(): Promise<Workspace> {
  const [{ Workspace }, { replaceFile }] = await Promise.all([
    import('@cadastre/workspace/workspace'),
    import('@cadastre/system/files'),
  ]);
  const found = Workspace.find();
  if (found) return found;
  const workspace = new Workspace(process.cwd());
  replaceFile(workspace.configFile, '');
  note(`Started a workspace: ${workspace.configFile}`);
  return workspace;
}

/** Opens the store, waiting while another command has it. `instead` is tried first each time. */
export async function openWhenFree<T = never>(
  workspace: Workspace,
  instead: () => Promise<T | undefined>,
): Promise<Registry | T> {
  for (let began = Date.now(), hasSaid = false; ; await sleep(50 + Math.random() * 150)) {
    const other = await instead();
    if (other) return other;
    try {
      return await (await import('@cadastre/registry/open')).openRegistry(workspace);
    } catch (error) {
      const { DatabaseBusyError } = await import('@cadastre/database/duckdb');
      if (!(error instanceof DatabaseBusyError) || Date.now() - began > MOST_WAIT_MS) throw error;
      if (hasSaid || Date.now() - began < 2000) continue;
      hasSaid = true;
      note('Waiting for another process that has the registry open.');
    }
  }
}

async function throughLocalServer(workspace: Workspace): Promise<RegistryApi | undefined> {
  if (process.env.CADASTRE_DATABASE_URL) return undefined;
  const connection = await (await import('@cadastre/client/local-server')).localServer(workspace);
  return connection && (await import('@cadastre/client/remote-registry')).registryOver(connection);
}

/** Runs an action on the registry of `--server`, or else of the workspace, through its server if that holds it. */
export async function withRegistry<T>(
  options: ServerOption,
  action: (registry: RegistryApi, workspace: Workspace | undefined) => Promise<T>,
  { create = false }: { create?: boolean } = {},
): Promise<T> {
  if (options.server) {
    const { registryOver } = await import('@cadastre/client/remote-registry');
    return withConnection(options.server, (connection) => action(registryOver(connection), undefined));
  }
  const workspace = create
    ? await workspaceOrNew()
    : (await import('@cadastre/workspace/workspace')).Workspace.require();
  const registry = await openWhenFree(workspace, () => throughLocalServer(workspace));
  try {
    return await action(registry, workspace);
  } finally {
    await registry.close();
  }
}
