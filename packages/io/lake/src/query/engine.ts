import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { Column } from '@cadastre/contract/columns';
import type { Value } from '@cadastre/contract/values';
import { CadastreError, InputError, messageOf, StorageError } from '@cadastre/core/errors';
import { assertComplete, duckdb } from '@cadastre/database/duckdb-driver';
import { Lease } from '@cadastre/storage/cache/lease';
import { isDiskFull, systemReason } from '@cadastre/system/files';
import { isProgressTracked, pollPercentage } from '@cadastre/system/progress';
import { type ScratchFolder, scratchFolder } from '@cadastre/system/scratch';
import { Semaphore } from '@cadastre/system/semaphore';
import type { DuckDBConnection, DuckDBInstance, DuckDBValue } from '@duckdb/node-api';
import { UNSAFE_BELOW_LIMIT } from './optimizers.ts';

/** As many as Node has threads for native calls. */
const CONNECTIONS = 4;

export interface EngineOptions {
  readonly threads?: number;
  /** Such as `512MB`. Work that needs more spills to disk. */
  readonly memoryLimit?: string;
}

/** Gives a better error for a failure, if it knows the cause. */
type Explainer = (error: unknown) => Promise<Error | undefined>;

const NO_SPILL = /^Out of Memory Error: .*no temporary directory is specified/s;

/** An error from DuckDB as one of ours: storage's fault if it could not read or write, and otherwise the input's. */
export function engineFailure(error: unknown, context?: string): CadastreError {
  if (error instanceof CadastreError) return error;
  const text = messageOf(error)
    .replace(/^Failed to [a-z ]+: /, '')
    .replace(/^Invalid Input Error: (?=Column .*(?: cannot be read: |Parquet cannot hold))/s, '');
  const message = context ? `${context}: ${text.split('\n\nLINE ')[0]?.trim()}` : text.trim();
  const isStorage =
    text.startsWith('IO Error') ||
    isDiskFull(error) ||
    NO_SPILL.test(text) ||
    (error instanceof Error && 'syscall' in error);
  return isStorage ? new StorageError(message) : new InputError(message);
}

/** A private in-memory DuckDB and a scratch folder. Making one costs nothing until it is used. */
export class Engine {
  /** Holds the copies of remote files that its statements read. */
  readonly lease = new Lease();
  /** The folders of the data files that it was given. */
  readonly folders = new Set<string>();
  /** By its location, the latest copy of each remote file that the present query was given. */
  readonly copies = new Map<string, string>();
  private opened?: Promise<{ instance: DuckDBInstance; connection: DuckDBConnection }>;
  private folder?: ScratchFolder;
  private stopPolling?: () => void;
  private names = 0;
  private queryFiles: string[] = [];
  private readonly explainers = new Map<string, Explainer>();

  constructor(private readonly options: EngineOptions = {}) {}

  async connection(): Promise<DuckDBConnection> {
    this.opened ??= this.open();
    return (await this.opened).connection;
  }

  async run(sql: string): Promise<void> {
    await (await this.connection()).run(sql);
  }

  /** Another connection, for work beside a stream. The caller closes it. */
  async connect(): Promise<DuckDBConnection> {
    this.opened ??= this.open();
    return (await this.opened).instance.connect();
  }

  /** Runs statements that do not depend on each other, a few at once, since a small one keeps only one core busy. */
  async runEach(statements: readonly string[], onDone?: () => void): Promise<void> {
    const connections = new Semaphore(this.options.threads ?? CONNECTIONS);
    const failures: unknown[] = [];
    const run = async (sql: string): Promise<void> => {
      if (failures.length) return;
      const connection = await this.connect();
      await connection.run(sql).finally(() => connection.closeSync());
      onDone?.();
    };
    // After a failure no more start, and those that run are waited for, so that nothing is written once this has ended.
    await Promise.all(
      statements.map((sql) => connections.during(() => run(sql).catch((error) => void failures.push(error)))),
    );
    if (failures.length) throw failures[0];
  }

  /** All rows, with each value as text. Cast in the statement where the format matters. */
  async texts(sql: string, parameters?: string[]): Promise<Value[][]> {
    const reader = await (await this.connection()).runAndReadAll(sql, parameters);
    return reader.getRows().map((row) => row.map((value) => (value === null ? null : String(value))));
  }

