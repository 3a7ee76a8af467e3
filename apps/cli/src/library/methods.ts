import type { MeshAdvice } from '@cadastre/advisor/advise-all';
import type { Measurement } from '@cadastre/advisor/measure';
import type { DriftReport } from '@cadastre/catalog/drift/drift';
import type { SearchHit } from '@cadastre/catalog/find/search';
import type { ForgetReport } from '@cadastre/catalog/scan/forget';
import type { BackedUp, BackupOptions, BackupReader } from '@cadastre/operations/backup/backup';
import type { RestoreOptions, RestoreReport } from '@cadastre/operations/backup/restore';
import type { BuildOptions, Built } from '@cadastre/operations/catalog/build';
import type { SyncOptions } from '@cadastre/operations/catalog/derived';
import type { FindOptions, Found } from '@cadastre/operations/catalog/find';
import type { LineageTrace, TraceOptions } from '@cadastre/operations/catalog/lineage';
import type { ListedAsset } from '@cadastre/operations/catalog/list';
import type { Refreshed, WatchOptions } from '@cadastre/operations/catalog/refresh';
import type { ForgetOptions, Scanned, ScanOptions } from '@cadastre/operations/catalog/scan';
import type { ShownAsset, ShowOptions } from '@cadastre/operations/catalog/show';
import type {
  AdviseAllOptions,
  Advised,
  AdviseOptions,
  Calibrated,
  CalibrateOptions,
} from '@cadastre/operations/layout/advise';
import type { Compacted, CompactOptions } from '@cadastre/operations/layout/compact';
import type { MeasureOptions } from '@cadastre/operations/layout/measure';
import type { Repartitioned, RepartitionOptions } from '@cadastre/operations/layout/repartition';
import type { Initialized, InitOptions } from '@cadastre/operations/product/init';
import type { LocateOptions, LocateReport } from '@cadastre/operations/product/locate';
import type { MeshPublication, Publication, PublishOptions } from '@cadastre/operations/product/publish';
import type {
  GcOptions,
  GcReport,
  RollbackOptions,
  RolledBack,
  Withdrawn,
  WithdrawOptions,
} from '@cadastre/operations/product/versions';
import type { AcceptOptions, CheckOptions } from '@cadastre/operations/quality/check';
import type { ExportedContract, ExportOptions } from '@cadastre/operations/quality/contracts';
import type { RecordedChecks, RecordedOptions } from '@cadastre/operations/quality/recorded-checks';
import type { DatasetOperations, FileOperations } from '@cadastre/operations/registry/files';
import type { QueryOperations } from '@cadastre/operations/registry/queries';
import type { RecordOperations } from '@cadastre/operations/registry/records';
import type { Exported, ImportOptions } from '@cadastre/operations/registry/transfer';
import type { Diff, DiffOptions } from '@cadastre/operations/release/diff';
import type { Release, ReleaseCheck, ReleaseCheckOptions, ReleaseOptions } from '@cadastre/operations/release/release';
import type { VerifyReport } from '@cadastre/operations/release/verify';
import type { LoginOptions, LogoutOptions, SignedIn, SignedOut } from '@cadastre/operations/remote/sign-in';
import type { SiteOptions } from '@cadastre/operations/site';
import type { SqlOptions, SqlPlan } from '@cadastre/operations/sql';
import type { CheckReport } from '@cadastre/quality/check';
import type { Draft, DraftOptions } from '@cadastre/quality/draft';
import type { AcceptedDrop } from '@cadastre/quality/history';
import type * as standards from '@cadastre/quality/standards';
import type { Validation } from '@cadastre/quality/validate';
import type { ImportReport } from '@cadastre/registry/transfer/import';
import type { QueryResult } from '@cadastre/sql/plain-values';
import type { QueryOptions } from '@cadastre/sql/session';
import type { SyncReport } from '@cadastre/trino/sync';
import type { SiteReport } from '@cadastre/views/site';
import type { McpOptions } from './mcp.ts';
import type { ServeOptions, Serving } from './serve.ts';

/**
 * A method for every command, with the command's name in camel case and its flags as options. Findings, such as a
 * failed check, are in the result. Bad input throws an `InputError`, and storage out of reach a `StorageError`.
 */
export interface Cadastre extends RecordOperations, QueryOperations {
  /**
   * Catalogues the tables in a folder, a file or a bucket, and starts a workspace if there is none.
   *
   * @example
   * const { assets } = await cadastre.scan('../lake', { owner: 'platform', exclude: ['tmp_*'] });
   * console.log(assets.map(({ name }) => name)); // [ 'orders' ]
   */
  scan(path: string, options?: ScanOptions): Promise<Scanned>;
  /** Gathers manifests and entity files into the catalog and `_metadata`. */
  build(options?: BuildOptions): Promise<Built>;
  /** Takes an asset, or a scanned path, out of the catalog. No data is touched. */
  forget(target: string, options?: ForgetOptions): Promise<ForgetReport>;

