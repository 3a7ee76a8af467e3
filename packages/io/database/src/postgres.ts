import { createHash } from 'node:crypto';
import { finished } from 'node:stream/promises';
import { CadastreError, codeOf, messageOf, StorageError } from '@cadastre/core/errors';
import { Semaphore } from '@cadastre/system/semaphore';
import pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import {
  type Cell,
  type Database,
  exactInteger,
  type Reader,
  type ReadOptions,
  type Row,
  shownAddress,
  type Transaction,
} from './database.ts';

const CONNECT_MS = 10_000;
/** For each process. Scans may take half, and writes take one, so that look-ups always find a connection. */
const CONNECTIONS = 16;
const BATCH_ROWS = 2000;

const { INT8, NUMERIC, JSON: JSON_TYPE, JSONB } = pg.types.builtins;

function parserOf(type: number): (text: string) => unknown {
  if (type === INT8) return (text) => (text.length < 16 ? Number(text) : exactInteger(BigInt(text)));
  if (type === NUMERIC) return (text) => (/^-?\d+$/.test(text) ? exactInteger(BigInt(text)) : Number(text));
  return type === JSON_TYPE || type === JSONB ? String : pg.types.getTypeParser(type);
}

const ESCAPES: Record<string, string> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' };

function copyText(cell: Cell): string {
  if (cell === null) return '\\N';
  return typeof cell === 'string'
    ? cell.replace(/[\\\n\r\t]/g, (character) => ESCAPES[character] ?? character)
    : String(cell);
}

/** One connection, while one caller has it. */
class Lease implements Reader, Transaction {
  private cursors = 0;
  private isInTransaction = false;
  private isBroken = false;
  private isReleased = false;
  private readonly onError = (): void => {
    this.isBroken = true;
  };
  private readonly onAbort = (): void => {
    // The connection is dropped afterwards, so that a late cancel cannot hit another caller's statement.
    this.isBroken = true;
    this.database.cancel(this.client);
  };

  constructor(
    private readonly database: Postgres,
    private readonly client: pg.PoolClient,
    private readonly signal?: AbortSignal,
    private readonly onRelease?: () => void,
  ) {
    client.on('error', this.onError);
    signal?.addEventListener('abort', this.onAbort);
  }

  async begin(statement = 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY'): Promise<void> {
    if (this.isInTransaction) return;
    this.isInTransaction = true;
    await this.run(statement);
  }

  async commit(): Promise<void> {
    this.signal?.throwIfAborted();
    this.signal?.removeEventListener('abort', this.onAbort);
    await this.run('COMMIT');
    this.isInTransaction = false;
  }

  async rows<R extends Row>(sql: string, parameters?: readonly Cell[]): Promise<R[]> {
    return (await this.query(sql, parameters)).rows as R[];
  }

  async run(sql: string, parameters?: readonly Cell[]): Promise<number> {
    return (await this.query(sql, parameters)).rowCount ?? 0;
  }

  async *stream<R extends Row>(sql: string, parameters?: readonly Cell[]): AsyncGenerator<R[]> {
    await this.begin();
    const cursor = `rows_${this.cursors++}`;
    await this.query(`DECLARE ${cursor} NO SCROLL CURSOR FOR ${sql}`, parameters);
    for (;;) {
      const batch = await this.rows<R>(`FETCH ${BATCH_ROWS} FROM ${cursor}`);
      if (batch.length) yield batch;
      if (batch.length < BATCH_ROWS) return;
    }
  }

  async insert(table: string, given: Iterable<readonly Cell[]>): Promise<void> {
    const rows = [...given];
    if (!rows.length) return;
    await this.guarded(async () => {
      const copy = this.client.query(copyFrom(`COPY ${table} FROM STDIN`));
      copy.end(`${rows.map((row) => row.map(copyText).join('\t')).join('\n')}\n`);
      await finished(copy);
    });
  }

  async release(): Promise<void> {
    if (this.isReleased) return;
    this.isReleased = true;
    this.signal?.removeEventListener('abort', this.onAbort);
    if (this.isInTransaction && !this.isBroken) await this.client.query('ROLLBACK').catch(this.onError);
    this.client.off('error', this.onError);
    this.client.release(this.isBroken);
    this.onRelease?.();
  }

  private query(text: string, parameters?: readonly Cell[]): Promise<pg.QueryArrayResult> {
    return this.guarded(() => this.client.query({ text, values: parameters && [...parameters], rowMode: 'array' }));
  }

  private async guarded<T>(action: () => Promise<T>): Promise<T> {
    this.signal?.throwIfAborted();
    try {
      return await action();
    } catch (error) {
      this.signal?.throwIfAborted();
      const failure = this.database.failure(error);
      this.isBroken ||= failure instanceof StorageError;
      throw failure;
    }
  }
}

