import { type ColumnStats, canReuse, type FileContent, type FileSchema, type Survey } from '@cadastre/contract/survey';
import type { ColumnMapping, TableField } from '@cadastre/contract/table-metadata';
import { at, once } from '@cadastre/core/collections';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { keepsOrder } from '@cadastre/cost/prune';
import { located } from '@cadastre/lake/files/locate';
import { PARQUET } from '@cadastre/lake/files/parquet/format';
import type { ReadingWithFields } from '@cadastre/lake/files/parquet/parquet';
import { finderIn, identified } from '@cadastre/lake/query/mapped/fields';
import type { Storage, StoredFile } from '@cadastre/storage/storage';
import type { PlanContext } from '../format.ts';

function statsIn({ stats, schema, fields }: ReadingWithFields, mapping: ColumnMapping, wanted: readonly TableField[]) {
  const find = finderIn(identified(fields, mapping), mapping.by);
  return wanted.map((field): ColumnStats | null => {
    const index = find(field);
    const own = stats[index];
    if (!own || field.children) return null;
    return keepsOrder(at(schema.columns, index).type, field.type) ? own : [null, null, own[2]];
  });
}

/** Measures a file that its table's metadata does not describe, in terms of the table's fields. Throws `UnreadableError`. */
export function footerReader(
  table: Storage,
  mapping: ColumnMapping,
  fields: readonly TableField[],
  schema: FileSchema,
  { reader, previous }: PlanContext,
): (file: StoredFile) => Promise<FileContent> {
  const layoutOf = (one: Pick<Survey, 'mapping' | 'schemas'>): string => JSON.stringify([one.mapping, one.schemas]);
  const records = once(async () => {
    const isAlike = previous && layoutOf(previous) === layoutOf({ mapping, schemas: [schema] });
    return new Map((isAlike ? await fileIndexOf(previous).all() : []).map((record) => [record.path, record]));
  });
  return async (file) => {
    const known = (await records()).get(file.path);
    if (known && canReuse(known, file)) return { rows: known.rows, stats: known.stats };
    const reading = (await reader.read(...(await located(table, file)), PARQUET, {})) as ReadingWithFields;
    return { rows: reading.rows, stats: statsIn(reading, mapping, fields) };
  };
}
