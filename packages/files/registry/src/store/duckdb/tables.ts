import { at } from '@cadastre/core/collections';
import { type Json, jsonText, member } from '@cadastre/core/json';
import { openDuckDB } from '@cadastre/database/duckdb';
import type { Change, StoreTables } from '../change.ts';
import { storeIntake } from '../declarations.ts';
import type { FileRow, FileSize } from '../dialect.ts';
import { Store } from '../store.ts';
import { fileColumns, firstTables, indexStatements } from '../tables.ts';
import {
  addColumns,
  alignColumns,
  columnName,
  columnsOf,
  type Move,
  move,
  movesOf,
  notePairedKeys,
} from './columns.ts';
import { dialect } from './dialect.ts';
import { idOf, insertFiles } from './insert.ts';
import { PAIR_COLUMNS, sizeOf } from './pairs.ts';
import { THRESHOLDS } from './thresholds.ts';

/** How many pairs are sorted at once, unless one key has more. */
const SORTED_AT_ONCE = 2_000_000;

/** Twice the disk, for a row that is fetched six times as fast and written three times as fast. */
const PLAIN = 'TEXT USING COMPRESSION uncompressed';

// DuckDB looks up through an index of one column only, hence `did`.
const FILE_INDEXES = { files_no: 'files (no)', files_fid: 'files (fid)', files_did: 'files (did)' };
const INDEXES = { ...FILE_INDEXES, links_parent: 'links (parent)', links_child: 'links (child)' };

const FIRST_TABLES = `${firstTables('TEXT', PLAIN, PLAIN)};
    ALTER TABLE files ADD COLUMN did ${PLAIN};
    ALTER TABLE members ADD COLUMN size BIGINT;
    CREATE TABLE pairs (${PAIR_COLUMNS});
    CREATE TABLE intake (declaration TEXT NOT NULL)`;

/** Empty tables of files and pairs, without the columns of keys. */
const fileTables = (prefix: string): string =>
  `CREATE TABLE ${prefix}files (${fileColumns('TEXT', PLAIN, PLAIN)}, did ${PLAIN}); CREATE TABLE ${prefix}pairs (${PAIR_COLUMNS})`;

async function filesIn(change: Change, prefix: string): Promise<{ count: number; last: number }> {
  const [[count, last] = [0, 0]] = await change.rows<[number, number]>(
    () => `SELECT count(*), coalesce(max(no), 0) FROM ${prefix}files`,
  );
  return { count, last };
}

function changedKeys(before: FileRow, after: FileRow | undefined): string[] {
  const keys = Object.keys({ ...before.metadata, ...after?.metadata });
  if (!after || sizeOf(before) !== sizeOf(after)) return keys;
  const textOf = (value: Json | undefined): string | undefined => (value === undefined ? value : jsonText(value));
  return keys.filter((key) => textOf(member(before.metadata, key)) !== textOf(member(after.metadata, key)));
}

class DuckDBTables implements StoreTables {
  readonly migrations = [
    `${FIRST_TABLES}; ${indexStatements(FILE_INDEXES)}`,
    // Format 2 has columns for keys. With no pair counted as sorted, `optimize` is due, which makes them.
    'UPDATE state SET sorted_pairs = 0',
  ];
  readonly deferredIndexes = INDEXES;
  readonly fileTables = { files: 'no', pairs: 'file' };
  /** Rows of `pairs` and `members`. */
  private sorted = 0;
  private unsorted = 0;
  /** What is left of filling the columns, which takes several transactions. */
  private moves: Move[] = [];

  async start(change: Change): Promise<void> {
    const [[sorted, all] = [0, 0]] = await change.transaction.rows<[number, number]>(
      "SELECT sorted_pairs, sum(estimated_size) FROM state, duckdb_tables() WHERE table_name IN ('pairs', 'members') GROUP BY ALL",
    );
    [this.sorted, this.unsorted] = [sorted, Math.max(0, all - sorted)];
    await storeIntake(change);
    // Format 1 lacks those of links. An import builds them all last, and may have been killed before that.
    await change.transaction.run(indexStatements(INDEXES));
  }

