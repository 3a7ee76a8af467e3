import type { Column } from './columns.ts';
import type { CsvDialect, JsonDialect } from './dialects.ts';
import type { Deletes, TableMetadata } from './table-metadata.ts';
import type { TextColumns } from './text-columns.ts';
import type { Value } from './values.ts';

/** Bounds on a column in one file, and its count of nulls. Each is null where it is not known. */
export type ColumnStats = readonly [min: Value, max: Value, nulls: number | null];

/** What a Parquet file says of a field, beyond its type. Engines that are given the file by itself go by it. */
export interface StoredField {
  readonly id?: number;
  /** The name of a nested field in the file, where that is empty or clashes with another. */
  readonly original?: string;
  /** Of bytes that have a fixed length, or of a half-precision float. */
  readonly length?: number;
}

/** A column of one file. In its type, `NULL` stands for whatever the file gives no type. */
export interface FileColumn extends Column {
  /** The same type with the file's own leaves, where DuckDB has no name for one, as for a duration in seconds. */
  readonly physical?: string;
  /** The name in the file, where that is empty or clashes with another. */
  readonly original?: string;
  /** For the column and each field in it, parents first. Left out where the file says nothing more of any. */
  readonly fields?: readonly StoredField[];
  /** How messages name it, where `name` only serves one statement. */
  readonly label?: string;
}

/**
 * What a footer shows of one leaf of a column's type: that it holds no value, that it has nanoseconds although its `type`
 * has none, the digits before the point of a decimal that is too long for bounds, or why it cannot be decoded.
 */
export type LeafFact = readonly [
  column: number,
  leaf: number,
  fact: 'empty' | 'nanoseconds' | { readonly digits?: number; readonly unreadable?: string },
];

/** The columns that a file itself holds. Files that are alike share one. */
export interface FileSchema {
  readonly columns: readonly FileColumn[];
  readonly isGeoParquet?: boolean;
  readonly csv?: CsvDialect;
  readonly json?: JsonDialect;
  /** The order of the table's columns, those in the path included, where the file records it. */
  readonly order?: readonly string[];
}

/** How files of a schema spell their values, if they are text. */
export function textColumnsOf({ csv, json }: FileSchema): TextColumns | undefined {
  return csv ?? json;
}

/** What a file says of itself. It holds for as long as the file is unchanged. */
export interface FileContent {
  /** The rows that are physically in the file, which are what its statistics describe and what a scan reads. */
  readonly rows: number;
  /** One item for each column of the file's schema. */
  readonly stats: readonly (ColumnStats | null)[];
  /** What the statistics of whole columns do not tell. */
  readonly leaves?: readonly LeafFact[];
  /** The combinations of dimension values that `publish` recorded in the file. */
  readonly coverage?: Coverage;
  /** What a reader should know of how a text file was understood. */
  readonly notes?: readonly { readonly column?: string; readonly message: string }[];
}

/** What a table's format says of one of its files. It can change while the file does not, so it is never reused. */
export interface FilePlacement {
  /** One value for each column of the partition key. */
  readonly partition: readonly Value[];
  /** The values that it has for the survey's `partialKey`, by their places there. */
  readonly partial?: Readonly<Record<number, Value>>;
  readonly deletes?: Deletes;
}

export interface FileRecord extends FileContent, FilePlacement {
  /** Below the asset's root, exactly as storage spells it. It is absolute for a file that metadata names elsewhere. */
  readonly path: string;
  readonly bytes: number;
  /** Modification time or ETag. Published manifests have none, because copying a package changes it. */
  readonly stamp?: string;
  readonly sha256?: string;
  /** Index into the survey's `schemas`. */
  readonly schema: number;
  /** Set where `stats` is decoded on demand. */
  statsAt?(index: number): ColumnStats | null | undefined;
}

/** One item of a file's `stats`, for which the other columns need not be decoded. */
export function statsAt(file: FileRecord, index: number): ColumnStats | null | undefined {
  return file.statsAt ? file.statsAt(index) : file.stats[index];
}

/** Some neighbouring files of a table, whose records are loaded together. */
export interface FileSegment {
  readonly count: number;
  /** Names its content, if it is stored. */
  readonly id?: string;
  /** If it is stored, the survey's numbers of the schemas that its files have. */
  readonly schemas?: readonly number[];
  /** For each key column, ranges that hold all its values here. Null has a range of its own, with a count of one. */
  readonly ranges?: readonly (readonly ColumnStats[])[];
  /** Each call gives new objects. */
  records(): readonly FileRecord[];
}

