import { type Database, type ReadOptions, read, type Session } from '@cadastre/database/database';
import { migrate } from '@cadastre/database/migrate';
import { Semaphore } from '@cadastre/system/semaphore';
import { Change, type StoreTables, View } from './change.ts';
import { type Definitions, type KeyRecord, loadDefinitions } from './definitions.ts';
import type { Dialect } from './dialect.ts';

/** How old definitions may be where they only make a query faster. */
const STALE_DEFINITIONS_MS = 1000;

export class Store {
  private checkedAt = Date.now();
  private lastFile?: number;
  private optimizing?: Promise<void>;
  /** The definitions of the write that is being committed, which a statement may see before this process does. */
  private committing?: { readonly definitions: Definitions; readonly ended: Promise<unknown> };
  private readonly writes = new Semaphore(1);

  private constructor(
    readonly database: Database,
    private readonly dialect: Dialect,
    private readonly tables: StoreTables,
    private cached: Definitions,
  ) {}

  static async open(database: Database, dialect: Dialect, tables: StoreTables): Promise<Store> {
    try {
      await migrate(database, tables.migrations);
      const store = new Store(database, dialect, tables, await read(database, loadDefinitions));
      if (tables.start) await store.write(null, async (change) => tables.start?.(change));
      return store;
    } catch (error) {
      await database.close();
      throw error;
    }
  }

  /** No other process can change an embedded store, so what this one remembers of it is true. */
  get isEmbedded(): boolean {
    return this.database.kind === 'duckdb';
  }

  async definitions(session?: Session): Promise<Definitions> {
    if (this.isEmbedded) return this.cached;
    if (!session) return read(this.database, (own) => this.definitions(own));
    const known = this.cached;
    const [[version] = []] = await session.rows<[number]>('SELECT version FROM state');
    const current = version === known.version ? known : await loadDefinitions(session);
    [this.cached, this.checkedAt] = [current, Date.now()];
    return current;
  }

  async recentDefinitions(): Promise<Definitions> {
    return Date.now() - this.checkedAt < STALE_DEFINITIONS_MS ? this.cached : this.definitions();
  }

  /** The definitions of now, if the record of any of these keys is no longer the one given. */
  async definitionsIfChanged(keys: ReadonlyMap<string, KeyRecord | undefined>): Promise<Definitions | undefined> {
    const isChangedIn = ({ key }: Definitions): boolean => [...keys].some(([name, was]) => key.get(name) !== was);
    if (this.committing && isChangedIn(this.committing.definitions)) await this.committing.ended;
    return isChangedIn(this.cached) ? this.cached : undefined;
  }

  /**
   * The store for reading inside a transaction. A writer that asked a pooler for a second connection could wait for
   * one that those who wait for it hold.
   */
  within({ session, definitions }: View): Store {
    if (this.isEmbedded) return this;
    const reader = { rows: session.rows.bind(session), stream: session.stream.bind(session), release: async () => {} };
    const database = Object.assign(Object.create(this.database) as Database, { reader: async () => reader });
    return new Store(database, this.dialect, this.tables, definitions);
  }

  async read<T>(action: (view: View) => Promise<T>, options?: ReadOptions): Promise<T> {
    const definitions = await this.recentDefinitions();
    return read(this.database, (session) => action(new View(session, this.dialect, definitions)), options);
  }

  /** Holds a reader for as long as the items are being taken. */
  async *stream<T>(items: (view: View) => AsyncIterable<T>, options?: ReadOptions): AsyncGenerator<T> {
    const definitions = await this.recentDefinitions();
    const reader = await this.database.reader(options);
    try {
      yield* items(new View(reader, this.dialect, definitions));
    } finally {
      await reader.release();
    }
  }

  write<T>(user: string | null, action: (change: Change) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const written: Promise<T> = this.writes.during(async () => {
      const { result, change } = await this.database.write(async (transaction) => {
        const change = new Change(
          transaction,
          this.dialect,
          this.tables,
          await this.definitions(transaction),
          user,
          this.lastFile,
        );
        const result = await action(change);
        await change.finish();
        this.committing = { definitions: change.definitions, ended: written.catch(() => {}) };
        return { result, change };
      }, signal);
      this.cached = change.definitions;
      if (this.isEmbedded) this.lastFile = change.lastFile;
      return result;
    }, signal);
    return written;
  }

  /** In as many transactions as it takes, between which other writes have their turn. */
  async optimize(): Promise<void> {
    while (await this.write(null, (change) => this.tables.optimize(change)));
  }

  /** Starts to optimize the tables if it is due. Reads go on meanwhile, and writes wait. */
  optimizeIfDue(): void {
    if (this.optimizing || !this.tables.needsOptimize?.()) return;
    // A failure loses nothing, and the write that meets its cause will report it.
    this.optimizing = this.optimize()
      .catch(() => {})
      .finally(() => {
        this.optimizing = undefined;
      });
  }

  async close(): Promise<void> {
    await this.optimizing;
    await this.writes.during(() => this.database.close());
  }
}
