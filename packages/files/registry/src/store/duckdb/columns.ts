import { groupBy } from '@cadastre/core/collections';
import { isList, type Json } from '@cadastre/core/json';
import type { Cell } from '@cadastre/database/database';
import type { Change } from '../change.ts';
import type { ColumnType, Definitions, KeyColumn, KeyRecord } from '../definitions.ts';
import { KIND, split } from './pairs.ts';
import { THRESHOLDS } from './thresholds.ts';

// A frequent key has a typed column in `files`. Each of its values is either there or in `pairs`, never in both: one
// of another type or shape is always in `pairs`, and one from before the column is there until it is moved. Columns
// are only ever added. `prefix` chooses between the store's own tables and those of an unfinished import.

export interface Column extends KeyColumn {
  readonly key: string;
  readonly id: number;
}

export const BIGINTS = { min: -(2n ** 63n), max: 2n ** 63n - 1n };

/** A pair's whole number, or null if it needs more than 64 bits. */
const WHOLE = `CASE WHEN abs(num) < 1e15 THEN num::BIGINT WHEN abs(num) < 1e19 THEN TRY_CAST(num::HUGEINT + rest::HUGEINT AS BIGINT) END`;

interface TypeRules {
  readonly kind: number;
  fits(value: Json): boolean;
  /** Whether a pair of that kind fits, and its value. */
  readonly pair: { readonly fits: string; readonly value: string };
}

export const TYPES: Record<ColumnType, TypeRules> = {
  BIGINT: {
    kind: KIND.number,
    fits: (value) =>
      typeof value === 'bigint' ? value >= BIGINTS.min && value <= BIGINTS.max : Number.isSafeInteger(value),
    pair: { fits: `num = floor(num) AND ${WHOLE} IS NOT NULL`, value: WHOLE },
  },
  DOUBLE: {
    kind: KIND.number,
    fits: (value) => typeof value === 'number' || (typeof value === 'bigint' && split(value)[1] === 0),
    pair: { fits: 'rest = 0', value: 'num' },
  },
  TEXT: { kind: KIND.string, fits: (value) => typeof value === 'string', pair: { fits: 'true', value: 'txt' } },
  BOOLEAN: {
    kind: KIND.boolean,
    fits: (value) => typeof value === 'boolean',
    pair: { fits: 'true', value: 'num = 1' },
  },
};

export const columnName = ({ id }: { readonly id: number }): string => `key_${id}`;

const known = new WeakMap<Definitions['key'], Column[]>();

/** In the table's order. */
export function columnsOf({ key: keys }: Definitions): readonly Column[] {
  let columns = known.get(keys);
  if (!columns) {
    columns = [...keys].flatMap(([key, { id, column }]) => (column ? { ...column, key, id } : []));
    known.set(
      keys,
      columns.sort((a, b) => a.place - b.place),
    );
  }
  return columns;
}

/** What a column holds for a value, or null if the value belongs in `pairs`. */
export function cellOf({ type, isList: wantsList }: KeyColumn, value: Json): Cell {
  const item = !wantsList ? value : isList(value) && value.length === 1 ? (value[0] as Json) : null;
  return TYPES[type].fits(item) ? (item as Cell) : null;
}

/** Adds to a table of files the columns that it lacks. */
export async function alignColumns({ transaction, definitions }: Change, prefix: string): Promise<void> {
  const present = (await transaction.rows<[string]>(`SELECT name FROM pragma_table_info('${prefix}files')`)).flat();
  for (const column of columnsOf(definitions).filter((one) => !present.includes(columnName(one))))
    await transaction.run(`ALTER TABLE ${prefix}files ADD COLUMN ${columnName(column)} ${column.type}`);
}

type Tally = [id: number, path: string, kind: number, values: number, wholes: number, texts: number];