  /**
   * Lists the assets, each with the time when it last matched storage.
   *
   * @example
   * const [orders] = await cadastre.list();
   * console.log(orders?.partitionKey, orders?.rows); // [ 'day' ] 3
   */
  list(): Promise<ListedAsset[]>;
  /** Gives an asset's columns, contract, coverage and findings. */
  show(asset: string, options?: ShowOptions): Promise<ShownAsset>;
  /**
   * Gives the tables upstream and downstream of a table, at any distance, with the jobs and columns between them.
   *
   * @example
   * const { upstream } = await cadastre.lineage('orders');
   * console.log(upstream); // []
   */
  lineage(name: string, options?: TraceOptions): Promise<LineageTrace>;
  /** Finds the assets that have all these words in their names, columns, owners or descriptions. */
  search(words: string): Promise<SearchHit[]>;
  /**
   * Finds the asset that holds all the rows that the filters ask for, and gives the cost of reading them.
   *
   * @example
   * const { asset, answers } = await cadastre.find(['day=2024-01-31'], { columns: ['total'] });
   * console.log(asset, answers[0]?.files); // orders 1
   */
  find(filters: readonly string[], options?: FindOptions): Promise<Found>;
  /**
   * Runs read-only SQL, and gives an object for each row. 64-bit integers are `bigint`.
   *
   * @example
   * const rows = await cadastre.sql("SELECT count(*) AS n FROM orders WHERE day = '2024-01-31'");
   * console.log(rows); // [ { n: 2n } ]
   */
  sql(text: string, options?: SqlOptions): Promise<Record<string, unknown>[]>;
  /**
   * Runs SQL whose answer may not fit in memory. The batches can be read until `read` returns.
   *
   * @example
   * await cadastre.streamSql('SELECT id FROM orders ORDER BY id', async ({ batches }) => {
   *   for await (const rows of batches) console.log(rows); // [ [ 1 ], [ 2 ], [ 3 ] ]
   * });
   */
  streamSql<T>(text: string, read: (result: QueryResult) => Promise<T>, options?: SqlOptions): Promise<T>;
  /** Writes the answer to a Parquet file, and gives its count of rows. */
  saveSql(text: string, file: string, options?: SqlOptions): Promise<number>;
  /** Gives the files that a statement would read, and their cost. */
  explainSql(text: string, options?: QueryOptions): Promise<SqlPlan>;

  /**
   * Compares the catalog with storage, for the named assets or for all of them.
   *
   * @example
   * const { stale } = await cadastre.drift();
   * if (stale.length > 0) await cadastre.refresh();
   * console.log(stale.length); // 0
   */
  drift(assets?: readonly string[]): Promise<DriftReport>;
  /** Brings the catalog, `_metadata` and Trino's tables in line with storage. */
  refresh(): Promise<Refreshed>;
  /** Refreshes until it is stopped. It yields the first pass, and each later pass that has something to report. */
  watch(options?: WatchOptions): AsyncIterable<Refreshed>;
  readonly engine: {
    /** Registers the assets and unions on Trino. */
    sync(options?: SyncOptions): Promise<SyncReport>;
  };

  readonly init: {
    /** Makes a package with one data product. */
    product(name?: string, options?: InitOptions): Promise<Initialized>;
    /** Makes a repository for several products, with a first one and a nightly job. */
    mesh(folder: string): Promise<Initialized>;
  };
  /**
   * Checks and writes the products of a package's folder, or of one file. `build` then puts them in the catalog.
   *
   * @example
   * const { published } = await cadastre.publish('daily');
   * await cadastre.build();
   * console.log(published[0]?.name, published[0]?.rows); // daily 2
   */
  publish(folder?: string, options?: PublishOptions): Promise<Publication>;
  /** Publishes every product of the workspace, inputs first, and builds the catalog. Those that were refused are in `failed`. */
  publishAll(options?: Pick<PublishOptions, 'force' | 'current'>): Promise<MeshPublication>;
  /** Makes an earlier version of a product the current one. */
  rollback(asset: string, options?: RollbackOptions): Promise<RolledBack>;
  /** Finds the files that no kept or released version needs, by default in all products. `apply` removes them. */
  gc(assets?: readonly string[], options?: GcOptions): Promise<GcReport>;
  /** Removes versions of a product, by their numbers or releases, with the files that only they have. */
  withdraw(asset: string, versions: readonly string[], options?: WithdrawOptions): Promise<Withdrawn>;
  /** Finds the assets and kept versions that hold a value in a personal column. */
  locate(value: string, options?: LocateOptions): Promise<LocateReport>;
  /** Checks that each product's version bump is large enough for what has changed since its last release. */
  checkRelease(options?: ReleaseCheckOptions): Promise<ReleaseCheck>;
  /** Applies the changesets and publishes the packages to their registry, unless `checkRelease` refuses one. */
  release(options?: ReleaseOptions): Promise<Release>;
  /** Compares two entity files, ODCS documents, manifests or packages, and gives the version bump that is needed. */
  diff(before: string, after: string, options?: DiffOptions): Promise<Diff>;
  /** Checks the files of products against their checksums, by default for all products of the workspace. */
  verify(targets?: readonly string[]): Promise<VerifyReport>;

