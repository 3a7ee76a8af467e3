import type { Column } from '@cadastre/contract/columns';
import type { ReadOptions } from '@cadastre/contract/read-options';
import type { ASSET_FORMATS, AssetFormat, FileSchema, RejectedFile } from '@cadastre/contract/survey';
import type { Storage, StoredFile } from '@cadastre/storage/storage';
import type { Sources } from '../query/convert.ts';
import type { Engine } from '../query/engine.ts';
import type { Parts, Reading } from './reading.ts';

export type FileFormatName = (typeof ASSET_FORMATS)[AssetFormat]['file'];

/** SQL that reads some files of one schema. */
export interface FileScan {
  /** What follows the select list. */
  readonly from: string;
  /** The value of the schema's column at an index, as a type. */
  value(index: number, type: string, sources?: Sources): string;
}

/** A column of a schema that a query may need, and the type that `FileScan.value` will be asked for. */
export interface Wanted {
  readonly index: number;
  readonly type: string;
  /** The user chose the type, and with it any rounding. */
  readonly isChosen: boolean;
}

/** Some files of one schema, and what a query wants of them. */
export interface ScanRequest {
  /** On this machine. */
  readonly paths: readonly string[];
  /** The files' paths below the table, for messages. */
  readonly names: readonly string[];
  readonly schema: FileSchema;
  readonly wanted: readonly Wanted[];
}

/** What `reconcile` may need of a table besides its records. */
export interface TableContext {
  /** A contract's columns. */
  readonly declared: readonly (Column & { readonly isRequired?: boolean })[];
  /** Reads a file again. Throws `UnreadableError` if the content is at fault. */
  reread(file: StoredFile, options: ReadOptions): Promise<Reading>;
}

export interface Reconciled extends Parts {
  /** Files that can be read alone, but not as parts of this table. */
  readonly rejected?: readonly RejectedFile[];
}

/** How one kind of data file is recognised, measured and read. Every command loads these, so each imports its parser lazily. */
export interface FileFormat {
  /** As messages spell it. */
  readonly title: string;
  readonly fileName: RegExp;
  /** Those of its files, compression included. They are no part of a table's name. */
  readonly extensions: readonly string[];
  /** Values are text with no type of their own, so a type that a contract declares takes the place of an inferred one. */
  readonly isText: boolean;
  /** `read` needs only a footer, so many files can be read at once. Otherwise it takes the engine's one connection. */
  readonly hasFooter: boolean;
  /** Why an engine's Hive connector would misread these files, with the fix. */
  readonly hiveRefusal: string | null;
  /** What the user is told before these files are rewritten as Parquet. */
  readonly rewriteWarning: string | null;
  /** Whether a file whose name does not tell begins as this format's do. A text format is given it gunzipped. */
  recognises?(head: Uint8Array): boolean;
  /** Throws `UnreadableError` if the content is at fault. */
  read(storage: Storage, file: StoredFile, engine: Engine, options: ReadOptions): Promise<Reading>;
  /**
   * Settles what one file cannot on its own, such as the order of day and month, from all of a table's files. It is also
   * given records that it has settled before, beside other files, and must treat them as if they were newly read.
   */
  reconcile?(parts: Parts, options: ReadOptions, context: TableContext): Promise<Reconciled>;
  scan(engine: Engine, request: ScanRequest): Promise<FileScan>;
}