/** The column that would hold most of a key's values, if it holds enough of them. */
function bestColumn(tallies: readonly Tally[]): (Omit<KeyColumn, 'place'> & { values: number }) | undefined {
  const countAt = (place: string): number => tallies.reduce((sum, [, path, , n]) => sum + (path === place ? n : 0), 0);
  const choices = tallies.flatMap(([, path, kind, count, wholes, texts]) => {
    const type = (Object.keys(TYPES) as ColumnType[]).find(
      (one) => TYPES[one].kind === kind && (one !== 'BIGINT' || wholes === count),
    );
    if (!type || path === 'i1;' || texts * THRESHOLDS.textRepeats > count) return [];
    return { type, isList: path !== '', values: path === '' ? count : count - countAt('i1;') };
  });
  const [best] = choices.sort((a, b) => b.values - a.values);
  return best && best.values >= countAt('') * THRESHOLDS.column.shareOfKey ? best : undefined;
}

/** Gives a column to each key that has become frequent in a table of pairs, among so many files. Gives true if any has. */
export async function addColumns(change: Change, prefix: string, files: number): Promise<boolean> {
  const tallies = await change.transaction.rows<Tally>(
    `SELECT key, path, kind, count(*), count(*) FILTER (${TYPES.BIGINT.pair.fits}), approx_count_distinct(txt)
      FROM ${prefix}pairs WHERE path IN ('', 'i0;', 'i1;') GROUP BY ALL ORDER BY ALL`,
  );
  const byId = groupBy(tallies, ([id]) => id);
  const least = Math.max(THRESHOLDS.column.values, files * THRESHOLDS.column.shareOfFiles);
  const frequent = [...change.definitions.key].flatMap(([name, key]) => {
    const best = key.column ? undefined : bestColumn(byId.get(key.id) ?? []);
    return best && best.values >= least ? { ...best, name, key } : [];
  });
  const taken = columnsOf(change.definitions).length;
  const chosen = frequent.sort((a, b) => b.values - a.values).slice(0, Math.max(0, THRESHOLDS.columns - taken));
  if (chosen.length === 0) return false;
  for (const [i, { name, key, type, isList }] of chosen.entries())
    change.define('key', name, { ...key, column: { type, isList, place: taken + i }, hasPairs: true });
  known.delete(change.definitions.key);
  for (const tables of new Set(['', prefix])) await alignColumns(change, tables);
  return true;
}

/** The values of one key that may fit its column, for the files of one range of numbers. */
export interface Move {
  readonly key: string;
  readonly firstFile: number;
}

export function movesOf(definitions: Definitions, lastFile: number): Move[] {
  const step = THRESHOLDS.movedAtOnce;
  const starts = Array.from({ length: Math.floor(lastFile / step) + 1 }, (_, i) => i * step);
  return columnsOf(definitions).flatMap(({ key }) =>
    definitions.key.get(key)?.hasPairs ? starts.map((firstFile) => ({ key, firstFile })) : [],
  );
}

/** Gives how many values went from pairs into the column. */
export async function move(
  { transaction, definitions }: Change,
  prefix: string,
  { key, firstFile }: Move,
): Promise<number> {
  const column = columnsOf(definitions).find((one) => one.key === key);
  // The transaction that added it may have failed.
  if (!column) return 0;
  const { kind, pair } = TYPES[column.type];
  const own = `FROM ${prefix}pairs WHERE key = ${column.id} AND file >= ${firstFile} AND file < ${firstFile + THRESHOLDS.movedAtOnce}`;
  const place = column.isList ? `path = 'i0;' AND file IN (SELECT file ${own} AND path = '' AND num = 1)` : "path = ''";
  const fitting = `${own} AND kind = ${kind} AND ${pair.fits} AND ${place}`;
  const count = await transaction.run(
    `UPDATE ${prefix}files SET ${columnName(column)} = value FROM (SELECT file, ${pair.value} AS value ${fitting}) WHERE no = file`,
  );
  if (count) await transaction.run(`DELETE ${own} AND file IN (SELECT file ${fitting})`);
  return count;
}

/** Records that a key has, or no longer has, values outside its column. */
export function notePairs(change: Change, name: string, hasPairs: boolean): void {
  const key = change.definitions.key.get(name) as KeyRecord;
  if (key.column && key.hasPairs !== hasPairs) change.define('key', name, { ...key, hasPairs });
}

export async function notePairedKeys(change: Change): Promise<void> {
  const paired = new Set(await change.column<number>(() => 'SELECT DISTINCT key FROM pairs'));
  for (const { key, id } of columnsOf(change.definitions)) notePairs(change, key, paired.has(id));
}
