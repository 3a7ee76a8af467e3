import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { CadastreError, messageOf, StorageError } from '@cadastre/core/errors';
import { FairSemaphore, ownerOf } from '@cadastre/system/fair-semaphore';
import { withLock } from '@cadastre/system/lock';
import { shortPath } from '@cadastre/system/paths';
import { Semaphore } from '@cadastre/system/semaphore';
import type { DuckDBConnection, DuckDBDataChunk, DuckDBInstance } from '@duckdb/node-api';
import type { Cell, Database, Reader, ReadOptions, Row, Transaction } from './database.ts';
import { appendRows } from './duckdb-append.ts';
import { bytesOf, nextChunks, rowsOf } from './duckdb-chunks.ts';
import { assertComplete, duckdb } from './duckdb-driver.ts';
import { failureOf } from './duckdb-errors.ts';
import { checkFiles, createFile } from './duckdb-file.ts';
import { execute } from './duckdb-statements.ts';
import { RightOfWay } from './right-of-way.ts';

/** Node has four threads for native calls. Scans leave one for writes and look-ups, and one caller's leave two. */
const SCANS = { all: 3, share: 2 };
const IDLE_CONNECTIONS = 16;

/** A caller's statements: all on one connection in a transaction, or else each on a free one. */
class Statements implements Reader, Transaction {
  constructor(
    private readonly database: DuckDB,
    private readonly options: ReadOptions,
    private held?: DuckDBConnection,
    private readonly onRelease?: () => void,
  ) {}

  async rows<R extends Row>(sql: string, parameters?: readonly Cell[]): Promise<R[]> {
    const rows: R[] = [];
    for await (const batch of this.batches(sql, parameters, false, rowsOf)) rows.push(...(batch as R[]));
    return rows;
  }

  stream<R extends Row>(sql: string, parameters?: readonly Cell[]): AsyncIterable<R[]> {
    return this.batches(sql, parameters, true, rowsOf) as AsyncIterable<R[]>;
  }

  bytes(sql: string, parameters?: readonly Cell[]): AsyncIterable<Buffer> {
    return this.batches(sql, parameters, true, bytesOf);
  }

  async run(sql: string, parameters?: readonly Cell[]): Promise<number> {
    const connection = this.held as DuckDBConnection;
    return (await this.step(connection, () => execute(connection, sql, parameters ?? [], false))).rowsChanged;
  }

  async insert(table: string, rows: Iterable<readonly Cell[]>): Promise<void> {
    if (Array.isArray(rows) && !rows.length) return;
    const connection = this.held as DuckDBConnection;
    await this.step(connection, async () => {
      const appender = await connection.createAppender(table);
      try {
        appendRows(appender, rows);
      } finally {
        appender.closeSync();
      }
    });
  }

  async release(): Promise<void> {
    // Closing rolls back.
    this.held?.closeSync();
    this.held = undefined;
    this.onRelease?.();
  }

  private async *batches<T>(
    sql: string,
    parameters: readonly Cell[] | undefined,
    isStream: boolean,
    read: (chunks: readonly DuckDBDataChunk[]) => T,
  ): AsyncGenerator<T> {
    const connection = this.held ?? (await this.database.connection());
    let isFinished = false;
    try {
      const result = await this.step(connection, () => execute(connection, sql, parameters ?? [], isStream));
      if (isStream) {
        for (;;) {
          const { chunks, isLast } = await this.step(connection, () => nextChunks(result));
          if (this.options.scan) await this.database.shortReads.giveWay();
          if (chunks.length) yield read(chunks);
          if (isLast) break;
        }
        await assertComplete(result, () => this.throwCause(connection, sql, parameters ?? []));
      } else {
        const whole = result as Awaited<ReturnType<DuckDBConnection['run']>>;
        for (let i = 0; i < whole.chunkCount; i++) yield read([whole.getChunk(i)]);
      }
      isFinished = true;
    } finally {
      if (connection !== this.held) this.database.release(connection, isFinished);
    }
  }

  /** Without streaming, a failure comes with its message, which may name a damaged file. */
  private async throwCause(connection: DuckDBConnection, sql: string, parameters: readonly Cell[]): Promise<void> {
    await this.step(connection, () => execute(connection, `EXPLAIN ANALYZE ${sql}`, parameters, false)).catch(
      (error) => {
        if (error instanceof CadastreError || this.options.signal?.aborted) throw error;
      },
    );
  }

