import { at, groupBy } from '@cadastre/core/collections';
import { jsonText, type Metadata, parseJson } from '@cadastre/core/json';
import { compareText } from '@cadastre/core/text';
import type { Cell } from '@cadastre/database/database';
import type { FileDetail } from '../inputs.ts';
import { didOf, type FileName, type Named, type RegistryFile } from '../model.ts';
import type { Change, View } from './change.ts';
import type { Definitions } from './definitions.ts';
import type { Dialect, FileRow, Statement } from './dialect.ts';
import { cellsOf, FILE_FIELDS } from './tables.ts';

/** A file's number, and its record as JSON text. */
export type FileLine = [no: number, text: string];

/** How many files one statement of a large change handles. */
export const FILES_AT_ONCE = 10_000;

const ALREADY_JSON = new Set(['size', 'checksums', 'retired']);
const NEVER_NULL = new Set(['fid', 'namespace', 'name', 'created_timestamp']);

/** The parts of the JSON of the row `f`. The store writes it, many times as fast as this process would. */
function recordParts({ json }: Dialect, withMetadata = false): string {
  const members = FILE_FIELDS.map((field, i) => `'${i ? ',' : '{'}"${field}":', ${fieldJson(field, json)}`);
  return `${members.join(', ')}, ${withMetadata ? `',"metadata":', f.metadata::TEXT, ` : ''}'}'`;
}

function fieldJson(field: (typeof FILE_FIELDS)[number], json: Dialect['json']): string {
  if (ALREADY_JSON.has(field)) return `f.${field}::TEXT`;
  const column = `f.${field}`;
  // DuckDB would end a whole time with ".0", which PostgreSQL and JavaScript do not.
  const text = field.endsWith('_timestamp')
    ? `CASE WHEN ${column} = trunc(${column}) THEN ${column}::BIGINT::TEXT ELSE ${json(column)} END`
    : json(column);
  return NEVER_NULL.has(field) ? text : `coalesce(${text}, 'null')`;
}

/** The columns of a `FileLine` for the row `f`. */
export function lineColumns(dialect: Dialect, withMetadata?: boolean): string {
  return `f.no, concat(${recordParts(dialect, withMetadata)})`;
}

/** The row `f` as `framed` would write its record. */
export function framedColumn(s: Statement, prefix: string, withMetadata?: boolean): string {
  return `concat(${s.bind(prefix)}, ${recordParts(s.dialect, withMetadata)}, ${s.bind('\n')})`;
}

export const recordOf = (text: string): RegistryFile => parseJson(text) as unknown as RegistryFile;

/** An id has no colon and a DID has one, so one text can be either. */
const isDid = (spec: string): boolean => spec.includes(':');

/** So few are bound, which lets the store use the same statement again. */
const FEW_SPECS = 8;

/** A statement for the files with these ids or DIDs. Each kind has its own part, so that each uses its index. */
function bySpec({ dialect }: View, columns: string, specs: readonly string[], s: Statement): string {
  const parts = [...groupBy(specs, isDid)].map(([byName, same]) => {
    const column = byName ? dialect.did : 'f.fid';
    return (same.length > FEW_SPECS && dialect.byIndex?.(column, same)) || s.among(column, same);
  });
  return parts.map((test) => `SELECT ${columns} FROM files f WHERE ${test}`).join(' UNION ALL ');
}

export type FoundFile = FileName & { readonly no: number };

/** By id and by DID, the files that exist. */
export async function findFiles(view: View, specs: readonly string[]): Promise<Map<string, FoundFile>> {
  const found = new Map<string, FoundFile>();
  if (specs.length === 0) return found;
  const rows = await view.rows<[number, string, string, string]>((s) =>
    bySpec(view, 'no, fid, namespace, name', specs, s),
  );
  for (const [no, fid, namespace, name] of rows) {
    const file = { no, fid, namespace, name };
    found.set(fid, file).set(didOf(file), file);
  }
  return found;
}

const PLAIN_COLUMNS = `f.no, ${FILE_FIELDS.map((field) => `f.${field}`).join(', ')}`;

/** A record's text from the cells of `FILE_FIELDS`, and then of its metadata if that was read. */
function recordText(cells: readonly Cell[]): string {
  const members = cells.map((cell, i) => {
    const field = FILE_FIELDS[i] ?? 'metadata';
    return `"${field}":${field === 'metadata' || ALREADY_JSON.has(field) ? cell : jsonText(cell)}`;
  });
  return `{${members.join(',')}}`;
}

