import { statSync } from 'node:fs';
import type { FileSchema } from '@cadastre/contract/survey';
import type { ColumnMapping, NamedFile, TableField } from '@cadastre/contract/table-metadata';
import type { Child } from '@cadastre/contract/type-tree';
import { at, groupBy, memoized } from '@cadastre/core/collections';
import { readParquet } from '@cadastre/lake/files/parquet/parquet';
import { scanParquet } from '@cadastre/lake/files/parquet/scan';
import type { Excerpter } from '@cadastre/storage/cache/excerpt';
import { DiskStorage } from '@cadastre/storage/disk/disk';
import { type Storage, UnreadableError } from '@cadastre/storage/storage';
import type { Engine } from '../engine.ts';
import { pathsToRead } from '../local-paths.ts';
import { finderIn, identified, initialSql, sourcesOf } from './fields.ts';

/** One of a table's files cannot be read, which shows only now that it is opened. */
export class UnreadableFileError extends UnreadableError {
  constructor(
    readonly path: string,
    readonly reason: string,
  ) {
    super(`${path}: ${reason}`);
  }
}

/** Gives the file's name to an `UnreadableError`. */
export async function reading<T>({ path }: Pick<NamedFile, 'path'>, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    throw error instanceof UnreadableError ? new UnreadableFileError(path, error.message) : error;
  }
}

/** Files that really have one schema. */
export interface Alike<F> {
  readonly files: readonly F[];
  readonly paths: readonly string[];
  readonly schema: FileSchema;
  readonly fields: readonly Child[];
}

/** Fetches files and sorts them by their footers' schemas, and further by `keyOf`. Throws `UnreadableFileError`. */
export async function groupBySchema<F extends NamedFile>(
  engine: Engine,
  storage: Storage,
  mapping: ColumnMapping,
  files: readonly F[],
  keyOf: (file: F) => string = () => '',
  excerpter?: Excerpter,
): Promise<Alike<F>[]> {
  const [disk, paths] = [new DiskStorage(''), await pathsToRead(engine, storage, files, excerpter)];
  const layouts = new Map<string, Pick<Alike<F>, 'schema' | 'fields'> & { number: number }>();
  const textOf = memoized((fields: readonly Child[]) =>
    JSON.stringify(fields, (key, value) => (key === 'node' ? undefined : value)),
  );
  const schemaText = memoized((schema: FileSchema) => JSON.stringify(schema));
  const opened = [];
  for (const [i, file] of files.entries()) {
    const path = at(paths, i);
    const layout = await reading(file, async () => {
      const bytes = statSync(path, { throwIfNoEntry: false })?.size;
      if (bytes === undefined) throw new UnreadableError("the table's metadata lists it, but it is not there");
      const { schema, fields } = await readParquet(disk, { path, bytes });
      const text = textOf(fields) + schemaText(schema);
      const known = layouts.get(text) ?? { schema, fields: identified(fields, mapping), number: layouts.size };
      layouts.set(text, known);
      return known;
    });
    opened.push({ file, path, layout });
  }
  return [...groupBy(opened, ({ file, layout }) => `${layout.number} ${keyOf(file)}`).values()].map((same) => ({
    ...same[0].layout,
    files: same.map(({ file }) => file),
    paths: same.map(({ path }) => path),
  }));
}

/** With `isChosen`, the user gave it this type, and with it any rounding. */
export type WantedField = TableField & { readonly isChosen?: boolean };

export interface FieldScan {
  /** What follows the select list. DuckDB's `file_index` and `file_row_number` are never hidden in it. */
  readonly from: string;
  /** SQL for each field that was asked for. */
  readonly values: readonly string[];
}

/** Reads some of a table's top-level fields from files of one schema, each in the table's type. */
export async function scanFields(
  engine: Engine,
  { files, paths, schema, fields: stored }: Alike<NamedFile>,
  by: ColumnMapping['by'],
  fields: readonly WantedField[],
): Promise<FieldScan> {
  const places = fields.map(finderIn(stored, by));
  const labels = new Map(places.map((index, i) => [index, at(fields, i).name]));
  const columns = schema.columns.map((column, i) => ({
    ...column,
    name: `c${i}`,
    original: column.name,
    label: labels.get(i),
  }));
  const wanted = fields
    .map(({ type, isChosen = false }, i) => ({ index: at(places, i), type, isChosen }))
    .filter(({ index }) => index >= 0);
  const names = files.map(({ path }) => path);
  const scan = await scanParquet(engine, { paths, names, schema: { ...schema, columns }, wanted });
  const values = fields.map((field, i) => {
    const index = at(places, i);
    if (index < 0) return initialSql(field);
    return scan.value(index, field.type, sourcesOf(field, at(stored, index).tree, by));
  });
  return { from: scan.from, values };
}
