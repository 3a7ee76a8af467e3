import type { Column } from './columns.ts';
import type { Value } from './values.ts';

/** A value of any type. A struct's is its fields' values in order, a list's its items, and a map's its pairs. */
export type NestedValue = Value | readonly NestedValue[];

/** A column, or a part of one, as a Delta or Iceberg table's metadata has it. */
export interface TableField extends Column {
  readonly id?: number;
  /** Its name in the files, where that is another. */
  readonly storedName?: string;
  /** Its value in files that were written before it was added. By default that is null. */
  readonly initial?: NestedValue;
  /** A struct's fields, a list's element, or a map's key and value. */
  readonly children?: readonly TableField[];
}

/** The id that a field of a file with no ids has by its name. */
export interface MappedName {
  readonly names: readonly string[];
  readonly id?: number;
  readonly fields?: readonly MappedName[];
}

/** How a table's columns are found in files whose own names, order and types may differ. */
export interface ColumnMapping {
  readonly by: 'id' | 'name';
  readonly fields: readonly TableField[];
  readonly names?: readonly MappedName[];
}

/** A file that a table's metadata names. Its path is below the table's root, or else absolute. */
export interface NamedFile {
  readonly path: string;
  readonly bytes: number;
  readonly stamp?: string;
}

/** A bitmap of the deleted positions of one data file: at the offset of its length in a file, or as Z85 text. */
export type DeletionVector = { readonly rows: number; readonly length: number } & (
  | { readonly file: number; readonly offset: number }
  | { readonly inline: string }
);

/** When a file was committed, and a number for its partition. An equality delete with no partition holds in all. */
export interface DeleteScope {
  readonly sequence: number;
  readonly partition?: number;
}

/** A file of deletion vectors, of position deletes, or with `equality` of the values that deleted rows have. */
export interface DeleteFile extends NamedFile {
  readonly equality?: DeleteScope & { readonly fields: readonly TableField[] };
}

/** Which of a data file's rows are deleted. Delete files go by their place in the survey's `deleteFiles`. */
export interface Deletes {
  readonly rows: number;
  /** Changes when other rows are deleted, even if as many. */
  readonly digest: string;
  readonly vector?: DeletionVector;
  /** Files of position deletes, which name this one by `uri`. */
  readonly positions?: { readonly files: readonly number[]; readonly uri: string };
  /** Set if equality deletes of a later sequence number match some of its rows. */
  readonly equality?: DeleteScope;
}

/** What a survey keeps of a Delta or Iceberg table's metadata, besides its files. */
export interface TableMetadata {
  /** Its files' schemas are then the table's own, and what a file really has is read from its footer with its rows. */
  readonly mapping?: ColumnMapping;
  readonly deleteFiles?: readonly DeleteFile[];
  /** Partition columns that are not in the key, since only some files have a value for them. */
  readonly partialKey?: readonly string[];
  /** Columns whose values, or parts of them, may be in paths although they are not in the key. */
  readonly pathColumns?: readonly string[];
  readonly description?: string;
  readonly comments?: Readonly<Record<string, string>>;
  /** Stands for the commit that was read, if that alone says whether the survey still holds. */
  readonly commit?: string;
  /** The table's folder, where a catalog gave it. */
  readonly root?: string;
}
