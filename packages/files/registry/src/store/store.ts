import { type Database, type ReadOptions, read, type Session } from '@cadastre/database/database';
import { migrate } from '@cadastre/database/migrate';
import { Semaphore } from '@cadastre/system/semaphore';
import { Change, View } from './change.ts';
import { type Definitions, loadDefinitions } from './definitions.ts';
import type { Dialect } from './dialect.ts';
import { Intake, settle } from './intake.ts';

/** How old definitions may be where they only make a query faster. */
const HINT_MS = 1000;

export class Store {
  private checkedAt = Date.now();
  private lastFile?: number;
  private tidying?: Promise<void>;
  private readonly writes = new Semaphore(1);
  private readonly intake = new Intake();
  /** Nothing but a declaration has come since the last one. Among readers, waiting would only slow them. */
  private isDeclaring = false;

  private constructor(
    readonly database: Database,
    readonly dialect: Dialect,
    private cached: Definitions,
  ) {}

  static async open(database: Database, dialect: Dialect): Promise<Store> {
    try {
      await migrate(database, dialect.migrations);
      return await read(database, async (session) => {
        await dialect.start?.(session);
        const store = new Store(database, dialect, await loadDefinitions(session));
        if (store.isPrivate && (await session.rows('SELECT 1 FROM intake LIMIT 1')).length) store.intake.note();
        return store;
      });
    } catch (error) {
      await database.close();
      throw error;
    }
  }

  /** No other process can change an embedded store, so what this one remembers of it is true. */
  get isPrivate(): boolean {
    return this.database.kind === 'duckdb';
  }

  async definitions(session?: Session): Promise<Definitions> {
    if (this.isPrivate) return this.cached;
    if (!session) return read(this.database, (own) => this.definitions(own));
    const known = this.cached;
    const [[version] = []] = await session.rows<[number]>('SELECT version FROM state');
    const current = version === known.version ? known : await loadDefinitions(session);
    [this.cached, this.checkedAt] = [current, Date.now()];
    return current;
  }

  async recentDefinitions(): Promise<Definitions> {
    return Date.now() - this.checkedAt < HINT_MS ? this.cached : this.definitions();
  }

  async read<T>(action: (view: View) => Promise<T>, options?: ReadOptions): Promise<T> {
    const definitions = await this.beforeReading();
    return read(this.database, (session) => action(new View(session, this.dialect, definitions)), options);
  }

  /** Holds a reader for as long as the items are being taken. */
  async *stream<T>(items: (view: View) => AsyncIterable<T>, options?: ReadOptions): AsyncGenerator<T> {
    const definitions = await this.beforeReading();
    const reader = await this.database.reader(options);
    try {
      yield* items(new View(reader, this.dialect, definitions));
    } finally {
      await reader.release();
    }
  }

  /** The action of a declaration looks up only files and datasets by name, and stores only through `keep`. */
  write<T>(
    user: string | null,
    action: (change: Change) => Promise<T>,
    signal?: AbortSignal,
    isDeclaration = false,
  ): Promise<T> {
    return this.writes.during(async () => {
      const mayWait = isDeclaration && this.isDeclaring && !this.intake.isFull;
      this.isDeclaring = isDeclaration && this.isPrivate;
      if (!mayWait) await this.settle();
      return this.commit(user, action, signal, mayWait ? this.intake : undefined);
    }, signal);
  }

  private async commit<T>(
    user: string | null,
    action: (change: Change) => Promise<T>,
    signal?: AbortSignal,
    intake?: Intake,
  ): Promise<T> {
    const { result, change } = await this.database.write(async (transaction) => {
      const change = new Change(
        transaction,
        this.dialect,
        await this.definitions(transaction),
        user,
        this.lastFile,
        intake,
      );
      const result = await action(change);
      await change.finish();
      return { result, change };
    }, signal);
    this.cached = change.definitions;
    if (this.isPrivate) this.lastFile = change.lastFile;
    if (change.waiting) this.intake.note(change.waiting);
    return result;
  }

  /** For whoever has the turn to write. */
  private async settle(): Promise<void> {
    if (this.intake.emptied) await this.commit(null, settle);
    this.intake.clear();
  }

  /** Every write from now on settles first, so this does not wait for a long one to end. */
  private async beforeReading(): Promise<Definitions> {
    this.isDeclaring = false;
    const { emptied } = this.intake;
    if (emptied) await Promise.race([emptied, this.writes.during(() => this.settle())]);
    return this.recentDefinitions();
  }

  /** Starts to tidy if it is due. Reads go on meanwhile, and writes wait. */
  tidyIfDue(): void {
    if (this.tidying || !this.dialect.isUntidy?.()) return;
    // A failure loses nothing, and the write that meets its cause will report it.
    this.tidying = this.write(null, (change) => this.dialect.tidy(change))
      .catch(() => {})
      .finally(() => {
        this.tidying = undefined;
      });
  }

  async close(): Promise<void> {
    await this.tidying;
    await this.writes.during(() => this.database.close());
  }
}
