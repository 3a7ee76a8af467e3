import { type Column, findColumn, namesOf } from '@cadastre/contract/columns';
import {
  canReuse,
  type FileRecord,
  type FileSchema,
  failedFiles,
  liveRows,
  type RejectedFile,
  type Survey,
} from '@cadastre/contract/survey';
import { canonical, type Value } from '@cadastre/contract/values';
import { at, memoized, sum } from '@cadastre/core/collections';
import { sameName } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import type { KeyColumn } from '@cadastre/cost/key';
import { type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import pMap from 'p-map';
import type { FileReader } from '../files/read-files.ts';
import type { Reading } from '../files/reading.ts';
import type { TableLocation, TablePlan } from '../tables/format.ts';
import { formatsOf, recogniseFormat } from '../tables/formats.ts';
import { derivedKeyColumn } from './derived-key.ts';
import { columnFindings, csvFindings, keyColumn, keyFindings, mergeColumns, type Parts } from './merge.ts';

const byPath = (a: { path: string }, b: { path: string }): number => (a.path < b.path ? -1 : Number(a.path > b.path));

async function readAll(table: TableLocation, plan: TablePlan, reader: FileReader, previous: Survey | undefined) {
  const known = previous && (await fileIndexOf(previous).lookUp(plan.files.map(({ file }) => file.path)));
  const unchanged = (file: StoredFile): Reading | undefined => {
    const record = known?.get(file.path);
    if (!previous || !record || !canReuse(record, file)) return undefined;
    return { ...record, schema: at(previous.schemas, record.schema) };
  };
  const format = formatsOf(plan).file;
  const rejected: RejectedFile[] = [...plan.rejected];
  const readings = await pMap(
    plan.files,
    async ({ file }) => {
      try {
        return unchanged(file) ?? (await reader.read(table.storage, file, format));
      } catch (error) {
        if (!(error instanceof UnreadableError)) throw error;
        rejected.push({ ...file, outcome: 'failed', reason: error.message });
        return undefined;
      }
    },
    { concurrency: format.hasFooter ? table.storage.concurrency : 1 },
  );
  const schemas: FileSchema[] = [];
  const numberOfText = memoized((text: string) => schemas.push(JSON.parse(text)) - 1);
  const numberOf = memoized((schema: FileSchema) => numberOfText(JSON.stringify(schema)));
  const files: FileRecord[] = [];
  readings.forEach((reading, i) => {
    if (!reading) return;
    const { file, ...placement } = at(plan.files, i);
    const { rows, stats, coverage, notes } = reading;
    const { path, bytes, stamp } = file;
    files.push({ path, bytes, stamp, rows, schema: numberOf(reading.schema), ...placement, stats, coverage, notes });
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
  table: TableLocation,
  listing: readonly StoredFile[],
  reader: FileReader,
  previous?: Survey,
): Promise<Survey> {
  const sorted = listing.toSorted(byPath);
  const plan = await recogniseFormat(table, sorted).plan(table, sorted);
  const { schemas, rejected, ...read } = await readAll(table, plan, reader, previous);
  const declared = plan.columns ?? table.declared ?? [];
  const stored = mergeColumns({ schemas, files: read.files });
  const key = plan.key.map((name, i): KeyColumn => {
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
      return promised && formatsOf(plan).file.isText ? promised : { ...column, name: promised?.name ?? column.name };
    });
  const columns =
    plan.columns ?? [...carried, ...key.filter(({ derived }) => !derived)].sort((a, b) => place(a) - place(b));
  const files = withoutPersonal(parts, table.personal);
  return {
    format: plan.format,
    partitionKey: namesOf(key),
    columns,
    rows: sum(files, liveRows),
    bytes: sum(files, ({ bytes }) => bytes),
    schemas,
    files,
    rejected: rejected.sort(byPath),
    findings: [
      ...plan.findings,
      ...key.flatMap((column, position) => keyFindings(parts, column, position)),
      ...columns.flatMap((column) => (findColumn(key, column.name) ? [] : columnFindings(parts, column))),
      ...csvFindings({ schemas, files }),
    ],
  };
}

/** With no file there is no table, unless its metadata still gives its columns. */
export function isEmpty(survey: Survey): boolean {
  return fileIndexOf(survey).count === 0 && !formatsOf(survey).table.statesColumns;
}

/** Why a new survey must not replace the last. A file that was read before and cannot be now is most often being rewritten. */
export async function regression(before: Survey | undefined, after: Survey): Promise<string | undefined> {
  const failed = failedFiles(after);
  if (failed.length === 0) return undefined;
  const known = before && (await fileIndexOf(before).lookUp(failed.map(({ path }) => path)));
  const lost = failed.find(({ path }) => known?.has(path)) ?? (isEmpty(after) ? failed[0] : undefined);
  return lost && `${lost.path}: ${lost.reason}`;
}
