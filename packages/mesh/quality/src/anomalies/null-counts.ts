import { indexOfColumn, isNested } from '@cadastre/contract/columns';
import type { FileRecord, Survey } from '@cadastre/contract/survey';
import { sameName } from '@cadastre/core/text';

/** A column's nulls in some files by their footers, or `undefined` if one does not say. A file without it has only nulls. */
export type NullCounter = (files: readonly FileRecord[]) => number | undefined;

/** A counter for each column whose nulls footers can count. */
export function nullCounters({ columns, schemas, partitionKey }: Survey): Map<string, NullCounter> {
  const counted = columns.filter(
    ({ name, type }) => !isNested(type) && !partitionKey.some((key) => sameName(key, name)),
  );
  return new Map(
    counted.map(({ name }) => {
      const indexes = schemas.map((schema) => indexOfColumn(schema.columns, name));
      const counter: NullCounter = (files) => {
        let total = 0;
        for (const { schema, stats, rows } of files) {
          const index = indexes[schema] ?? -1;
          total += index < 0 || rows === 0 ? rows : (stats[index]?.[2] ?? Number.NaN);
        }
        return Number.isNaN(total) ? undefined : total;
      };
      return [name, counter];
    }),
  );
}