class Postgres implements Database {
  readonly kind = 'postgres';
  readonly name: string;
  private readonly config: pg.ClientConfig;
  private readonly pool: pg.Pool;
  private readonly prepared = new WeakSet<pg.PoolClient>();
  private readonly scans = new Semaphore(CONNECTIONS / 2);
  private readonly writes = new Semaphore(1);

  constructor(
    address: string,
    private readonly schema: string,
    private readonly rights = `the ${schema} schema`,
  ) {
    this.name = shownAddress(address);
    this.config = { connectionString: address, connectionTimeoutMillis: CONNECT_MS, application_name: 'cadastre' };
    const types = { getTypeParser: parserOf } as pg.CustomTypesConfig;
    this.pool = new pg.Pool({ ...this.config, types, max: CONNECTIONS, keepAlive: true, allowExitOnIdle: true });
    // An idle connection that the server closed is dropped by the pool, and the next caller gets a new one.
    this.pool.on('error', () => {});
  }

  async reader({ signal, snapshot, scan }: ReadOptions = {}): Promise<Reader> {
    const end = scan ? await this.scans.take(signal) : undefined;
    let lease: Lease | undefined;
    try {
      lease = await this.lease(signal, end);
      if (snapshot) await lease.begin();
      return lease;
    } catch (error) {
      if (lease) await lease.release();
      else end?.();
      throw error;
    }
  }

  write<T>(action: (transaction: Transaction) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const lock = createHash('sha256').update(this.schema).digest().readInt32BE();
    return this.writes.during(async () => {
      const lease = await this.lease(signal);
      try {
        await lease.begin(`BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(${lock})`);
        const result = await action(lease);
        await lease.commit();
        return result;
      } finally {
        await lease.release();
      }
    }, signal);
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  /** Asks on a connection of its own, since the pool may be full of the very statements that are to stop. */
  cancel(client: pg.PoolClient): void {
    const other = new pg.Client(this.config).on('error', () => {});
    other
      .connect()
      .then(() => other.query('SELECT pg_cancel_backend($1)', [(client as { processID?: number }).processID]))
      .finally(() => other.end())
      .catch(() => {});
  }

  /** The server's and the network's faults become ours. A fault in a statement is a bug, and stays as it is. */
  failure(error: unknown): unknown {
    if (error instanceof CadastreError) return error;
    const code = codeOf(error) ?? '';
    if (error instanceof pg.DatabaseError && !/^(08|25006|28|3D|42501|53|55|57|58)/.test(code)) return error;
    const fix = code === '42501' ? `Grant the role ${this.rights}` : 'Check the address, the role and the server';
    return new StorageError(`${this.name}: ${messageOf(error)}. ${fix}.`);
  }

  private async lease(signal?: AbortSignal, onRelease?: () => void): Promise<Lease> {
    let client: pg.PoolClient | undefined;
    try {
      client = await this.pool.connect();
      if (!this.prepared.has(client)) {
        client.on('error', () => {});
        // Compiling pays only in statements far longer than these. A cursor is nearly always read to its end.
        await client.query(
          `SET search_path = ${this.schema}; SET cursor_tuple_fraction = 1; SET extra_float_digits = 1;
          SELECT set_config(name, 'off', false) FROM pg_settings WHERE name = 'jit'`,
        );
        this.prepared.add(client);
      }
      return new Lease(this, client, signal, onRelease);
    } catch (error) {
      client?.release(true);
      throw this.failure(error);
    }
  }
}

/**
 * One schema of a PostgreSQL database, which is made if it is not there. `schema` is a plain lower-case word.
 * Lost connections are made again as they are needed. `anyServer` is for tables that Cadastre only fills, and so does
 * not rely on the server to sort text or to write floats exactly.
 */
export async function openPostgres(address: string, schema: string, { anyServer = false } = {}): Promise<Database> {
  const database = new Postgres(address, schema);
  try {
    await database.write(async (transaction) => {
      const [[version, encoding, exists] = []] = await transaction.rows(
        `SELECT current_setting('server_version_num')::int, current_setting('server_encoding'),
          EXISTS (SELECT FROM pg_namespace WHERE nspname = $1)`,
        [schema],
      );
      if (!anyServer && (Number(version) < 120_000 || encoding !== 'UTF8')) {
        throw new StorageError(`${database.name} cannot be used. Give a UTF8 database on PostgreSQL 12 or later.`);
      }
      // IF NOT EXISTS would demand the right to create schemas even from a role that was given this one.
      if (!exists) await transaction.run(`CREATE SCHEMA ${schema}`);
    });
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}

/** Another program's database, to read. Nothing is made there, and no schema is entered. */
export function foreignPostgres(address: string): Pick<Database, 'name' | 'reader' | 'close'> {
  return new Postgres(address, 'pg_catalog', 'SELECT on the tables');
}
