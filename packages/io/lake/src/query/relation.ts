import { type Column, findColumn, indexOfColumn } from '@cadastre/contract/columns';
import type { FileRecord } from '@cadastre/contract/survey';
import { at, groupBy } from '@cadastre/core/collections';
import { sameName } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import type { Surveyed } from '../survey/survey-path.ts';
import { formatsOf } from '../tables/formats.ts';
import type { Engine } from './engine.ts';
import { cast, identifier, literal } from './quote.ts';

/** DuckDB's number for the file that a row came from, in the order given. */
const FILE_INDEX = 'file_index';

function partitionSql(files: readonly FileRecord[], position: number, type: string): string {
  const values = files.map(({ partition }) => partition[position] ?? null);
  if (values.every((value) => value === values[0])) return cast(literal(at(values, 0)), type);
  return `(${cast(`[${values.map(literal).join(', ')}]`, `${type}[]`)})[CAST(${FILE_INDEX} AS BIGINT) + 1]`;
}

/** Joins selects two at a time, because the parser's depth limit is reached by a long chain. */
export function unionAll(selects: readonly string[]): string {
  if (selects.length === 1) return at(selects, 0);
  const half = selects.length >> 1;
  return `(${unionAll(selects.slice(0, half))}) UNION ALL (${unionAll(selects.slice(half))})`;
}

/**
 * A `SELECT` of a table's rows from exactly these files, or else from all. The engine gets an explicit list with its own Hive
 * detection off, partition values from the survey, and every column cast to the merged type.
 */
export async function relationOf(
  engine: Engine,
  { storage, survey }: Surveyed,
  files?: readonly FileRecord[],
  columns: readonly Column[] = survey.columns,
): Promise<string> {
  const select = (sqlOf: (column: Column) => string): string =>
    `SELECT ${columns.map((column) => `${sqlOf(column)} AS ${identifier(column.name)}`).join(', ') || '1'}`;
  // A file's own column of that name hides DuckDB's, so such files are read a partition at a time.
  const hidesIndex = survey.schemas.map((schema) => findColumn(schema.columns, FILE_INDEX) !== undefined);
  const groups = groupBy(files ?? (await fileIndexOf(survey).all()), ({ schema, partition }) =>
    hidesIndex[schema] ? JSON.stringify([schema, partition]) : schema,
  );
  const selects: string[] = [];
  for (const group of groups.values()) {
    const schema = at(survey.schemas, group[0].schema);
    const { from, value } = await formatsOf(survey).file.scan(await storage.localPaths(group), schema, engine);
    const columnSql = ({ name, type }: Column): string => {
      const position = survey.partitionKey.findIndex((key) => sameName(key, name));
      if (position >= 0) return partitionSql(group, position, type);
      const index = indexOfColumn(schema.columns, name);
      return index < 0 ? cast('NULL', type) : value(index, type);
    };
    selects.push(`${select(columnSql)} ${from}`);
  }
  return selects.length ? unionAll(selects) : `${select(({ type }) => cast('NULL', type))} WHERE false`;
}
