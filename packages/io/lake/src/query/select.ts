import type { Column } from '@cadastre/contract/columns';
import type { Value } from '@cadastre/contract/values';
import { at, distinct, once } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import { cast, identifier, listLiteral, literal } from './quote.ts';
import { aliasIfUnneeded } from './withheld.ts';

/** DuckDB's number for the file that a row came from, in the order given. */
export const FILE_INDEX = 'file_index';

const LEAST_LOOKED_UP = 128;

/**
 * SQL for a value that each of the files has one of. DuckDB copies a constant list for every batch of rows that it looks
 * up in it, so a long one is cut into short ones, which are found by halving.
 */
export function perFile(values: readonly Value[], type: string): string {
  const most = Math.max(LEAST_LOOKED_UP, Math.sqrt(values.length));
  const index = `CAST(${FILE_INDEX} AS BIGINT)`;
  const among = (start: number, end: number): string => {
    const own = values.slice(start, end);
    if (own.every((value) => value === own[0])) return cast(literal(at(own, 0)), type);
    if (own.length <= most) return `(${cast(listLiteral(own), `${type}[]`)})[${index} + ${1 - start}]`;
    const half = (start + end) >> 1;
    return `(CASE WHEN ${index} < ${half} THEN ${among(start, half)} ELSE ${among(half, end)} END)`;
  };
  return among(0, values.length);
}

/** With more tests of one column than this, a condition's length counts for more than what DuckDB could skip by it. */
export const MANY_TESTS = 32;

/**
 * Keeps conditions on some columns from being pushed into the scan. There DuckDB would put a `perFile` list in the place of each
 * mention, and set them all up for each file: 44 s for 1,000 ORs on 1,000 files. No filter passes a volatile expression.
 */
export function computedOnce(relation: string, columns: readonly Column[]): string {
  const names = distinct(columns, ({ name }) => fold(name)).map(({ name }) => identifier(name));
  const values = names.map((name) => `CASE WHEN random() < 2 THEN ${name} END AS ${name}`);
  return values.length ? `SELECT * REPLACE (${values.join(', ')}) FROM (${relation})` : relation;
}

/** Asked for as a column, this gives the place of each row's file among the files that are read. */
export const FILE_NUMBER: Column = { name: 'cadastre: file number', type: 'INTEGER' };

/** Gives SQL for `FILE_NUMBER` in a scan of some of these files. */
export function fileNumbering<F>(files: readonly F[]): (scanned: readonly F[]) => string {
  const numbers = once(() => new Map(files.map((file, i) => [file, String(i)])));
  return (scanned) =>
    perFile(
      scanned.map((file) => numbers().get(file) ?? null),
      FILE_NUMBER.type,
    );
}

/** Joins selects two at a time, because the parser's depth limit is reached by a long chain. */
function balanced(selects: readonly string[]): string {
  if (selects.length === 1) return at(selects, 0);
  const half = selects.length >> 1;
  return `(${balanced(selects.slice(0, half))}) UNION ALL (${balanced(selects.slice(half))})`;
}

/** The values of some columns, and what follows the select list. */
export interface Select {
  readonly values: readonly string[];
  readonly from: string;
}

/** The rows of all the selects, as these columns. With no select there are no rows. */
export function unionAll(columns: readonly Column[], selects: readonly Select[]): string {
  if (selects.length === 0)
    return unionAll(columns, [{ values: columns.map(({ type }) => cast('NULL', type)), from: 'WHERE false' }]);
  const names = columns.map(({ name }) => identifier(name));
  const aliasesOf = ({ values }: Select): string[] =>
    values.map((value, i) => aliasIfUnneeded(at(columns, i), value) ?? at(names, i));
  const list = (one: Select): string =>
    aliasesOf(one)
      .map((alias, i) => `${one.values[i]} AS ${alias}`)
      .join(', ') || '1';
  const isPlain = selects.length === 1 && aliasesOf(at(selects, 0)).every((alias, i) => alias === names[i]);
  if (isPlain || names.length === 0) return balanced(selects.map((one) => `SELECT ${list(one)} ${one.from}`));
  // To count a union's rows DuckDB computes its first column, so that must be one that cannot fail.
  const rows = balanced(selects.map((one) => `SELECT NULL, ${list(one)} ${one.from}`));
  return `SELECT ${names.map((name, i) => `#${i + 2} AS ${name}`).join(', ')} FROM (${rows})`;
}