  async addFiles(change: Change, files: readonly FileRow[], only?: ReadonlySet<string>): Promise<void> {
    const pairs = await insertFiles(change, '', files, only);
    this.unsorted += pairs;
  }

  async createDraft({ transaction }: Change, prefix: string): Promise<void> {
    await transaction.run(fileTables(prefix));
  }

  async addToDraft(change: Change, prefix: string, files: readonly FileRow[]): Promise<void> {
    await alignColumns(change, prefix);
    await insertFiles(change, prefix, files);
  }

  /** Frequent keys get their columns early, so that most of a load makes no pairs for them. */
  async afterBatch(change: Change, prefix: string, nth: number): Promise<void> {
    if (!Number.isInteger(Math.log2(nth))) return;
    const { count, last } = await filesIn(change, prefix);
    const others = prefix ? (await filesIn(change, '')).count : 0;
    if (!(await addColumns(change, prefix, count + others))) return;
    for (const one of movesOf(change.definitions, last)) await move(change, prefix, one);
  }

  async copyDraft(change: Change, prefix: string, offset: number, except: readonly number[]): Promise<void> {
    const { transaction } = change;
    await alignColumns(change, prefix);
    const [pairs = 0] = await change.column<number>(() => `SELECT count(*) FROM ${prefix}pairs`);
    for (const [table, number] of Object.entries(this.fileTables)) {
      // A store without files takes the tables over, which saves writing them twice.
      if (offset === 0 && except.length === 0)
        await transaction.run(`DROP TABLE ${table}; ALTER TABLE ${prefix}${table} RENAME TO ${table}`);
      else
        await change.run(
          (s) => `INSERT INTO ${table} SELECT * REPLACE (${number} + ${offset} AS ${number}) FROM ${prefix}${table}
            WHERE NOT (${s.among(number, except, 'INTEGER')})`,
        );
    }
    await notePairedKeys(change);
    this.unsorted += pairs;
  }

  async replaceFiles(change: Change, before: readonly FileRow[], after?: readonly FileRow[]): Promise<void> {
    const numbers = before.map(({ no }) => no);
    const keys = new Set(before.flatMap((file, i) => changedKeys(file, after?.[i])));
    // A row is written whole, so a value that has a column is placed anew even if it stays the same.
    const rewritten = new Set([...keys, ...columnsOf(change.definitions).map(({ key }) => key)]);
    const ids = [...rewritten].flatMap((key) =>
      change.definitions.key.get(key)?.hasPairs === false ? [] : idOf(change, key),
    );
    await change.run((s) => `DELETE FROM files WHERE ${s.among('no', numbers, 'INTEGER')}`);
    if (ids.length)
      await change.run(
        (s) => `DELETE FROM pairs WHERE ${s.among('key', ids, 'INTEGER')} AND ${s.among('file', numbers, 'INTEGER')}`,
      );
    if (!after) return;
    await this.addFiles(change, after, keys);
    const resized = new Map(
      after.filter((file, i) => sizeOf(file) !== sizeOf(at(before, i))).map((file) => [file.no, file]),
    );
    if (resized.size === 0) return;
    const members = await change.rows<[number, number]>(
      (s) => `DELETE FROM members WHERE ${s.among('file', [...resized.keys()], 'INTEGER')} RETURNING dataset, file`,
    );
    await this.addMembers(
      change,
      members.map(([dataset, no]) => [dataset, resized.get(no) as FileSize]),
    );
  }

  addMembers(change: Change, members: readonly (readonly [number, FileSize])[]): Promise<void> {
    this.unsorted += members.length;
    return change.transaction.insert(
      'members',
      members.map(([dataset, file]) => [dataset, file.no, sizeOf(file)]),
    );
  }

