import { type Column, findColumn, indexOfColumn, isNested, kindOf } from '@cadastre/contract/columns';
import type { FileRecord, FileSchema, Survey } from '@cadastre/contract/survey';
import { at, groupBy } from '@cadastre/core/collections';
import { fold, sameName } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import type { FileScan, Wanted } from '../files/format.ts';
import { mergeTypes } from '../survey/merge-types.ts';
import { familyOf } from '../survey/scalar-types.ts';
import type { Surveyed } from '../survey/survey-path.ts';
import { formatsOf } from '../tables/formats.ts';
import { convert } from './convert.ts';
import type { Engine } from './engine.ts';
import { refusePartial } from './partial.ts';
import { cast, identifier, literal } from './quote.ts';
import { failure } from './refusal.ts';

/** DuckDB's number for the file that a row came from, in the order given. */
const FILE_INDEX = 'file_index';

function partitionSql(files: readonly FileRecord[], position: number, type: string): string {
  const values = files.map(({ partition }) => partition[position] ?? null);
  if (values.every((value) => value === values[0])) return cast(literal(at(values, 0)), type);
  return `(${cast(`[${values.map(literal).join(', ')}]`, `${type}[]`)})[CAST(${FILE_INDEX} AS BIGINT) + 1]`;
}

/** Joins selects two at a time, because the parser's depth limit is reached by a long chain. */
function balanced(selects: readonly string[]): string {
  if (selects.length === 1) return at(selects, 0);
  const half = selects.length >> 1;
  return `(${balanced(selects.slice(0, half))}) UNION ALL (${balanced(selects.slice(half))})`;
}

/** The values of some columns, and what follows the select list. */
export interface Select {
  readonly values: readonly string[];
  readonly from: string;
}

/** The rows of all the selects, as these columns. */
export function unionAll(columns: readonly Column[], selects: readonly Select[]): string {
  const names = columns.map(({ name }) => identifier(name));
  const list = ({ values }: Select): string => values.map((value, i) => `${value} AS ${names[i]}`).join(', ') || '1';
  if (selects.length === 1 || names.length === 0)
    return balanced(selects.map((one) => `SELECT ${list(one)} ${one.from}`));
  // To count a union's rows DuckDB computes its first column, so that must be one that cannot fail.
  const rows = balanced(selects.map((one) => `SELECT NULL, ${list(one)} ${one.from}`));
  return `SELECT ${names.map((name, i) => `#${i + 2} AS ${name}`).join(', ')} FROM (${rows})`;
}

/** A text file's reader casts to any type, and so would round. Its numbers and times are taken as its own type first. */
function textValue({ value }: FileScan, { columns }: FileSchema, { index, type, isChosen }: Wanted): string {
  const { name, type: own } = at(columns, index);
  const isAlike = isNested(own) ? isNested(type) : kindOf(own) !== 'float' && familyOf(own) === familyOf(type);
  if (own === type || isChosen || !isAlike) return value(index, type);
  return convert(value(index, isNested(own) ? mergeTypes([own]) : own), own, { name, type });
}

/** SQL for a column that is not to be read from the files. */
function withheld({ unreadable = [] }: Survey, column: Column, needed?: Needed): string | undefined {
  const refused = unreadable.find(({ name }) => sameName(name, column.name));
  if (refused) return failure(refused.message, column.type);
  return needed?.(column) === false
    ? failure(`Column ${column.name} was not expected to be read.`, column.type)
    : undefined;
}

/** False for a column that a statement cannot read, so that no work is done to make it exact. */
export type Needed = (column: Column) => boolean;

/**
 * A `SELECT` of a table's rows from exactly these files, or else from all. The engine gets an explicit list with its own Hive
 * detection off, partition values from the survey, and every column converted to the merged type.
 */
export async function relationOf(
  engine: Engine,
  { storage, survey, label }: Surveyed,
  files?: readonly FileRecord[],
  columns: readonly Column[] = survey.columns,
  needed?: Needed,
): Promise<string> {
  refusePartial({ storage, survey, label });
  const format = formatsOf(survey).file;
  const chosen = new Set(survey.chosen?.map(fold));
  // A file's own column of that name hides DuckDB's, so such files are read a partition at a time.
  const hidesIndex = survey.schemas.map((schema) => findColumn(schema.columns, FILE_INDEX) !== undefined);
  const groups = groupBy(files ?? (await fileIndexOf(survey).all()), ({ schema, partition }) =>
    hidesIndex[schema] ? JSON.stringify([schema, partition]) : schema,
  );
  const selects: Select[] = [];
  for (const group of groups.values()) {
    const schema = at(survey.schemas, group[0].schema);
    const sources = columns.map((column): string | Wanted => {
      const { name, type } = column;
      const position = survey.partitionKey.findIndex((key) => sameName(key, name));
      if (position >= 0) return partitionSql(group, position, type);
      const index = indexOfColumn(schema.columns, name);
      const isCostly = index >= 0 && at(schema.columns, index).physical !== undefined;
      const sql = withheld(survey, column, isCostly ? needed : undefined);
      return sql ?? (index < 0 ? cast('NULL', type) : { index, type, isChosen: chosen.has(fold(name)) });
    });
    const wanted = sources.filter((source) => typeof source !== 'string');
    const [paths, names] = [await storage.localPaths(group, engine.lease), group.map(({ path }) => path)];
    const scan = await format.scan(engine, { paths, names, schema, wanted });
    const values = sources.map((source) => {
      if (typeof source === 'string') return source;
      return format.isText ? textValue(scan, schema, source) : scan.value(source.index, source.type);
    });
    selects.push({ values, from: scan.from });
  }
  const none = { values: columns.map(({ type }) => cast('NULL', type)), from: 'WHERE false' };
  return unionAll(columns, selects.length ? selects : [none]);
}
