import type { FileContent, FileRecord, FileSchema } from '@cadastre/contract/survey';
import { lastMemoized, memoized } from '@cadastre/core/collections';

/** A file's content with its schema, before a survey numbers the schemas. */
export interface Reading extends FileContent {
  readonly schema: FileSchema;
}

/** A table's files as they were read, before their columns are merged. */
export interface Parts {
  readonly schemas: readonly FileSchema[];
  readonly files: readonly FileRecord[];
}

/** Gives a schema's place in a list, to which it is added unless one like it is there. */
export function schemaNumbering(schemas: FileSchema[]): (schema: FileSchema) => number {
  const numberOfText = memoized((text: string) => schemas.push(JSON.parse(text)) - 1);
  // Files that follow each other mostly share one object.
  return lastMemoized((schema: FileSchema) => numberOfText(JSON.stringify(schema)));
}

export { UNTYPED } from '@cadastre/contract/type-tree';

/** The key under which `publish` keeps a file's coverage in its Parquet metadata. */
export const COVERAGE_KEY = 'cadastre.coverage';

/** The key under which a rewritten file keeps the order of its table's columns. */
export const ORDER_KEY = 'cadastre.columns';

/** The key under which a file keeps the order and the sizes that it was written with, if any were chosen. */
export const LAYOUT_KEY = 'cadastre.layout';
