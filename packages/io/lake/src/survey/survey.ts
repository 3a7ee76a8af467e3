import { type Column, findColumn, namesOf } from '@cadastre/contract/columns';
import type { FileRecord, FileSchema, RejectedFile, Survey } from '@cadastre/contract/survey';
import { canonical, type Value } from '@cadastre/contract/values';
import { at, memoized, sum } from '@cadastre/core/collections';
import { sameName } from '@cadastre/core/text';
import type { KeyColumn } from '@cadastre/cost/key';
import { type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import pMap from 'p-map';
import { type FileReader, unchangedIn } from '../files/read-files.ts';
import { DELTA_LOG, kindOfFile, refusalOf } from '../tables/file-kinds.ts';
import { hiveLayout, type Layout } from '../tables/hive/layout.ts';
import type { Table } from '../tables/table.ts';
import { derivedKeyColumn } from './derived-key.ts';
import { columnFindings, csvFindings, keyColumn, keyFindings, mergeColumns, type Parts } from './merge.ts';

const byPath = (a: { path: string }, b: { path: string }): number => (a.path < b.path ? -1 : Number(a.path > b.path));

async function layoutOf(table: Table, files: readonly StoredFile[]): Promise<Layout> {
  // A file that was named is data whatever it is called, and anything but Parquet is tried as CSV.
  if (table.file !== undefined) return hiveLayout(files, kindOfFile(table.file.replace(/^[_.]+/, '')).format ?? 'csv');
  for (const { path } of files) {
    const refusal = refusalOf(path);
    if (refusal) throw new UnreadableError(`${refusal.folder && `${refusal.folder} is `}${refusal.reason}`);
    const log = path.indexOf(`/${DELTA_LOG}`);
    if (log > 0) throw new UnreadableError(`${path.slice(0, log)} is a Delta table of its own. Scan it on its own`);
  }
  if (!files.some(({ path }) => path.startsWith(DELTA_LOG))) return hiveLayout(files);
  const { deltaLayout } = await import('../tables/delta/delta.ts');
  return deltaLayout(table, files);
}

async function readAll(table: Table, layout: Layout, reader: FileReader, previous: Survey | undefined) {
  const unchanged = unchangedIn(previous);
  const format = layout.format === 'csv' ? 'csv' : 'parquet';
  const rejected: RejectedFile[] = [...layout.rejected];
  const readings = await pMap(
    layout.placed,
    async ({ file }) => {
      try {
        return unchanged(file) ?? (await reader.read(table.storage, file, format));
      } catch (error) {
        if (!(error instanceof UnreadableError)) throw error;
        rejected.push({ ...file, outcome: 'failed', reason: error.message });
        return undefined;
      }
    },
    // CSV files are read through the engine's one connection.
    { concurrency: format === 'csv' ? 1 : table.storage.concurrency },
  );
  const schemas: FileSchema[] = [];
  const numberOfText = memoized((text: string) => schemas.push(JSON.parse(text)) - 1);
  const numberOf = memoized((schema: FileSchema) => numberOfText(JSON.stringify(schema)));
  const files: FileRecord[] = [];
  readings.forEach((reading, i) => {
    if (!reading) return;
    const { file, values } = at(layout.placed, i);
    const { rows, stats, coverage, notes } = reading;
    const { path, bytes, stamp } = file;
    files.push({
      path,
      bytes,
      stamp,
      rows,
      schema: numberOf(reading.schema),
      partition: values,
      stats,
      coverage,
      notes,
    });
  });
  return { schemas, files, rejected };
}

/** Gives partition values their one spelling, and sets aside files whose values are not of the key's type. */
function typePartitions(files: readonly FileRecord[], key: readonly Column[], rejected: RejectedFile[]): FileRecord[] {
  const typers = key.map(({ type }) =>
    memoized((text: Value) =>
      text === null ? null : (canonical(type, text) ?? (/^null$/i.test(text) ? null : undefined)),
    ),
  );
  return files.flatMap((file) => {
    const partition = file.partition.map((text, i) => at(typers, i)(text));
    const wrong = partition.indexOf(undefined);
    if (wrong < 0) return { ...file, partition: partition as Value[] };
    const { name, type } = at(key, wrong);
    const reason = `"${file.partition[wrong]}" in its path is not a value of ${name}, which is ${type}. Rename the folder`;
    rejected.push({ path: file.path, bytes: file.bytes, stamp: file.stamp, outcome: 'failed', reason });
    return [];
  });
}

function withoutPersonal({ schemas, files }: Parts, personal: readonly string[] = []): readonly FileRecord[] {
  if (personal.length === 0) return files;
  const isPersonal = (name = ''): boolean => personal.some((other) => sameName(other, name));
  const masks = schemas.map(({ columns }) => columns.map(({ name }) => isPersonal(name)));
  return files.map((file) => ({
    ...file,
    stats: file.stats.map((stats, i) => (stats && masks[file.schema]?.[i] ? [null, null, stats[2]] : stats)),
    notes: file.notes?.filter(({ column }) => !isPersonal(column)),
  }));
}

/**
 * Measures a table from a listing of its files. `publish`, `scan`, `drift` and `refresh` all use this. Files that an
 * earlier survey has with the same size and stamp are not opened again.
 *
 * Throws `UnreadableError` for a table that cannot be read correctly at all.
 */
export async function surveyTable(
  table: Table,
  listing: readonly StoredFile[],
  reader: FileReader,
  previous?: Survey,
): Promise<Survey> {
  const layout = await layoutOf(table, listing.toSorted(byPath));
  const { schemas, rejected, ...read } = await readAll(table, layout, reader, previous);
  const declared = layout.columns ?? table.declared ?? [];
  const stored = mergeColumns({ schemas, files: read.files });
  const key = layout.key.map((name, i): KeyColumn => {
    const values = [...new Set(read.files.map(({ partition }) => partition[i] ?? null))].filter((v) => v !== null);
    const derived = derivedKeyColumn({ schemas, files: read.files }, stored, name, i);
    if (derived) return derived;
    const recorded = findColumn(read.files[0]?.coverage?.dimensions ?? [], name);
    return keyColumn(name, values, findColumn(declared, name), findColumn(stored, name) ?? recorded);
  });
  const parts: Parts = { schemas, files: typePartitions(read.files, key, rejected) };

  const order = declared.length ? namesOf(declared) : (schemas[0]?.order ?? []);
  const place = ({ name }: Column): number => order.findIndex((other) => sameName(other, name)) + 1 || order.length + 1;
  const carried = stored
    .filter(({ name }) => !findColumn(key, name))
    .map((column) => {
      const promised = findColumn(declared, column.name);
      return promised && layout.format === 'csv' ? promised : { ...column, name: promised?.name ?? column.name };
    });
  const columns =
    layout.columns ?? [...carried, ...key.filter(({ derived }) => !derived)].sort((a, b) => place(a) - place(b));
  const files = withoutPersonal(parts, table.personal);
  return {
    format: layout.format,
    partitionKey: namesOf(key),
    columns,
    rows: sum(files, ({ rows }) => rows),
    bytes: sum(files, ({ bytes }) => bytes),
    schemas,
    files,
    rejected: rejected.sort(byPath),
    findings: [
      ...layout.findings,
      ...key.flatMap((column, position) => keyFindings(parts, column, position)),
      ...columns.flatMap((column) => (findColumn(key, column.name) ? [] : columnFindings(parts, column))),
      ...csvFindings({ schemas, files }),
    ],
  };
}

/** A table with no columns has nothing that could be read. An empty Delta table still has its log's. */
export function isEmpty(survey: Survey): boolean {
  return survey.files.length === 0 && survey.format !== 'delta';
}