/** The text that the store will write for a file that it does not have yet. */
export function rowText(row: FileRow, withMetadata?: boolean): string {
  return recordText(cellsOf(row).slice(1, withMetadata ? undefined : -1));
}

/** A record's text with more members. */
export function extended(text: string, members: object): string {
  const more = jsonText(members);
  return more === '{}' ? text : `${text.slice(0, -1)},${more.slice(1)}`;
}

export async function linesBySpec(view: View, specs: readonly string[], withMetadata?: boolean): Promise<FileLine[]> {
  if (specs.length === 0) return [];
  if (specs.length > FEW_SPECS)
    return view.rows<FileLine>((s) => bySpec(view, lineColumns(s.dialect, withMetadata), specs, s));
  // For a few files, the store takes longer to plan how to write their JSON than to find them.
  const columns = withMetadata ? `${PLAIN_COLUMNS}, f.metadata::TEXT` : PLAIN_COLUMNS;
  const rows = await view.rows<[number, ...Cell[]]>((s) => bySpec(view, columns, specs, s));
  return rows.map(([no, ...cells]) => [no, recordText(cells)]);
}

export async function readFiles(view: View, numbers: readonly number[]): Promise<FileRow[]> {
  const lines = await view.rows<FileLine>(
    (s) => `SELECT ${lineColumns(s.dialect, true)} FROM files f WHERE ${s.among('f.no', numbers, 'INTEGER')}`,
  );
  return lines.map(([no, text]) => ({ ...recordOf(text), no }) as FileRow).sort((a, b) => a.no - b.no);
}

/** By file number, its parents or children in id order. */
export async function relativesOf(
  view: View,
  numbers: readonly number[],
  side: 'parent' | 'child',
): Promise<Map<number, FileName[]>> {
  const own = side === 'parent' ? 'child' : 'parent';
  const rows = await view.rows<[number, string, string, string]>(
    (s) => `SELECT l.${own}, f.fid, f.namespace, f.name FROM links l JOIN files f ON f.no = l.${side}
      WHERE ${s.among(`l.${own}`, numbers, 'INTEGER')} ORDER BY f.fid`,
  );
  const groups = [...groupBy(rows, ([no]) => no)];
  return new Map(groups.map(([no, all]) => [no, all.map(([, fid, namespace, name]) => ({ fid, namespace, name }))]));
}

/** Parents, then children. For one file, reading its links and then their names is several times as fast as a join. */
async function provenanceOf(view: View, numbers: readonly number[]): Promise<Map<number, FileName[]>[]> {
  const [own] = numbers;
  if (own === undefined || numbers.length > 1) {
    return [await relativesOf(view, numbers, 'parent'), await relativesOf(view, numbers, 'child')];
  }
  const links = await view.rows<[relative: number, isParent: boolean]>(
    (s) => `SELECT parent, true FROM links WHERE child = ${s.bind(own, 'INTEGER')}
      UNION ALL SELECT child, false FROM links WHERE parent = ${s.bind(own, 'INTEGER')}`,
  );
  const isParent = new Map(links);
  const names = links.length
    ? await view.rows<[number, string, string, string]>(
        (s) => `SELECT no, fid, namespace, name FROM files WHERE ${s.among('no', [...isParent.keys()], 'INTEGER')}`,
      )
    : [];
  // Sorting a few rows would double the time of the statement.
  names.sort(([, a], [, b]) => compareText(a, b));
  return [true, false].map((side) => {
    const relatives = names.filter(([no]) => isParent.get(no) === side);
    return new Map([[own, relatives.map(([, fid, namespace, name]) => ({ fid, namespace, name }))]]);
  });
}

export async function datasetsOf(view: View, numbers: readonly number[]): Promise<Map<number, Named[]>> {
  const rows = await view.rows<[number, string, string]>(
    (s) => `SELECT m.file, d.namespace, d.did FROM members m JOIN datasets d ON d.id = m.dataset
      WHERE ${s.among('m.file', numbers, 'INTEGER')} ORDER BY d.did`,
  );
  const groups = [...groupBy(rows, ([no]) => no)];
  return new Map(
    groups.map(([no, all]) => [
      no,
      all.map(([, namespace, did]) => ({ namespace, name: did.slice(namespace.length + 1) })),
    ]),
  );
}

