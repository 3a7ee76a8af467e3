import { jsonText } from '@cadastre/core/json';
import { type Database, type ReadOptions, read, type Session } from '@cadastre/database/database';
import { migrate } from '@cadastre/database/migrate';
import { Semaphore } from '@cadastre/system/semaphore';
import { Change, highestFile, type StoreTables, View } from './change.ts';
import { type DatasetRow, findDataset } from './dataset-rows.ts';
import { declarationOf, storeDeclarations, storeIntake } from './declarations.ts';
import { type Definitions, type KeyRecord, loadDefinitions } from './definitions.ts';
import type { Dialect } from './dialect.ts';
import { hasKnownKeys } from './file-rows.ts';
import { type CheckedDeclaration, INTAKE, Intake } from './intake.ts';

/** How old definitions may be where they only make a query faster. */
const STALE_DEFINITIONS_MS = 1000;

export interface StoreReadOptions extends ReadOptions {
  /** The reader takes care of the files in the intake, or they cannot matter to it. Otherwise they are stored first. */
  readonly knowsIntake?: boolean;
}

export class Store {
  /** Always empty, unless the store is embedded. */
  intake = new Intake();
  private checkedAt = Date.now();
  private lastFile?: number;
  private optimizing?: Promise<void>;
  /** The definitions of the write that is being committed, which a statement may see before this process does. */
  private committing?: { readonly definitions: Definitions; readonly ended: Promise<unknown> };
  /** By DID, those that an embedded store has read since its last commit. */
  private datasets = new Map<string, DatasetRow>();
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

  /** A dataset as it was committed. Its `file_count` leaves out the intake. */
  async dataset(view: View, did: string): Promise<DatasetRow | undefined> {
    // If a commit comes between, what was read goes into a map that is no longer used.
    const { datasets } = this;
    const found = datasets.get(did) ?? (await findDataset(view, did));
    if (found && this.isEmbedded) datasets.set(did, found);
    return found;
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

  async read<T>(action: (view: View) => Promise<T>, options?: StoreReadOptions): Promise<T> {
    if (!options?.knowsIntake) await this.intakeStored();
    const definitions = await this.recentDefinitions();
    return read(this.database, (session) => action(new View(session, this.dialect, definitions)), options);
  }

  /** Holds a reader for as long as the items are being taken. */
  async *stream<T>(items: (view: View) => AsyncIterable<T>, options?: StoreReadOptions): AsyncGenerator<T> {
    if (!options?.knowsIntake) await this.intakeStored();
    const definitions = await this.recentDefinitions();
    const reader = await this.database.reader(options);
    try {
      yield* items(new View(reader, this.dialect, definitions));
    } finally {
      await reader.release();
    }
  }

  write<T>(user: string | null, action: (change: Change) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.writes.during(async () => {
      await this.emptyIntake();
      return this.commit(user, action, signal);
    }, signal);
  }

  /** In as many transactions as it takes, between which other writes have their turn. */
  async optimize(): Promise<void> {
    while (await this.write(null, (change) => this.tables.optimize(change)));
  }

  /** Stores what `check` gives, if anything. No other write comes between the two. */
  declare(
    user: string | null,
    count: number,
    check: (view: View) => Promise<CheckedDeclaration | undefined>,
  ): Promise<void> {
    const store = async (change: Change, checked?: CheckedDeclaration): Promise<void> =>
      checked && storeDeclarations(change, [checked.numberedFrom(await change.takeNumbers(checked.files.length))]);
    if (!this.isEmbedded || count > INTAKE.atOnce)
      return this.write(user, async (change) => store(change, await check(change)));
    return this.writes.during(async () => {
      const checked = await this.read(check, { knowsIntake: true });
      if (!checked || (await this.addToIntake(checked))) return;
      await this.emptyIntake();
      await this.commit(user, (change) => store(change, checked));
    });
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
    // Whatever stays in the intake is stored when the store is next opened.
    await this.intakeStored().catch(() => {});
    await this.writes.during(() => this.database.close());
  }

  /** Waits for no write that begins later, and so not for a long one. */
  private async intakeStored(): Promise<void> {
    const { intake } = this;
    if (intake.files.length === 0) return;
    await Promise.race([intake.stored, this.writes.during(async () => this.intake === intake && this.emptyIntake())]);
  }

  // The rest is for the writer whose turn it is.

  private async addToIntake(checked: CheckedDeclaration): Promise<boolean> {
    if (!hasKnownKeys(this.cached, checked.files)) return false;
    this.lastFile ??= await this.read(highestFile, { knowsIntake: true });
    const text = jsonText(checked.numberedFrom(this.lastFile + 1));
    if (!this.intake.hasRoomFor(checked.files.length, text)) return false;
    await this.database.writeOne('INSERT INTO intake VALUES ($1::TEXT)', [text]);
    this.lastFile += checked.files.length;
    this.intake.add(checked, declarationOf(text).files, text);
    return true;
  }

  private async emptyIntake(): Promise<void> {
    const { intake } = this;
    intake.isClosed = true;
    if (intake.files.length) await this.commit(null, storeIntake);
    this.intake = new Intake();
    intake.markStored();
  }

  private commit<T>(user: string | null, action: (change: Change) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const committed: Promise<T> = this.database
      .write(async (transaction) => {
        const definitions = await this.definitions(transaction);
        const change = new Change(transaction, this.dialect, this.tables, definitions, user, this.lastFile);
        const result = await action(change);
        await change.finish();
        this.committing = { definitions: change.definitions, ended: committed.catch(() => {}) };
        return { result, change };
      }, signal)
      .then(({ result, change }) => {
        this.cached = change.definitions;
        this.datasets = new Map();
        if (this.isEmbedded) this.lastFile = change.lastFile;
        return result;
      });
    return committed;
  }
}