/** A table's files in path order: every record, or segments of them. */
export type FileList = readonly FileRecord[] | { readonly segments: readonly FileSegment[] };

export function segmentsIn(files: FileList): readonly FileSegment[] {
  return 'segments' in files ? files.segments : [{ count: files.length, records: () => files }];
}

/** Every record, with one segment loaded at a time. */
export function* recordsIn(files: FileList): Generator<FileRecord, undefined> {
  for (const segment of segmentsIn(files)) yield* segment.records();
}

/** The rows that a file adds to its table. */
export function liveRows({ rows, deletes }: Pick<FileRecord, 'rows' | 'deletes'>): number {
  return rows - (deletes?.rows ?? 0);
}

/** Stands for which of a file's rows are deleted, if any are. */
export const deletesOf = ({ deletes }: FileRecord): string | undefined => (deletes?.rows ? deletes.digest : undefined);

/** Whether a stored record still describes a file, so that the file need not be opened. Surveys, drift and queries all ask this. */
export function canReuse(
  record: Pick<FileRecord, 'bytes' | 'stamp'>,
  now: Pick<FileRecord, 'bytes' | 'stamp'>,
): boolean {
  return record.stamp !== undefined && record.stamp === now.stamp && record.bytes === now.bytes;
}

export interface Coverage {
  readonly dimensions: readonly Column[];
  readonly combinations: readonly (readonly Value[])[];
}

/** A data file that is under an asset's root but is no part of the asset. */
export interface RejectedFile {
  readonly path: string;
  readonly bytes: number;
  readonly stamp?: string;
  readonly outcome: 'skipped' | 'failed';
  readonly reason: string;
  /** Where its path gives them, the key's values, so that a query of other partitions is known not to need it. */
  readonly partition?: readonly Value[];
}

/** An inconsistency that does not stop the asset from being read. */
export interface Finding {
  readonly code:
    | 'key-order'
    | 'key-disagrees'
    | 'null-spelling'
    | 'missing-column'
    | 'mixed-types'
    | 'csv'
    | 'json'
    | 'layout'
    | 'package'
    | 'unreadable-column'
    | 'unread-files';
  readonly message: string;
}

/** Each `format` that users and stored state see, with the table format and the file format that it stands for. */
export const ASSET_FORMATS = {
  parquet: { table: 'hive', file: 'parquet', layout: 'columnar' },
  csv: { table: 'hive', file: 'csv', layout: 'row' },
  jsonl: { table: 'hive', file: 'jsonl', layout: 'row' },
  delta: { table: 'delta', file: 'parquet', layout: 'columnar' },
  iceberg: { table: 'iceberg', file: 'parquet', layout: 'columnar' },
} as const;

/** Only for showing and storing. To decide anything, ask `formatsOf` in `lake` what the format can do. */
export type AssetFormat = keyof typeof ASSET_FORMATS;

/** What was measured of an asset's files. It is always computed, never typed in. */
export interface Survey extends TableMetadata {
  readonly format: AssetFormat;
  /** Names of columns, or of columns derived from them, such as `month(placed_at)`. */
  readonly partitionKey: readonly string[];
  readonly columns: readonly Column[];
  /** Live rows. */
  readonly rows: number;
  readonly bytes: number;
  readonly schemas: readonly FileSchema[];
  /** Read them through `fileIndexOf` in `cost`. */
  readonly files: FileList;
  readonly rejected: readonly RejectedFile[];
  readonly findings: readonly Finding[];
  /** The columns that cannot be read exactly. Whatever needs their values fails with the message. */
  readonly unreadable?: readonly { readonly name: string; readonly message: string }[];
  /** The columns whose type the user chose. Only their values may be rounded to fit it. */
  readonly chosen?: readonly string[];
  /** The readers and options that it was made with. Under others, its files have to be read again. */
  readonly readWith?: string;
}

/** A survey that holds every record itself, as a manifest's does. */
export interface InlineSurvey extends Survey {
  readonly files: readonly FileRecord[];
}

/** The data files that could not be read, whose rows the table lacks. */
export function failedFiles({ rejected }: Survey): RejectedFile[] {
  return rejected.filter(({ outcome }) => outcome === 'failed');
}
