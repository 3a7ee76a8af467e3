import { readConfig } from '@cadastre/workspace/config';
import { databaseAddress } from '@cadastre/workspace/database-address';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Registry } from './api.ts';
import { meshKeeper } from './mesh/keeper.ts';
import { SiteFilters } from './query/site-filters.ts';
import { registryOf } from './registry.ts';

/**
 * A workspace's registry: in its PostgreSQL database if it names one, and otherwise in `.cadastre/registry.duckdb`,
 * which one process at a time can have open. Close it when done.
 */
export async function openRegistry(workspace: Workspace): Promise<Registry> {
  const config = readConfig(workspace);
  const address = databaseAddress(workspace);
  const { openStore } = await (address ? import('./store/postgres/open.ts') : import('./store/duckdb/open.ts'));
  const store = await openStore(address ?? workspace.statePath('registry.duckdb'));
  const filters = new SiteFilters(workspace, config.filters);
  return registryOf({ store, filters, realm: config.server?.digest?.realm, syncMesh: meshKeeper(workspace, store) });
}
