import { type Column, namesOf } from '@cadastre/contract/columns';
import { chosenType } from '@cadastre/contract/read-options';
import { type FileRecord, failedFiles, liveRows, type Survey } from '@cadastre/contract/survey';
import { sum } from '@cadastre/core/collections';
import { sameName } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import type { StoredFile } from '@cadastre/storage/storage';
import { PackedRecord } from '../file-index/packed-record.ts';
import { fileListOf, mapRecords } from '../file-index/split.ts';
import type { FileReader } from '../files/read-files.ts';
import type { Parts } from '../files/reading.ts';
import { inPathOrder } from '../tables/digest.ts';
import type { TableLocation, TablePlan } from '../tables/format.ts';
import { formatsOf, recogniseFormat } from '../tables/formats.ts';
import { mergeColumns } from './merge.ts';
import { noteFindings } from './notes.ts';
import { withTypedKey } from './partitions.ts';
import { readPlanned } from './read-planned.ts';
import { readWith } from './read-with.ts';
import { tableColumns } from './table-columns.ts';

/** The files without the bounds of some columns. */
function withoutBounds({ schemas, files }: Parts, isHidden: (column: Column) => boolean): readonly FileRecord[] {
  const masks = schemas.map(({ columns }) => columns.map(isHidden));
  if (!masks.some((mask) => mask.includes(true))) return files;
  return mapRecords(files, (file) => ({
    ...file,
    stats: file.stats.map((stats, i) => (stats && masks[file.schema]?.[i] ? [null, null, stats[2]] : stats)),
  }));
}

/** The files as a survey keeps them. */
function keptFiles(table: TableLocation, { key }: TablePlan, parts: Parts): readonly FileRecord[] {
  const { personal = [] } = table;
  const isPersonal = (name = ''): boolean => personal.some((other) => sameName(other, name));
  // Bounds do not hold for values that are rounded to a chosen type. A key's values come from the paths.
  const isRetyped = ({ name, type }: Column): boolean =>
    (chosenType(table.options, name) ?? type) !== type && !key.some((other) => sameName(other, name));
  const files = withoutBounds(parts, (column) => isPersonal(column.name) || isRetyped(column));
  // A manifest has to be the same from any release.
  if (table.format === 'product') return files.map(({ leaves, notes, ...file }) => file);
  if (personal.length === 0) return files;
  return files.map((file) =>
    file.notes ? PackedRecord.with(file, { notes: file.notes.filter(({ column }) => !isPersonal(column)) }) : file,
  );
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
  const sorted = inPathOrder(listing);
  const plan = await recogniseFormat(table, sorted).plan(table, sorted, { reader, previous });
  const read = await readPlanned(table, plan, reader, previous);
  const { schemas } = read;
  const kept = keptFiles(table, plan, read);
  // Types follow from what is kept of the files, so that a refresh agrees with a first scan.
  const stored = mergeColumns({ schemas, files: kept }, formatsOf(plan).file.isText);
  const plain = stored.map(({ name, type }) => ({ name, type: chosenType(table.options, name) ?? type }));
  const { key, rejected, findings: keyFindings, ...parts } = withTypedKey(table, plan, read, plain);
  const { columns, findings: columnFindings, ...marks } = tableColumns(table, plan, parts, stored, key);
  // Typing the key changes a record only where its path spells a value in another way, as in `month=06`.
  const files = read.files.every((file, i) => file === parts.files[i]) ? kept : keptFiles(table, plan, parts);
  return {
    format: plan.format,
    partitionKey: namesOf(key),
    columns,
    rows: sum(files, liveRows),
    bytes: sum(files, ({ bytes }) => bytes),
    schemas,
    files: table.format === 'product' ? files : fileListOf(files),
    rejected: inPathOrder(rejected),
    findings: [
      ...plan.findings,
      ...keyFindings,
      ...columnFindings,
      ...noteFindings({ schemas, files }, plan.format === 'jsonl' ? 'json' : 'csv'),
    ],
    ...marks,
    ...plan.metadata,
    readWith: readWith(table),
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
