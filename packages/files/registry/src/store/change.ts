import { jsonText, type Metadata } from '@cadastre/core/json';
import type { Cell, Row, Session, Transaction } from '@cadastre/database/database';
import type { Definitions, Kind, Kinds } from './definitions.ts';
import type { Dialect, FileRow, FileSize } from './dialect.ts';
import { Statement } from './dialect.ts';

/** Writes a statement, binding its values. */
export type Sql = (statement: Statement) => string;

/** A session with what is needed to write statements for it. */
export class View {
  constructor(
    readonly session: Session,
    readonly dialect: Dialect,
    public definitions: Definitions,
  ) {}

  written(sql: Sql): [sql: string, parameters: Statement['parameters']] {
    const statement = new Statement(this.dialect, this.definitions);
    return [sql(statement), statement.parameters];
  }

  rows<R extends Row>(sql: Sql): Promise<R[]> {
    return this.session.rows<R>(...this.written(sql));
  }

  /** The first column of every row. */
  async column<T extends string | number>(sql: Sql): Promise<T[]> {
    return (await this.rows<[T]>(sql)).map(([value]) => value);
  }
}

let lastMicros = 0;

/** Microseconds since 1970, never the same twice, so that files declared together keep their order. */
function nextMicros(): number {
  lastMicros = Math.max(lastMicros + 1, Date.now() * 1000);
  return lastMicros;
}

export const now = (): number => nextMicros() / 1e6;

export function auditRow(user: string | null, action: string, target: string, details: Metadata): Cell[] {
  return [nextMicros(), user, action, target, jsonText(details)];
}

export async function highestFile(view: View): Promise<number> {
  return (await view.column<number>(() => 'SELECT coalesce(max(no), 0) FROM files'))[0] ?? 0;
}

/** The tables in which one kind of store keeps files, and how it writes them. */
export interface StoreTables {
  readonly migrations: readonly string[];
  addFiles(change: Change, files: readonly FileRow[]): Promise<void>;
  /** `after` has the same files in the same order, or is left out when they are removed. */
  replaceFiles(change: Change, before: readonly FileRow[], after?: readonly FileRow[]): Promise<void>;
  addMembers(change: Change, members: readonly (readonly [dataset: number, file: FileSize])[]): Promise<void>;
  /** The tables that hold a file's record, each with its column for the file's number. */
  readonly fileTables: Readonly<Record<string, string>>;
  /** Makes empty copies of those tables for an import, with a prefix to their names. */
  createDraft(change: Change, prefix: string): Promise<void>;
  addToDraft(change: Change, prefix: string, files: readonly FileRow[]): Promise<void>;
  /** Adds a draft's files but for some, with an offset to their numbers. If none is left out, its tables may be gone. */
  copyDraft(change: Change, prefix: string, offset: number, except: readonly number[]): Promise<void>;
  /** Called after the nth batch of a large load into the tables with a prefix, which is empty for the store's own. */
  afterBatch?(change: Change, prefix: string, nth: number): Promise<void>;
  /** Those of the keys that some file has. */
  keysInUse(change: Change, keys: readonly string[]): Promise<string[]>;
  /** Indexes that a large import into an empty store builds faster at its end. By name, what follows `ON`. */
  readonly deferredIndexes: Readonly<Record<string, string>>;
  /** Makes the store's indexes follow the keys that categories mark. */
  indexKeys?(change: Change, keys: readonly string[]): Promise<void>;
  /** Whether so much has been written that `optimize` should run. */
  needsOptimize?(): boolean;
  /** Sorts or analyzes the tables after many writes, so that reads are fast again. Gives true if more is left to do. */
  optimize(change: Change): Promise<boolean>;
  /** Empties the tables of files and members, which readers go on seeing until the commit. */
  clear(change: Change): Promise<void>;
  /** Called once, when the store is opened. */
  start?(change: Change): Promise<void>;
}

/** One transaction. Changes to definitions show in `definitions` at once, and are stored at its end. */
export class Change extends View {
  private readonly edited = new Map<Kind, Set<string>>();

  constructor(
    readonly transaction: Transaction,
    dialect: Dialect,
    readonly tables: StoreTables,
    definitions: Definitions,
    /** Who is making it, or null for the store's operator. */
    readonly user: string | null,
    /** The highest file number, where it is known without asking. */
    public lastFile?: number,
  ) {
    super(transaction, dialect, definitions);
  }

  run(sql: Sql): Promise<number> {
    return this.transaction.run(...this.written(sql));
  }

  /** Stores a definition, or without a record removes it. */
  define<K extends Kind>(kind: K, name: string, record?: Kinds[K]): void {
    if (!this.edited.has(kind))
      this.definitions = { ...this.definitions, [kind]: new Map<string, unknown>(this.definitions[kind]) };
    this.edited.set(kind, (this.edited.get(kind) ?? new Set<string>()).add(name));
    const records = this.definitions[kind] as Map<string, Kinds[K]>;
    if (record) records.set(name, record);
    else records.delete(name);
  }

  /** The first of some new file numbers. */
  async takeNumbers(count: number): Promise<number> {
    const last = this.lastFile ?? (await highestFile(this));
    this.lastFile = last + count;
    return last + 1;
  }

  audit(action: string, target: string, details: Metadata = {}): Promise<void> {
    return this.transaction.insert('audit', [auditRow(this.user, action, target, details)]);
  }

  async finish(): Promise<void> {
    if (this.edited.size === 0) return;
    for (const [kind, names] of this.edited) {
      await this.run((s) => `DELETE FROM definitions WHERE kind = ${s.bind(kind)} AND ${s.among('name', [...names])}`);
      const kept = [...names].filter((name) => this.definitions[kind].has(name));
      await this.transaction.insert(
        'definitions',
        kept.map((name) => [kind, name, jsonText(this.definitions[kind].get(name))]),
      );
    }
    await this.transaction.run('UPDATE state SET version = version + 1');
    this.definitions = { ...this.definitions, version: this.definitions.version + 1 };
  }
}
