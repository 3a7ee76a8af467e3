import type { FileContent, FileRecord, FileSchema } from '@cadastre/contract/survey';

/** A file's content with its schema, before a survey numbers the schemas. */
export interface Reading extends FileContent {
  readonly schema: FileSchema;
}

/** A table's files as they were read, before their columns are merged. */
export interface Parts {
  readonly schemas: readonly FileSchema[];
  readonly files: readonly FileRecord[];
}

export { UNTYPED } from '@cadastre/contract/type-tree';

/** The key under which `publish` keeps a file's coverage in its Parquet metadata. */
export const COVERAGE_KEY = 'cadastre.coverage';

/** The key under which a rewritten file keeps the order of its table's columns. */
export const ORDER_KEY = 'cadastre.columns';

/** The key under which a file keeps the order and the sizes that it was written with, if any were chosen. */
export const LAYOUT_KEY = 'cadastre.layout';
