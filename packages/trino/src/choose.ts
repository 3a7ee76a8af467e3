import type { Catalog } from '@cadastre/catalog/catalog';
import type { Entry } from '@cadastre/catalog/entry';
import { mentions } from '@cadastre/catalog/shared/address';
import type { Workspace } from '@cadastre/catalog/workspace';
import type { Engine } from '@cadastre/lake/engine';
import { type EngineName, localRows, type RowSource } from '@cadastre/lake/row-source';
import type { Surveyed } from '@cadastre/lake/survey-path';

/** A table's files, with its entry if it is an asset. */
export type Part = Surveyed & { readonly entry?: Entry };

/** Puts rows on the chosen engine. */
export type Router = (parts: readonly Part[]) => Promise<RowSource>;

/** The engine that was asked for, or else the workspace's. The settings are parsed only if they have the word. */
export async function chosenEngine(workspace: Workspace | undefined, asked?: EngineName): Promise<EngineName> {
  if (asked || !workspace || !mentions(workspace, 'trino')) return asked ?? 'duckdb';
  return (await import('@cadastre/catalog/config')).readConfig(workspace).engine;
}

export function localRouter(engine: Engine): Router {
  return async (parts) => localRows(engine, parts);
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
