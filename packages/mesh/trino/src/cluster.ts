import type { Catalog } from '@cadastre/catalog/catalog';
import { wholeAsset } from '@cadastre/catalog/drift/current';
import type { Entry } from '@cadastre/catalog/entry';
import { type Unions, unionNamed } from '@cadastre/catalog/unions';
import { type Column, findColumn } from '@cadastre/contract/columns';
import { groupBy, memoized } from '@cadastre/core/collections';
import { InputError, messageOf, PartialTableError, StorageError } from '@cadastre/core/errors';
import { inlined } from '@cadastre/cost/file-index';
import type { Engine } from '@cadastre/lake/query/engine';
import { identifier } from '@cadastre/lake/query/quote';
import { unionColumns } from '@cadastre/lake/query/union';
import { isPartitionFolder } from '@cadastre/lake/tables/hive/paths';
import { splitPath } from '@cadastre/system/paths';
import { readConfig } from '@cadastre/workspace/config';
import { TrinoClient } from './client.ts';
import { TRINO, widened } from './dialect.ts';
import { StatementError } from './failures.ts';
import { unionObstacle } from './hive-columns.ts';
import { Inexpressible } from './hive-keys.ts';
import { hiveTable, refuseFormat } from './hive-table.ts';
import { Metastore } from './metastore.ts';
import { type Action, FILES_SUFFIX, registerAsset, registerView, viewSelect } from './register.ts';
import { trinoSettings } from './settings.ts';
import { instantColumns, refuseShiftedTimes } from './time-zone.ts';

export interface Placed {
  readonly table: string;
  readonly columns: readonly Column[];
  readonly action: Action;
  /**
   * Its rows without its view, if they have times. Trino reads a view with the catalog's precision, by default
   * milliseconds, and not with the session's.
   */
  readonly exact?: string;
}

/** An asset or a union on the cluster, or why it cannot be there. */
export type Placement = Placed | { readonly reason: string; readonly partial?: PartialTableError };

/** Hive's names have only lower-case letters, digits and `_`. */
export function tableName(name: string): string {
  return name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9_]/g, '_')
    .slice(0, 120);
}

export const hasTimes = ({ columns }: Pick<Entry, 'columns'>): boolean =>
  columns.some(({ type }) => type.includes('TIMESTAMP'));

/** A workspace's assets on Trino. Each is brought in step with storage the first time that it is asked for. */
export class Cluster {
  readonly metastore: Metastore;
  readonly unions: Unions;
  /** The assets and unions that each table's name stands for. More than one is a clash. */
  readonly names: ReadonlyMap<string, readonly [string, ...string[]]>;

  private constructor(
    readonly catalog: Catalog,
    private readonly engine: Engine,
    readonly client: TrinoClient,
    private readonly dryRun: boolean,
  ) {
    this.metastore = new Metastore(client);
    this.unions = readConfig(catalog.workspace).unions;
    this.names = groupBy([...catalog.names, ...Object.keys(this.unions)], tableName);
  }

  static async open(catalog: Catalog, engine: Engine, { dryRun = false } = {}): Promise<Cluster> {
    const cluster = new Cluster(catalog, engine, new TrinoClient(trinoSettings(catalog.workspace)), dryRun);
    await cluster.metastore.load().catch((error) => {
      if (!(error instanceof StatementError)) throw error;
      throw new InputError(`${error.message}. Set trino.catalog in cadastre.yaml to a catalog of the Hive connector.`);
    });
    return cluster;
  }

