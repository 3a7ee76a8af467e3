import { isList, type Json } from '@cadastre/core/json';
import type { Cell } from '@cadastre/database/database';
import type { FileSize } from '../dialect.ts';

// DuckDB keeps every value of the metadata, at any depth, as a row of `pairs`, sorted by key and value.

export const PAIR_COLUMNS = `key INTEGER NOT NULL, kind TINYINT NOT NULL, num DOUBLE, rest DOUBLE NOT NULL, txt TEXT,
  path TEXT NOT NULL, file INTEGER NOT NULL, size BIGINT`;

/** `num` holds a boolean as 0 or 1, and a list's length. */
export const KIND = { null: 0, boolean: 1, number: 2, string: 3, list: 4, dictionary: 5 } as const;

/** A number as the nearest double and what that leaves over, which together order large integers exactly. */
export function split(value: number | bigint): [num: number, rest: number] {
  const num = Number(value);
  return [num, typeof value === 'bigint' ? Number(value - BigInt(num)) : 0];
}

/** A member's part of a path. It is hex, so it needs no escaping in a regular expression. */
export function memberPath(name: string): string {
  return `m${Buffer.from(name).toString('hex')};`;
}

/** Sums over a set need not visit `files`, because its rows have this. */
export const sizeOf = ({ size, retired }: FileSize): Cell => (retired ? null : size);

export function addPairs(rows: Cell[][], key: number, value: Json, file: number, size: Cell, path = ''): void {
  if (typeof value === 'string') rows.push([key, KIND.string, null, 0, value, path, file, size]);
  else if (typeof value === 'number') rows.push([key, KIND.number, value, 0, null, path, file, size]);
  else if (typeof value === 'bigint') rows.push([key, KIND.number, ...split(value), null, path, file, size]);
  else if (typeof value === 'boolean') rows.push([key, KIND.boolean, Number(value), 0, null, path, file, size]);
  else if (value === null) rows.push([key, KIND.null, null, 0, null, path, file, size]);
  else if (isList(value)) {
    rows.push([key, KIND.list, value.length, 0, null, path, file, size]);
    for (const [i, item] of value.entries()) addPairs(rows, key, item, file, size, `${path}i${i};`);
  } else {
    rows.push([key, KIND.dictionary, null, 0, null, path, file, size]);
    for (const [name, item] of Object.entries(value)) addPairs(rows, key, item, file, size, path + memberPath(name));
  }
}