  async keysInUse(change: Change, keys: readonly string[]): Promise<string[]> {
    const ids = keys.map((key) => idOf(change, key));
    const inColumns = columnsOf(change.definitions)
      .filter(({ id }) => ids.includes(id))
      .map((column) => `(SELECT ${column.id} FROM files WHERE ${columnName(column)} IS NOT NULL LIMIT 1)`);
    const used = new Set(
      await change.column((s) =>
        [`SELECT DISTINCT key FROM pairs WHERE ${s.among('key', ids, 'INTEGER')}`, ...inColumns].join(' UNION ALL '),
      ),
    );
    return keys.filter((key) => used.has(idOf(change, key)));
  }

  /** New tables, since deleted rows would be held in memory until the commit, and new ones indexed one by one. */
  async clear(change: Change): Promise<void> {
    await change.transaction.run(`DROP TABLE files; DROP TABLE pairs; ${fileTables('')};
      CREATE OR REPLACE TABLE members AS FROM members LIMIT 0; UPDATE state SET sorted_pairs = 0`);
    await alignColumns(change, '');
    [this.sorted, this.unsorted] = [0, 0];
  }

  needsOptimize(): boolean {
    return this.unsorted > Math.max(THRESHOLDS.unsorted.rows, this.sorted * THRESHOLDS.unsorted.share);
  }

  async optimize(change: Change): Promise<boolean> {
    // A small import into a large store is not worth sorting all of it again.
    if (this.unsorted <= this.sorted * THRESHOLDS.unsorted.share) return false;
    if (this.moves.length === 0) {
      const { count, last } = await filesIn(change, '');
      await addColumns(change, '', count);
      this.moves = movesOf(change.definitions, last);
    }
    for (let moved = 0; this.moves.length; moved += await move(change, '', this.moves.shift() as Move))
      if (moved >= THRESHOLDS.movedAtOnce) return true;
    await this.sort(change);
    return false;
  }

  private async sort(change: Change): Promise<void> {
    const { transaction } = change;
    const counts = await transaction.rows<[number, number, boolean]>(
      'SELECT key, count(*), 20 * approx_count_distinct(txt) < count(txt) FROM pairs GROUP BY key ORDER BY key',
    );
    const repetitive = new Set(counts.flatMap(([key, , hasFewTexts]) => (hasFewTexts ? key : [])));
    await notePairedKeys(change);
    for (const [name, key] of [...change.definitions.key]) {
      if (repetitive.has(key.id) !== Boolean(key.hasFewTexts))
        change.define('key', name, { ...key, hasFewTexts: repetitive.has(key.id) });
    }
    await transaction.run(`CREATE TABLE sorted (${PAIR_COLUMNS})`);
    const [[members] = [0]] = await transaction.rows<[number]>('SELECT count(*) FROM members');
    let [first, waiting, total] = [0, 0, members];
    for (const [i, [key, count]] of counts.entries()) {
      waiting += count;
      if (waiting + (counts[i + 1]?.[1] ?? Infinity) <= SORTED_AT_ONCE) continue;
      await transaction.run(
        `INSERT INTO sorted FROM pairs WHERE key BETWEEN ${first} AND ${key} ORDER BY key, kind, num, txt, file`,
      );
      [first, waiting, total] = [key + 1, 0, total + waiting];
    }
    await transaction.run(`
      DROP TABLE pairs; ALTER TABLE sorted RENAME TO pairs; UPDATE state SET sorted_pairs = ${total};
      CREATE OR REPLACE TABLE members AS FROM members ORDER BY dataset, file`);
    [this.sorted, this.unsorted] = [total, 0];
  }
}

export async function openStore(path: string): Promise<Store> {
  const database = await openDuckDB(path, {
    storage_compatibility_version: 'v1.5.0',
    // A checkpoint writes a table's last rows again, so a large import should not meet one after each batch.
    checkpoint_threshold: '128MB',
    // A set of up to this many files is fetched through the index, and not by reading every row.
    dynamic_or_filter_threshold: '2048',
    memory_limit: process.env.CADASTRE_REGISTRY_MEMORY || '2GB',
  });
  return Store.open(database, dialect, new DuckDBTables());
}
