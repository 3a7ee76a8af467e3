import type { Catalog } from '@cadastre/catalog/catalog';
import { Contracts } from '@cadastre/catalog/contracts/contracts';
import type { Diagnostic } from '@cadastre/catalog/contracts/entity-files';
import { openCatalog } from '@cadastre/catalog/open';
import { metadataFile } from '@cadastre/catalog/state/metadata-file';
import { shownAddress } from '@cadastre/database/database';
import { type Engine, withEngine } from '@cadastre/lake/query/engine';
import { withLock } from '@cadastre/system/lock';
import type { Workspace } from '@cadastre/workspace/workspace';
import { writeMetadataFile } from './metadata/duckdb.ts';
import { metadataTables } from './metadata/tables.ts';
import { danglingIn } from './validate.ts';

export interface MetadataReport {
  readonly file: string;
  /** The PostgreSQL database that was written too, without its password. */
  readonly database: string | null;
  readonly entities: number;
  /** The rows of each table. */
  readonly tables: Readonly<Record<string, number>>;
  /** Names in contracts that point at nothing. */
  readonly dangling: readonly Diagnostic[];
}

export interface MetadataOptions {
  /** The address of a PostgreSQL database to write too. */
  readonly postgres?: string;
  /** One that is running already, since starting another takes as long as the writing. */
  readonly engine?: Engine;
}

/** Throws for what `buildMetadata` would refuse, so that a build can stop before it changes the catalog. */
export async function refuseBadInput(catalog: Catalog, { postgres }: MetadataOptions): Promise<void> {
  if (postgres !== undefined) shownAddress(postgres);
  await Contracts.require(catalog, []);
}

/**
 * Fills the `_metadata` schema in the workspace's DuckDB file, and in a PostgreSQL database if one is given. Writers
 * take turns, and each reads the workspace only in its turn, so an older state never replaces a newer one.
 */
export async function buildMetadata(workspace: Workspace, options: MetadataOptions = {}): Promise<MetadataReport> {
  const { postgres, engine } = options;
  const database = postgres === undefined ? null : shownAddress(postgres);
  // Not the catalog's lock, which opening a shared catalog takes.
  return withLock(workspace.statePath('metadata'), async () => {
    const contracts = await Contracts.require(await openCatalog(workspace));
    const tables = await metadataTables(contracts);
    const write = (on: Engine): Promise<void> => writeMetadataFile(workspace, on, tables);
    await (engine ? write(engine) : withEngine(write));
    if (postgres !== undefined) {
      const { writeMetadataTo } = await import('./metadata/postgres.ts');
      // Another machine may have changed a shared catalog, and written there, while this one waited.
      await writeMetadataTo(postgres, async () => {
        const catalog = await openCatalog(workspace);
        return catalog === contracts.catalog ? tables : metadataTables(await Contracts.require(catalog));
      });
    }
    return {
      file: metadataFile(workspace),
      database,
      entities: contracts.entities.length,
      tables: Object.fromEntries(tables.map(({ name, rows }) => [name, rows.length])),
      dangling: danglingIn(contracts).problems,
    };
  });
}