  /** By the name of an asset or a union. Throws `StorageError` if storage or the cluster cannot be reached. */
  readonly place = memoized(async (name: string): Promise<Placement> => {
    const table = tableName(name);
    try {
      const other = this.names.get(table)?.find((one) => one !== name);
      if (other) throw new Inexpressible(`${other} would be the table ${table} too. Rename one`);
      if (table.endsWith(FILES_SUFFIX))
        throw new Inexpressible(`names that end in ${FILES_SUFFIX} are kept for tables behind views. Rename it`);
      const entry = this.catalog.entries.find((one) => one.name === name);
      return await (entry ? this.placeAsset(entry, table) : this.placeUnion(name, table));
    } catch (error) {
      const isMisread =
        error instanceof StorageError && /^Trino gave HIVE_(BAD_DATA|INVALID_|UNSUPPORTED)/.test(error.message);
      const partial = error instanceof PartialTableError ? error : undefined;
      if (!(partial || error instanceof Inexpressible || error instanceof InputError || isMisread)) throw error;
      if (error instanceof StatementError && /ALREADY_EXISTS/.test(error.errorName))
        throw new StorageError(`Another process is registering ${name} on Trino. Try again.`);
      // A table that no longer gives the asset's rows must not stay to be queried.
      for (const one of this.dryRun ? [] : [table, table + FILES_SUFFIX]) await this.metastore.drop(one);
      const fix = /External location/.test(messageOf(error))
        ? '. If the cluster has the files at another path, set trino.locations'
        : '';
      return { reason: messageOf(error).replace(/\.$/, '') + fix, partial };
    }
  });

  /** A `SELECT` of the rows of some tables, with these columns. */
  select(tables: readonly Placed[], columns: readonly Column[], { inView = false } = {}): string {
    const selects = tables.map((table) => {
      const values = columns.map(({ name, type }) => {
        const own = findColumn(table.columns, name);
        return `${own ? widened(identifier(own.name), own.type, type) : TRINO.cast('NULL', type)} AS ${identifier(name)}`;
      });
      return `SELECT ${values.join(', ') || '1'} FROM ${table.exact && !inView ? `(${table.exact})` : this.metastore.qualified(table.table)}`;
    });
    return selects.join(' UNION ALL ');
  }

  private async placeAsset(entry: Entry, table: string): Promise<Placed> {
    refuseFormat(entry);
    const asset = await wholeAsset(this.catalog, entry, this.engine);
    const { storage, survey } = asset;
    refuseFormat(survey);
    const isLoose = entry.origin.kind === 'lake' && entry.origin.loose;
    const mayHoldRows = (folder: string): boolean =>
      survey.partitionKey.length > 0 && isPartitionFolder(splitPath(folder).name);
    const all = isLoose ? [] : (await storage.list(mayHoldRows)).files.map(({ path }) => path);
    const loaded = await inlined(survey);
    const isShared = (await this.catalog.tableOf(entry)).paths !== undefined;
    const placement = isLoose ? 'loose' : isShared ? 'shared' : 'own';
    const plan = hiveTable(loaded, this.client.settings.locate(storage.location), all, placement);
    const action = await registerAsset(this.client, this.metastore, table, plan, {
      rows: survey.rows,
      rowsNow: async () => (await wholeAsset(this.catalog, entry, this.engine)).survey.rows,
      checkTimes: instantColumns(survey).length
        ? (hive) => refuseShiftedTimes(this.engine, this.client, asset, hive, plan.view?.where ?? 'true')
        : undefined,
      dryRun: this.dryRun,
    });
    const exact = hasTimes(survey) ? viewSelect(this.metastore, table, plan) : undefined;
    return { table, columns: survey.columns, action, exact };
  }

  private async placeUnion(name: string, table: string): Promise<Placed> {
    const members: Placed[] = [];
    for (const entry of unionNamed(this.catalog, this.unions, name) ?? []) {
      const member = await this.place(entry.name);
      if ('reason' in member)
        throw member.partial ?? new Inexpressible(`its member ${entry.name} is not on Trino: ${member.reason}`);
      members.push(member);
    }
    const obstacle = unionObstacle(members);
    if (obstacle) throw new Inexpressible(obstacle);
    const columns = unionColumns(members);
    const action = await registerView(
      this.metastore,
      table,
      this.select(members, columns, { inView: true }),
      columns,
      this.dryRun,
    );
    return {
      table,
      columns,
      action,
      exact: members.some(({ exact }) => exact) ? this.select(members, columns) : undefined,
    };
  }
}