  /** Native calls that follow one another, which a signal interrupts. */
  private async step<T>(connection: DuckDBConnection, action: () => Promise<T>): Promise<T> {
    const { signal, scan } = this.options;
    const end = scan ? await this.database.scans.take(ownerOf(signal), signal) : undefined;
    let timer: NodeJS.Timeout | undefined;
    // Again and again, because a statement that has yet to start forgets an interrupt.
    const interrupt = (): void => {
      connection.interrupt();
      timer = setTimeout(interrupt, 20);
    };
    signal?.addEventListener('abort', interrupt);
    try {
      signal?.throwIfAborted();
      return await this.database.track(action());
    } catch (error) {
      signal?.throwIfAborted();
      throw failureOf(this.database.path, error);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', interrupt);
      end?.();
    }
  }
}

class DuckDB implements Database {
  readonly kind = 'duckdb';
  readonly name: string;
  readonly scans = new FairSemaphore(SCANS.all, SCANS.share);
  readonly shortReads = new RightOfWay();
  private readonly writes = new Semaphore(1);
  private readonly idle: DuckDBConnection[] = [];
  private readonly running = new Set<Promise<unknown>>();
  private isClosed = false;

  constructor(
    readonly path: string,
    private readonly instance: DuckDBInstance,
  ) {
    this.name = shortPath(path);
  }

  async reader(options: ReadOptions = {}): Promise<Reader> {
    if (!options.snapshot)
      return new Statements(this, options, undefined, options.scan ? undefined : this.shortReads.take());
    const connection = await this.connection();
    await new Statements(this, {}, connection).run('BEGIN');
    return new Statements(this, options, connection);
  }

  write<T>(action: (transaction: Transaction) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.writes.during(async () => {
      const connection = await this.connection();
      let isFinished = false;
      try {
        await new Statements(this, {}, connection).run('BEGIN');
        const result = await action(new Statements(this, { signal }, connection));
        signal?.throwIfAborted();
        await new Statements(this, {}, connection).run('COMMIT');
        isFinished = true;
        return result;
      } finally {
        // A failed statement may have ended the transaction already.
        if (!isFinished) await connection.run('ROLLBACK').catch(() => {});
        this.release(connection, isFinished);
      }
    }, signal);
  }

  async writeOne(sql: string, parameters: readonly Cell[]): Promise<void> {
    // A statement outside a transaction commits itself.
    await this.writes.during(() => new Statements(this, {}).rows(sql, parameters));
  }

  async close(): Promise<void> {
    await this.writes.during(async () => {
      if (this.isClosed) return;
      this.isClosed = true;
      await Promise.allSettled(this.running);
      for (const connection of this.idle.splice(0)) connection.closeSync();
      this.instance.closeSync();
    });
  }

  async connection(): Promise<DuckDBConnection> {
    if (this.isClosed) throw new StorageError(`${this.name} has been closed.`);
    return this.idle.pop() ?? this.instance.connect();
  }

  /** A connection whose statement did not reach its end is not used again. */
  release(connection: DuckDBConnection, isClean: boolean): void {
    if (isClean && !this.isClosed && this.idle.length < IDLE_CONNECTIONS) this.idle.push(connection);
    else connection.closeSync();
  }

  track<T>(call: Promise<T>): Promise<T> {
    this.running.add(call);
    return call.finally(() => this.running.delete(call));
  }
}

/**
 * A DuckDB file, which is made if it is not there. One process at a time can have it open. `hasLock` says that the
 * caller holds the lock of its folder.
 */
export async function openDuckDB(
  path: string,
  settings: Record<string, string> = {},
  { hasLock = false } = {},
): Promise<Database> {
  const options = { autoinstall_known_extensions: 'false', ...settings };
  const create = (): Promise<void> => createFile(path, options);
  try {
    if (!existsSync(path)) await (hasLock ? create() : withLock(dirname(path), create));
    checkFiles(path);
    return new DuckDB(path, await duckdb().DuckDBInstance.create(path, options));
  } catch (error) {
    const failure = failureOf(path, error);
    if (failure instanceof CadastreError) throw failure;
    throw new StorageError(`${shortPath(path)} cannot be opened: ${messageOf(error).split('\n')[0]}`);
  }
}