  readonly entity: {
    /** Writes a first entity file from an asset's data. */
    draft(asset: string, options?: DraftOptions): Promise<Draft>;
  };
  /** Finds every mistake in the contracts. */
  validate(): Promise<Validation>;
  /**
   * Runs the checks that follow from the contracts, and adds the run to the history.
   *
   * @example
   * await cadastre.entity.draft('orders');
   * const { summary } = await cadastre.check({ entities: ['orders'], now: '2024-02-01T08:00:00Z' });
   * console.log(summary.failed); // 0
   */
  check(options?: CheckOptions): Promise<CheckReport>;
  /** Gives the last results of the checks that ran on the server. */
  recordedChecks(options?: RecordedOptions): Promise<RecordedChecks>;
  /** Accepts the drop in rows that the last check failed on. */
  acceptDrop(entity: string, options?: AcceptOptions): Promise<AcceptedDrop>;
  readonly contract: {
    /** Writes entity files from a dbt manifest or an ODCS document. */
    import(file: string, options?: standards.ImportOptions): Promise<standards.ImportReport>;
    /** Exports an entity's contract as ODCS, or its product as ODPS. */
    export(entity: string, options?: ExportOptions): Promise<ExportedContract>;
  };

  /** Measures what each arrangement of a scenario costs. Without a file, it takes the workspace's scenario. */
  measure(scenario?: string, options?: MeasureOptions): Promise<Measurement>;
  /** Measures what opening a file costs on the storage of an asset or a path. */
  calibrate(target?: string, options?: CalibrateOptions): Promise<Calibrated>;
  /**
   * Finds the cheapest layout for an asset's workload, or the cheapest keys for a scenario. Without a target, it takes
   * the workspace's scenario.
   */
  advise(target?: string, options?: AdviseOptions): Promise<Advised>;
  /** Ranks all assets by what a new layout would save on the logged queries, or on a workload. */
  adviseAll(options?: AdviseAllOptions): Promise<MeshAdvice>;
  /** Plans a rewrite under another key, order or sizes, and with `apply` carries it out. */
  repartition(asset: string, options?: RepartitionOptions): Promise<Repartitioned>;
  /** Plans how small files are merged in their partitions, and with `apply` merges them. */
  compact(asset: string, options?: CompactOptions): Promise<Compacted>;

  /**
   * Declares, changes and looks up the registry's files.
   *
   * @example
   * await cadastre.namespace.create('lab');
   * await cadastre.file.declare([{ did: 'lab:run7.root', size: 1024, metadata: { 'core.run': 7 } }]);
   * for await (const { name } of await cadastre.query('files where core.run = 7')) console.log(name); // run7.root
   */
  readonly file: FileOperations;
  readonly dataset: DatasetOperations;
  /** Loads JSON, CSV tables or a MetaCat database into the registry. */
  import(inputs: readonly string[], options?: ImportOptions): Promise<ImportReport>;
  /** Writes the whole registry as JSON Lines, to a file that only its owner can read. */
  export(file: string): Promise<Exported>;
  /** Gives the lines of `export` in batches, which can be read until `read` returns. */
  streamExport<T>(read: (batches: AsyncIterable<readonly string[]>) => Promise<T>): Promise<T>;

  /** Serves the web app, the API, an Iceberg catalog and MetaCat's protocol, until the result or this object is closed. */
  serve(options?: ServeOptions): Promise<Serving>;
  /** Serves a workspace to an agent over MCP, on standard input and output, until the input ends. */
  mcp(folder?: string, options?: McpOptions): Promise<void>;
  /** Writes the catalog's pages as a static site. */
  site(folder: string, options?: SiteOptions): Promise<SiteReport>;
  /** Signs in to the server. */
  login(options: LoginOptions): Promise<SignedIn>;
  /** Revokes tokens at the server. */
  logout(options?: LogoutOptions): Promise<SignedOut>;
  /** Saves the registry, the check history and the catalog in one file. */
  backup(file?: string, options?: BackupOptions): Promise<BackedUp>;
  /** Gives the bytes of `backup` in pieces, which can be read until `read` returns. */
  streamBackup(read: BackupReader): Promise<Omit<BackedUp, 'file'>>;
  /** Restores the registry, the check history and the catalog from a backup. */
  restore(file: string, options?: RestoreOptions): Promise<RestoreReport>;

  /** Stops a server, and releases the registry, which one process at a time can have open. */
  close(): Promise<void>;
}
