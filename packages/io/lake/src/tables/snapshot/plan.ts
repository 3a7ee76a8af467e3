import { findColumn } from '@cadastre/contract/columns';
import { chosenType } from '@cadastre/contract/read-options';
import type { AssetFormat, ColumnStats, FileContent, Finding, RejectedFile } from '@cadastre/contract/survey';
import type { ColumnMapping, Deletes, TableMetadata } from '@cadastre/contract/table-metadata';
import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { type KeyColumn, sourceOf } from '@cadastre/cost/key';
import { isOutside } from '@cadastre/lake/files/locate';
import { refusal } from '@cadastre/lake/query/refusal';
import { UnreadableError } from '@cadastre/storage/storage';
import pMap from 'p-map';
import type { PlanContext, PlannedFile, TableLocation, TablePlan } from '../format.ts';
import type { FileFinder } from './file-finder.ts';
import { footerReader } from './footers.ts';
import { unreadableTable } from './refusals.ts';

/** A live data file, as a log or a manifest has it. */
export interface SnapshotFile {
  readonly path: string;
  readonly bytes?: number;
  readonly rows?: number;
  /** One item for each of the table's fields. */
  readonly stats: readonly (ColumnStats | null)[];
  /** One for each of the snapshot's `key`, which is `undefined` where the file is not partitioned by that column. */
  readonly values: readonly (Value | undefined)[];
  /** Why it cannot be read. */
  readonly fault?: string;
}

/** The current version of a Delta or Iceberg table, in terms that the two share. */
export interface Snapshot extends Omit<TableMetadata, 'mapping' | 'partialKey' | 'deleteFiles'> {
  readonly format: AssetFormat;
  readonly mapping: ColumnMapping;
  /** By their names, the columns of a type that is not supported, with that type. */
  readonly unsupportedTypes: ReadonlyMap<string, string>;
  /** Every partition column that some file has. */
  readonly key: readonly KeyColumn[];
  readonly files: readonly SnapshotFile[];
  readonly findings?: readonly Finding[];
}

export type MeasuredFile = PlannedFile & { readonly content: NonNullable<PlannedFile['content']> };

export interface SnapshotPlan extends TablePlan {
  readonly files: readonly MeasuredFile[];
  readonly metadata: TableMetadata & { readonly mapping: ColumnMapping };
}

/** The places of the partition columns that make the key: those that every file has, in a type that the user left alone. */
function sharedPlaces({ options }: TableLocation, { key, files }: Snapshot): number[] {
  return [...key.keys()].filter((place) => {
    const { name, type } = sourceOf(at(key, place));
    return (
      (chosenType(options, name) ?? type) === type &&
      files.every(({ values, fault }) => fault || values[place] !== undefined)
    );
  });
}

/** A file's count of nulls includes its deleted rows, so it then says something only if it is none or all. */
export function withDeletes(file: MeasuredFile, deletes: Deletes | undefined): MeasuredFile {
  if (!deletes) return file;
  const { content } = file;
  if (deletes.rows > content.rows)
    throw unreadableTable(`its metadata deletes more rows of ${file.file.path} than that has`);
  const stats = content.stats.map((one): ColumnStats | null =>
    one?.[2] && one[2] !== content.rows && deletes.rows > 0 ? [one[0], one[1], null] : one,
  );
  return { ...file, deletes, content: { ...content, stats } };
}

/**
 * Sets a snapshot's files beside those in storage. A footer is opened only if the metadata has no count of the file's rows,
 * or another size than storage has.
 */
export async function planSnapshot(
  table: TableLocation,
  finder: FileFinder,
  snapshot: Snapshot,
  context: PlanContext,
): Promise<SnapshotPlan> {
  const { format, unsupportedTypes, key: all, files: named, findings = [], ...metadata } = snapshot;
  const { mapping } = metadata;
  const shared = sharedPlaces(table, snapshot);
  const others = [...all.keys()].filter((place) => !shared.includes(place));
  const key = shared.map((place) => at(all, place));
  const held = [...mapping.fields.keys()].filter((i) => !findColumn(key, at(mapping.fields, i).name));
  const fields = held.map((i) => at(mapping.fields, i));
  const schema = { columns: fields.map(({ name, type }) => ({ name, type })) };

  const live = named.filter(({ path }) => !table.isExcluded?.(path));
  const stored = await finder.find(live.map(({ path }) => path));
  const [files, rejected]: [MeasuredFile[], RejectedFile[]] = [[], []];
  const settle = (one: SnapshotFile, outcome: FileContent | string): void => {
    const [file = { path: one.path, bytes: 0 }, partition] = [
      stored(one.path),
      shared.map((place) => one.values[place]),
    ];
    if (typeof outcome === 'string') {
      const known = partition.includes(undefined) ? undefined : (partition as Value[]);
      rejected.push({ ...file, outcome: 'failed', reason: outcome, partition: known });
      return;
    }
    const own = others.flatMap((place, i) => (one.values[place] === undefined ? [] : [[i, one.values[place]]]));
    const partial = own.length ? Object.fromEntries(own) : undefined;
    files.push({ file, partition: partition as Value[], partial, content: { ...outcome, schema } });
  };
  const undescribed = live.filter((one) => {
    const { rows, stats, fault } = one;
    const file = stored(one.path);
    if (!file || fault) settle(one, fault ?? "the table's metadata lists it, but it is not there");
    // Where a moved table's neighbours are is inferred, so one of another size may be another file.
    else if (isOutside(file.path) && file.bytes !== one.bytes)
      settle(one, "its size is not the one in the table's metadata");
    else if (rows === undefined || file.bytes !== one.bytes) return true;
    else settle(one, { rows, stats: held.map((i) => stats[i] ?? null) });
    return false;
  });
  const readFooter = footerReader(table.storage, mapping, fields, schema, context);
  const measure = async (one: SnapshotFile): Promise<void> => {
    try {
      settle(one, await readFooter(stored(one.path) ?? { path: one.path, bytes: 0 }));
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      settle(one, error.message);
    }
  };
  await pMap(undescribed, measure, { concurrency: table.storage.concurrency });

  const columns = mapping.fields.map(({ name, type }) => {
    const foreign = unsupportedTypes.get(name);
    const cause = `it has the type ${foreign}, which is not supported`;
    return { name, type, ...(foreign && { refusal: refusal(name, cause, 'Select the other columns.') }) };
  });
  return {
    format,
    key: key.map(({ name }) => name),
    columns,
    files: files.sort((a, b) => (a.file.path < b.file.path ? -1 : 1)),
    rejected,
    findings,
    metadata: { ...metadata, partialKey: others.length ? others.map((place) => at(all, place).name) : undefined },
  };
}

/** The plan once every file that it needs has been looked for. Its commit tells nothing of files that lie elsewhere. */
export function finished(
  plan: SnapshotPlan,
  finder: FileFinder,
  deleteFiles: TableMetadata['deleteFiles'] = [],
): TablePlan {
  const commit = finder.isBeyondListing ? undefined : plan.metadata.commit;
  return { ...plan, metadata: { ...plan.metadata, commit, deleteFiles: deleteFiles.length ? deleteFiles : undefined } };
}
