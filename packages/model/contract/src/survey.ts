import type { Column } from './columns.ts';
import type { Value } from './values.ts';

/** Bounds on a column in one file, and its count of nulls. Each is null where it is not known. */
export type ColumnStats = readonly [min: Value, max: Value, nulls: number | null];

/** How a CSV file was saved. */
export interface CsvDialect {
  readonly delimiter: string;
  /** Lines above the header. */
  readonly skip: number;
  /** Fields on each line, counting empty ones at the end that have no name. */
  readonly width: number;
  /** Whether fields are padded with spaces. */
  readonly padded: boolean;
  /** Set when DuckDB cannot read the file as it is, for its encoding, line ends or title. */
  readonly rewrite: boolean;
  readonly compressed: boolean;
  /** Whether it has lines of delimiters alone, as spreadsheets save an empty row. */
  readonly emptyRows: boolean;
  /** Columns whose numbers have a decimal comma. */
  readonly decimalComma: readonly string[];
}

/** The columns that a file itself holds. Files that are alike share one. */
export interface FileSchema {
  readonly columns: readonly Column[];
  readonly csv?: CsvDialect;
  /** The order of the table's columns, those in the path included, where the file records it. */
  readonly order?: readonly string[];
}

export interface FileRecord {
  /** Below the asset's root, exactly as storage spells it. */
  readonly path: string;
  readonly bytes: number;
  /** Modification time or ETag. Published manifests have none, because copying a package changes it. */
  readonly stamp?: string;
  readonly sha256?: string;
  readonly rows: number;
  /** Index into the survey's `schemas`. */
  readonly schema: number;
  /** One value for each column of the partition key. */
  readonly partition: readonly Value[];
  /** One item for each column of the file's schema. */
  readonly stats: readonly (ColumnStats | null)[];
  /** The combinations of dimension values that `publish` recorded in the file. */
  readonly coverage?: Coverage;
  /** What a reader should know of how a CSV file was understood. */
  readonly notes?: readonly { readonly column?: string; readonly message: string }[];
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
}

/** An inconsistency that does not stop the asset from being read. */
export interface Finding {
  readonly code: 'key-order' | 'key-disagrees' | 'null-spelling' | 'missing-column' | 'mixed-types' | 'csv';
  readonly message: string;
}

export type Format = 'parquet' | 'csv' | 'delta';

/** What was measured of an asset's files. It is always computed, never typed in. */
export interface Survey {
  readonly format: Format;
  /** Names of columns, or of columns derived from them, such as `month(placed_at)`. */
  readonly partitionKey: readonly string[];
  readonly columns: readonly Column[];
  readonly rows: number;
  readonly bytes: number;
  readonly schemas: readonly FileSchema[];
  readonly files: readonly FileRecord[];
  readonly rejected: readonly RejectedFile[];
  readonly findings: readonly Finding[];
}
