import type { Json } from '@cadastre/core/json';
import type { Cell } from '@cadastre/database/database';
import { didOf } from '@cadastre/registry/model';
import type { Change } from '../change.ts';
import type { FileRow } from '../dialect.ts';
import { cellsOf } from '../tables.ts';
import { cellOf, columnsOf, notePairs } from './columns.ts';
import { addPairs, sizeOf } from './pairs.ts';

const GROUPED_FILES = 256;

export const idOf = (change: Change, key: string): number => change.definitions.key.get(key)?.id ?? -1;

/**
 * Writes files into the tables with a prefix, and gives how many pairs that took. With `only`, other keys that have no
 * column get no pairs, since the files have them already.
 */
export async function insertFiles(
  change: Change,
  prefix: string,
  files: readonly FileRow[],
  only?: ReadonlySet<string>,
): Promise<number> {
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
  await change.transaction.insert(`${prefix}files`, rows);
  if (rest.length === 0) return 0;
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
  await change.transaction.insert(`${prefix}pairs`, rest.length > 1 ? pairs() : [...pairs()]);
  return count;
}
