import type { Catalog } from '@cadastre/catalog/catalog';
import type { Router } from '@cadastre/catalog/router';
import type { Engine } from '@cadastre/lake/query/engine';
import { type EngineName, localRows } from '@cadastre/lake/query/row-source';
import { readConfig } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';

/** The engine that was asked for, or else the workspace's. */
export function chosenEngine(workspace: Workspace | undefined, asked?: EngineName): EngineName {
  return asked ?? (workspace ? readConfig(workspace).engine : 'duckdb');
}

/** Rows that Trino cannot read go to DuckDB, and `warn` is told why. Throws at once if the cluster cannot be used. */
export async function trinoRouter(catalog: Catalog, engine: Engine, warn: (message: string) => void): Promise<Router> {
  const [{ Cluster }, { clusterRows }] = await Promise.all([import('./cluster.ts'), import('./rows.ts')]);
  const cluster = await Cluster.open(catalog, engine);
  return async (parts) => {
    const source = await clusterRows(cluster, parts);
    if (typeof source !== 'string') return source;
    warn(source);
    return localRows(engine, parts);
  };
}
