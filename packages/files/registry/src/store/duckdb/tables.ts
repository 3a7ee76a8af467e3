import { at } from '@cadastre/core/collections';
import { type Json, jsonText, member } from '@cadastre/core/json';
import type { Cell } from '@cadastre/database/database';
import { openDuckDB } from '@cadastre/database/duckdb';
import { didOf } from '@cadastre/registry/model';
import type { Change, StoreTables } from '../change.ts';
import { storeIntake } from '../declarations.ts';
import type { FileRow, FileSize } from '../dialect.ts';
import { Store } from '../store.ts';
import { cellsOf, firstTables, indexStatements } from '../tables.ts';
import { addColumns, alignColumns, cellOf, columnName, columnsOf, fillColumns, notePairs } from './columns.ts';
import { dialect } from './dialect.ts';
import { addPairs, PAIR_COLUMNS, sizeOf } from './pairs.ts';
import { THRESHOLDS } from './thresholds.ts';

/** How many pairs are sorted at once, unless one key has more. */
const SORTED_AT_ONCE = 2_000_000;
const GROUPED_FILES = 256;

/** Twice the disk, for a row that is fetched six times as fast and written three times as fast. */
const PLAIN = 'TEXT USING COMPRESSION uncompressed';

// DuckDB looks up through an index of one column only, hence `did`.
const INDEXES = { files_no: 'files (no)', files_fid: 'files (fid)', files_did: 'files (did)' };

const FIRST_TABLES = `${firstTables('TEXT', PLAIN, PLAIN)};
    ALTER TABLE files ADD COLUMN did ${PLAIN};
    ALTER TABLE members ADD COLUMN size BIGINT;
    CREATE TABLE pairs (${PAIR_COLUMNS});
    CREATE TABLE intake (declaration TEXT NOT NULL)`;

const idOf = (change: Change, key: string): number => change.definitions.key.get(key)?.id ?? -1;

function changedKeys(before: FileRow, after: FileRow | undefined): string[] {
  const keys = Object.keys({ ...before.metadata, ...after?.metadata });
  if (!after || sizeOf(before) !== sizeOf(after)) return keys;
  const textOf = (value: Json | undefined): string | undefined => (value === undefined ? value : jsonText(value));
  return keys.filter((key) => textOf(member(before.metadata, key)) !== textOf(member(after.metadata, key)));
}

class DuckDBTables implements StoreTables {
  readonly migrations = [
    `${FIRST_TABLES}; ${indexStatements(INDEXES)}`,
    // Format 2 has columns for keys. With no pair counted as sorted, `optimize` is due, which makes them.
    'UPDATE state SET sorted_pairs = 0',
  ];
  readonly deferredIndexes = INDEXES;
  /** Rows of `pairs` and `members`. */
  private sorted = 0;
  private unsorted = 0;

  async start(change: Change): Promise<void> {
    const [[sorted, all] = [0, 0]] = await change.transaction.rows<[number, number]>(
      "SELECT sorted_pairs, sum(estimated_size) FROM state, duckdb_tables() WHERE table_name IN ('pairs', 'members') GROUP BY ALL",
    );
    [this.sorted, this.unsorted] = [sorted, Math.max(0, all - sorted)];
    await storeIntake(change);
    // An import or a restore builds them last, and may have been killed before that.
    await change.transaction.run(indexStatements(INDEXES));
  }

  async addFiles(change: Change, files: readonly FileRow[], only?: ReadonlySet<string>): Promise<void> {
    const columns = columnsOf(change.definitions);
    const places = new Map(columns.map((column) => [column.key, column]));
    const rest: { file: FileRow; keys: string[] }[] = [];
    const rows = files.map((file) => {
      const row = cellsOf(file);
      const first = row.push(didOf(file));
      for (let i = 0; i < columns.length; i++) row.push(null);
      const keys: string[] = [];
      for (const key in file.metadata) {
        const column = places.get(key);
        const cell = column ? cellOf(column, file.metadata[key] as Json) : null;
        if (column && cell !== null) row[first + column.place] = cell;
        else if (column || !only || only.has(key)) keys.push(key);
      }
      if (keys.length) rest.push({ file, keys });
      return row;
    });
    await change.transaction.insert('files', rows);
    if (rest.length === 0) return;
    let count = 0;
    // A few files at a time, key by key: rows of one key then compress together, and the files stay in the CPU's cache.
    function* pairs(): Generator<Cell[]> {
      for (let first = 0; first < rest.length; first += GROUPED_FILES) {
        const byKey = new Map<string, { id: number; rows: Cell[][] }>();
        for (const { file, keys } of rest.slice(first, first + GROUPED_FILES)) {
          const size = sizeOf(file);
          for (const key of keys) {
            let own = byKey.get(key);
            if (!own) {
              own = { id: idOf(change, key), rows: [] };
              byKey.set(key, own);
              notePairs(change, key, true);
            }
            addPairs(own.rows, own.id, file.metadata[key] as Json, file.no, size);
          }
        }
        for (const { rows } of byKey.values()) {
          count += rows.length;
          for (let i = 0; i < rows.length; i++) yield rows[i] as Cell[];
        }
      }
    }
    await change.transaction.insert('pairs', rest.length > 1 ? pairs() : [...pairs()]);
    this.unsorted += count;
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
    const creations = FIRST_TABLES.split(';').filter((statement) => /TABLE (files|members|pairs) /.test(statement));
    await change.transaction.run(`DROP TABLE files; DROP TABLE members; DROP TABLE pairs; ${creations.join(';')};
      UPDATE state SET sorted_pairs = 0`);
    await alignColumns(change, '');
    [this.sorted, this.unsorted] = [0, 0];
  }

  needsOptimize(): boolean {
    return this.unsorted > Math.max(THRESHOLDS.unsorted.rows, this.sorted * THRESHOLDS.unsorted.share);
  }

  async optimize(change: Change): Promise<boolean> {
    const { transaction } = change;
    // A small import into a large store is not worth sorting all of it again.
    if (this.unsorted <= this.sorted * THRESHOLDS.unsorted.share) return false;
    const [[files, last] = [0, 0]] = await transaction.rows<[number, number]>(
      'SELECT count(*), coalesce(max(no), 0) FROM files',
    );
    await addColumns(change, '', files);
    if (await fillColumns(change, '', last, THRESHOLDS.movedAtOnce)) return true;
    const counts = await transaction.rows<[number, number, boolean]>(
      'SELECT key, count(*), 20 * approx_count_distinct(txt) < count(txt) FROM pairs GROUP BY key ORDER BY key',
    );
    const repetitive = new Set(counts.flatMap(([key, , hasFewTexts]) => (hasFewTexts ? key : [])));
    const paired = new Set(counts.map(([key]) => key));
    for (const [name, key] of [...change.definitions.key]) {
      if (repetitive.has(key.id) !== Boolean(key.hasFewTexts))
        change.define('key', name, { ...key, hasFewTexts: repetitive.has(key.id) });
      notePairs(change, name, paired.has(key.id));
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
    return false;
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
