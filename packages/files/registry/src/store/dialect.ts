import type { Metadata } from '@cadastre/core/json';
import type { Cell } from '@cadastre/database/database';
import type { Pattern } from '@cadastre/mql/patterns';
import type { Condition } from '@cadastre/mql/plan';
import type { RegistryFile } from '../model.ts';
import type { Change } from './change.ts';
import type { Statement } from './statement.ts';

/** A file with the number by which the tables refer to it. */
export interface FileRow extends RegistryFile {
  readonly no: number;
  readonly metadata: Metadata;
}

/** A query for file numbers, as `no`. */
export interface FileSet {
  readonly set: string;
  readonly negated?: boolean;
  /** It also has each file's `size`, null if the file is retired, and holds a file once or perhaps more often. */
  readonly sized?: 'once' | 'repeated';
}

/** One thing that a file must satisfy: a test of the row `f` of `files`, being in a set, or not being retired. */
export type Term = { readonly sql: string } | FileSet | 'live';

export type MetadataCondition = Extract<Condition, { key: string }>;

export type ListType = 'TEXT' | 'INTEGER' | 'BIGINT' | 'DOUBLE PRECISION';

/** How a store spells what differs in SQL. */
export interface Spelling {
  /** Of the row `f`. */
  readonly did: string;
  readonly live: string;
  among(value: string, values: readonly Cell[], type: ListType, statement: Statement): string;
  outside(value: string, set: string): string;
  matches(text: string, pattern: Pattern, statement: Statement): string;
  /** A value as JSON text, or null. */
  json(value: string): string;
  metadataTerm(condition: MetadataCondition, statement: Statement): Term;
  /** Fewer terms than there are tests, for metadata tests that are joined by `and` or by `or`, where that is faster. */
  together?(kind: 'and' | 'or', conditions: readonly Condition[], statement: Statement): Term[] | undefined;
  /** What to sort `f` by for a metadata key: the number's parts, then the text. */
  sortValues(key: string, statement: Statement): { readonly join: string; readonly values: readonly string[] };
  members(datasets: string): FileSet;
  keysOf(files: string): string;
  /** A query for the JSON text of a key's value in each file that has it, as `value`. */
  valuesOf(key: string, statement: Statement): string;
}

/** How a store keeps files. */
export interface Layout {
  readonly migrations: readonly string[];
  addFiles(change: Change, files: readonly FileRow[]): Promise<void>;
  /** `after` has the same files in the same order, or is left out when they are removed. */
  replaceFiles(change: Change, before: readonly FileRow[], after?: readonly FileRow[]): Promise<void>;
  addMembers(change: Change, members: readonly (readonly [dataset: number, file: Sized])[]): Promise<void>;
  /** A test for some values of an indexed column of `files`, where `among` would pass the index by. */
  byIndex?(column: string, values: readonly string[]): string | undefined;
  /** Those of the keys that some file has. */
  keysInUse(change: Change, keys: readonly string[]): Promise<string[]>;
  /** Indexes that a large import into an empty store builds faster at its end. By name, what follows `ON`. */
  readonly lateIndexes: Readonly<Record<string, string>>;
  /** Makes the store's indexes follow the keys that categories mark. */
  indexKeys?(change: Change, keys: readonly string[]): Promise<void>;
  /** Whether so much has been written that `tidy` should run. */
  isUntidy?(): boolean;
  /** Makes reading fast again after many writes. */
  tidy(change: Change): Promise<void>;
  /** Empties the tables that only this store has. */
  clear?(change: Change): Promise<void>;
  /** Called once, when the store is opened. */
  start?(change: Change): Promise<void>;
}

export type Sized = Pick<FileRow, 'no' | 'size' | 'retired'>;

export type Dialect = Spelling & Layout;
