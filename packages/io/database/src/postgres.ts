import { createHash } from 'node:crypto';
import { StorageError } from '@cadastre/core/errors';
import { Semaphore } from '@cadastre/system/semaphore';
import {
  type Cell,
  type Database,
  type Reader,
  type ReadOptions,
  read,
  type Session,
  type Transaction,
} from './database.ts';
import { CONNECTIONS, Connections } from './postgres-connections.ts';
import { Lease, settingsFor } from './postgres-lease.ts';

class Postgres implements Database {
  readonly kind = 'postgres';
  readonly name: string;
  private readonly connections: Connections;
  private readonly settings: string;
  private readonly scans = new Semaphore(CONNECTIONS / 2);
  private readonly writes = new Semaphore(1);

  constructor(
    address: string,
    private readonly schema?: string,
  ) {
    this.connections = new Connections(address, schema ? `the ${schema} schema` : 'SELECT on the tables');
    this.name = this.connections.name;
    this.settings = settingsFor(schema);
  }

  async reader({ signal, snapshot, scan }: ReadOptions = {}): Promise<Reader> {
    const end = scan ? await this.scans.take(signal) : undefined;
    let lease: Lease | undefined;
    try {
      lease = await this.lease(signal, end);
      if (snapshot) await lease.beginSnapshot();
      return lease;
    } catch (error) {
      if (lease) await lease.release();
      else end?.();
      throw error;
    }
  }

  write<T>(action: (transaction: Transaction) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const lock = createHash('sha256').update(String(this.schema)).digest().readInt32BE();
    return this.writes.during(async () => {
      const lease = await this.lease(signal);
      try {
        await lease.beginWrite(lock);
        const result = await action(lease);
        await lease.commit();
        return result;
      } finally {
        await lease.release();
      }
    }, signal);
  }

  async writeOne(sql: string, parameters: readonly Cell[]): Promise<void> {
    await this.write((transaction) => transaction.run(sql, parameters));
  }

  close(): Promise<void> {
    return this.connections.close();
  }

  private async lease(signal?: AbortSignal, onRelease?: () => void): Promise<Lease> {
    return new Lease(this.connections, await this.connections.take(), this.settings, signal, onRelease);
  }
}

/**
 * One schema of a PostgreSQL database, which is made if it is not there. `schema` is a plain lower-case word.
 * Lost connections are made again as they are needed. `anyServer` is for tables that Cadastre only fills, and so does
 * not rely on the server to sort text or to write floats exactly.
 */
export async function openPostgres(address: string, schema: string, { anyServer = false } = {}): Promise<Database> {
  const database = new Postgres(address, schema);
  const exists = async (session: Session): Promise<boolean> => {
    const [[version, encoding, found] = []] = await session.rows(
      `SELECT current_setting('server_version_num')::int, current_setting('server_encoding'),
        EXISTS (SELECT FROM pg_namespace WHERE nspname = $1)`,
      [schema],
    );
    if (!anyServer && (Number(version) < 120_000 || encoding !== 'UTF8')) {
      throw new StorageError(`${database.name} cannot be used. Give a UTF8 database on PostgreSQL 12 or later.`);
    }
    return Boolean(found);
  };
  try {
    // Opening does not wait for a writer, unless there is something to write.
    if (await read(database, exists)) return database;
    await database.write(async (transaction) => {
      // IF NOT EXISTS would demand the right to create schemas even from a role that was given this one.
      if (!(await exists(transaction))) await transaction.run(`CREATE SCHEMA ${schema}`);
    });
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}

/** Another program's database, to read. Nothing is made there, and tables are found by the role's own search path. */
export function foreignPostgres(address: string): Pick<Database, 'name' | 'reader' | 'close'> {
  return new Postgres(address);
}