  /** Rows in batches, without holding them all. */
  async stream(sql: string): Promise<{ columns: Column[]; batches: AsyncIterable<DuckDBValue[][]> }> {
    const result = await (await this.connection()).stream(sql);
    const columns = result.deduplicatedColumnNames().map((name, i) => ({ name, type: String(result.columnType(i)) }));
    // Without streaming, the same failure is thrown with its message.
    const rerun = (): Promise<void> => this.run(`EXPLAIN ANALYZE ${sql}`);
    async function* batches(): AsyncGenerator<DuckDBValue[][]> {
      yield* result.yieldRows();
      await assertComplete(result, rerun);
    }
    return { columns, batches: batches() };
  }

  /** It replaces an earlier one for the same subject, so that they do not pile up in a long session. */
  explainFailures(subject: string, explainer: Explainer): void {
    this.explainers.delete(subject);
    this.explainers.set(subject, explainer);
  }

  /** The cause of a failure, if one of those given to `explainFailures` finds it, and otherwise the failure itself. */
  async explained(error: unknown): Promise<unknown> {
    if (isDiskFull(error)) return engineFailure(error);
    for (const explain of [...this.explainers.values()].reverse()) {
      // Trouble in the search must not hide the failure.
      const cause = await explain(error).catch(() => undefined);
      if (cause) return cause;
    }
    return error;
  }

  /** A name that nothing else in this engine has, for a table or a scratch file. */
  freshName(): string {
    return `cadastre_${this.names++}`;
  }

  /** A path in a folder that is removed when the engine closes. */
  scratchPath(): string {
    try {
      this.folder ??= scratchFolder();
    } catch (error) {
      throw new StorageError(`${tmpdir()} cannot be written: ${systemReason(error)}. Set TMPDIR to another folder.`);
    }
    return this.folder.pathOf(this.freshName());
  }

  /** The same for a file that only the present query needs. */
  queryFile(): string {
    const path = this.scratchPath();
    this.queryFiles.push(path);
    return path;
  }

  /** Gives up what the relations that were made so far need: cached copies and scratch files. */
  endQuery(): void {
    this.lease.release();
    this.copies.clear();
    for (const path of this.queryFiles.splice(0)) rmSync(path, { force: true });
  }

  async close(): Promise<void> {
    const opened = await this.opened?.catch(() => undefined);
    this.stopPolling?.();
    opened?.connection.closeSync();
    opened?.instance.closeSync();
    this.folder?.remove();
    this.opened = this.folder = undefined;
    this.explainers.clear();
    this.endQuery();
  }

  /** With none, DuckDB does what fits in memory, so most work goes on where the temporary folder is full or read-only. */
  private spillFolder(): string {
    try {
      return this.scratchPath();
    } catch {
      return '';
    }
  }

  private async open(): Promise<{ instance: DuckDBInstance; connection: DuckDBConnection }> {
    const { threads, memoryLimit } = this.options;
    const instance = await duckdb().DuckDBInstance.create(':memory:', {
      autoinstall_known_extensions: 'false',
      // Until `chooseOptimizers` has seen that a statement is safe with it.
      disabled_optimizers: UNSAFE_BELOW_LIMIT,
      // It would hold about 15 kB for each file that was read. They are all on this machine, whose own cache serves.
      enable_external_file_cache: 'false',
      temp_directory: this.spillFolder(),
      ...(threads && { threads: String(threads) }),
      ...(memoryLimit && { memory_limit: memoryLimit }),
    });
    const connection = await instance.connect();
    await connection.run("SET TimeZone = 'UTC'");
    if (isProgressTracked()) {
      await connection.run('SET enable_progress_bar_print = false; SET enable_progress_bar = true');
      this.stopPolling = pollPercentage('current query', () => connection.progress.percentage);
    }
    return { instance, connection };
  }
}

export async function withEngine<T>(action: (engine: Engine) => Promise<T>, options?: EngineOptions): Promise<T> {
  const engine = new Engine(options);
  try {
    return await action(engine);
  } catch (error) {
    throw await engine.explained(error);
  } finally {
    await engine.close();
  }
}