/** The records' text, with the provenance and datasets that are asked for. */
export async function detailed(view: View, lines: readonly FileLine[], detail: FileDetail): Promise<string[]> {
  const numbers = lines.map(([no]) => no);
  const extras: [string, Map<number, unknown>][] = [];
  if (detail.provenance && lines.length) {
    const sides = await provenanceOf(view, numbers);
    extras.push(['parents', at(sides, 0)], ['children', at(sides, 1)]);
  }
  if (detail.datasets && lines.length) extras.push(['datasets', await datasetsOf(view, numbers)]);
  if (extras.length === 0) return lines.map(([, text]) => text);
  return lines.map(([no, text]) =>
    extended(text, Object.fromEntries(extras.map(([field, byNo]) => [field, byNo.get(no) ?? []]))),
  );
}

const isNestedValue = (value: unknown): boolean => typeof value === 'object' && value !== null;

/** Whether storing the files leaves the list of keys as it is. */
export function hasKnownKeys({ key }: Definitions, files: readonly { readonly metadata: Metadata }[]): boolean {
  return files.every(({ metadata }) =>
    Object.entries(metadata).every(([name, value]) => {
      const known = key.get(name);
      return known?.isUsed && (known.isNested || !isNestedValue(value));
    }),
  );
}

/** The files' metadata keys, and whether each holds a list or a dictionary. */
export function keysOf(files: readonly { readonly metadata: Metadata }[]): Map<string, boolean> {
  const keys = new Map<string, boolean>();
  for (const { metadata } of files) {
    for (const name in metadata) {
      if (isNestedValue(metadata[name])) keys.set(name, true);
      else if (!keys.has(name)) keys.set(name, false);
    }
  }
  return keys;
}

/** The keys of files that no query sees yet get their ids, but do not count as used. */
export function noteKeys(change: Change, keys: Iterable<readonly [string, boolean]>, areSeen = true): void {
  for (const [name, nests] of keys) {
    const known = change.definitions.key.get(name);
    const [isUsed, isNested] = [known?.isUsed || areSeen, known?.isNested || nests];
    if (known?.isUsed === isUsed && known.isNested === isNested) continue;
    change.define('key', name, { ...known, id: known?.id ?? change.definitions.key.size, isUsed, isNested });
  }
}

/** Any number that a file had in a draft is replaced. V8 is three times slower to add a member to a spread copy. */
export function numbered(files: readonly Omit<FileRow, 'no'>[], first: number): FileRow[] {
  return files.map((file, i) => Object.assign({ no: 0, ...file }, { no: first + i }));
}

/** Stores new files, and gives them with their numbers. */
export async function addFiles(change: Change, files: readonly Omit<FileRow, 'no'>[]): Promise<FileRow[]> {
  if (files.length === 0) return [];
  const rows = numbered(files, await change.takeNumbers(files.length));
  await addNumberedFiles(change, rows);
  return rows;
}

export function addNumberedFiles(change: Change, rows: readonly FileRow[]): Promise<void> {
  noteKeys(change, keysOf(rows));
  return change.tables.addFiles(change, rows);
}

/** Stores the files' new state, or without one removes their rows. */
export async function replaceFiles(
  change: Change,
  before: readonly FileRow[],
  after?: readonly FileRow[],
): Promise<void> {
  if (before.length === 0) return;
  noteKeys(change, keysOf(after ?? []));
  await change.tables.replaceFiles(change, before, after);
  const dropped = new Set(before.flatMap(({ metadata }) => Object.keys(metadata)));
  for (const { metadata } of after ?? []) for (const key in metadata) dropped.delete(key);
  if (dropped.size === 0) return;
  for (const key of await change.tables.keysInUse(change, [...dropped])) dropped.delete(key);
  for (const key of dropped) {
    const known = change.definitions.key.get(key);
    if (known) change.define('key', key, { ...known, isUsed: false });
  }
}

/** Removes files with their links and memberships. */
export async function removeFiles(change: Change, files: readonly FileRow[]): Promise<void> {
  if (files.length === 0) return;
  const among = (column: string, s: Statement): string =>
    s.among(
      column,
      files.map(({ no }) => no),
      'INTEGER',
    );
  await change.run(
    (s) => `UPDATE datasets SET file_count = file_count - gone.n
      FROM (SELECT dataset, count(*) AS n FROM members WHERE ${among('file', s)} GROUP BY dataset) gone WHERE id = gone.dataset`,
  );
  await change.run((s) => `DELETE FROM members WHERE ${among('file', s)}`);
  for (const side of ['parent', 'child']) await change.run((s) => `DELETE FROM links WHERE ${among(side, s)}`);
  await replaceFiles(change, files);
}
