import { type Column, findColumn, indexOfColumn, isNested, kindOf } from '@cadastre/contract/columns';
import type { FileColumn, FileRecord, FileSchema, Survey } from '@cadastre/contract/survey';
import { at, groupBy } from '@cadastre/core/collections';
import { fold, sameName } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import type { Predicate } from '@cadastre/cost/predicate';
import type { Excerpter } from '@cadastre/storage/cache/excerpt';
import type { FileScan, Wanted } from '../files/format.ts';
import { mergeTypes } from '../survey/merge-types.ts';
import { familyOf } from '../survey/scalar-types.ts';
import type { Surveyed } from '../survey/survey-path.ts';
import { formatsOf } from '../tables/formats.ts';
import { convert } from './convert.ts';
import { type Demand, hasStoredValues, isFetchedInPart } from './demand.ts';
import type { Engine } from './engine.ts';
import { pathsToRead } from './local-paths.ts';
import { refusePartial } from './partial.ts';
import { cast } from './quote.ts';
import { FILE_INDEX, FILE_NUMBER, fileNumbering, perFile, type Select, unionAll } from './select.ts';
import { withheld } from './withheld.ts';

/** A text file's reader casts to any type, and so would round. Its numbers and times are taken as its own type first. */
function textValue({ value }: FileScan, { columns }: FileSchema, { index, type, isChosen }: Wanted): string {
  const { name, type: own } = at(columns, index);
  const isAlike = isNested(own) ? isNested(type) : kindOf(own) !== 'float' && familyOf(own) === familyOf(type);
  if (own === type || isChosen || !isAlike) return value(index, type);
  return convert(value(index, isNested(own) ? mergeTypes([own]) : own), own, { name, type });
}

/** Cuts files of one schema down to what is wanted of them. One that no longer has that schema is fetched whole. */
async function excerpterFor(
  survey: Survey,
  { columns }: FileSchema,
  wanted: readonly Wanted[],
  predicate?: Predicate,
): Promise<Excerpter> {
  const { parquetExcerpter } = await import('../files/parquet/excerpt.ts');
  const textOf = (some: readonly FileColumn[]): string =>
    JSON.stringify(some.map(({ name, original = name, type }) => [original, type]));
  const tested = survey.columns
    .filter(hasStoredValues(survey))
    .map((column) => [indexOfColumn(columns, column.name), column] as const)
    .filter(([index]) => index >= 0);
  const selection = { read: wanted.map(({ index }) => index), tested: new Map(tested) };
  return parquetExcerpter(
    ({ schema }) => (textOf(schema.columns) === textOf(columns) ? selection : undefined),
    predicate,
  );
}

/** Reads files by the schemas that the survey has of them. */
async function surveyedSelects(
  engine: Engine,
  { storage, survey }: Surveyed,
  files: readonly FileRecord[],
  columns: readonly Column[],
  { needed, predicate }: Demand,
): Promise<Select[]> {
  const format = formatsOf(survey).file;
  const chosen = new Set(survey.chosen?.map(fold));
  // A file's own column of that name hides DuckDB's, so such files are read a partition at a time.
  const hidesIndex = survey.schemas.map((schema) => findColumn(schema.columns, FILE_INDEX) !== undefined);
  const groups = groupBy(files, ({ schema, partition, path }) =>
    hidesIndex[schema] ? JSON.stringify([schema, columns.includes(FILE_NUMBER) ? path : partition]) : schema,
  );
  const numbered = fileNumbering(files);
  const selects: Select[] = [];
  for (const group of groups.values()) {
    const schema = at(survey.schemas, group[0].schema);
    const isInPart = isFetchedInPart({ storage, survey, files: group });
    const sources = columns.map((column): string | Wanted => {
      if (column === FILE_NUMBER) return numbered(group);
      const { name, type } = column;
      const position = survey.partitionKey.findIndex((key) => sameName(key, name));
      if (position >= 0)
        return perFile(
          group.map(({ partition }) => partition[position] ?? null),
          type,
        );
      const index = indexOfColumn(schema.columns, name);
      const isCostly = index >= 0 && (isInPart || at(schema.columns, index).physical !== undefined);
      const sql = withheld(survey, column, isCostly ? needed : undefined);
      return sql ?? (index < 0 ? cast('NULL', type) : { index, type, isChosen: chosen.has(fold(name)) });
    });
    const wanted = sources.filter((source) => typeof source !== 'string');
    const excerpter = isInPart ? await excerpterFor(survey, schema, wanted, predicate) : undefined;
    const [paths, names] = [await pathsToRead(engine, storage, group, excerpter), group.map(({ path }) => path)];
    const scan = await format.scan(engine, { paths, names, schema, wanted });
    const values = sources.map((source) => {
      if (typeof source === 'string') return source;
      return format.isText ? textValue(scan, schema, source) : scan.value(source.index, source.type);
    });
    selects.push({ values, from: scan.from });
  }
  return selects;
}

/**
 * A `SELECT` of a table's rows from exactly these files, or else from all. The engine gets an explicit list with its own Hive
 * detection off, partition values from the survey, and every column converted to the merged type.
 */
export async function relationOf(
  engine: Engine,
  table: Surveyed,
  files?: readonly FileRecord[],
  columns: readonly Column[] = table.survey.columns,
  demand: Demand = {},
): Promise<string> {
  refusePartial(table);
  const selectsOf = table.survey.mapping ? (await import('./mapped/selects.ts')).mappedSelects : surveyedSelects;
  const selects = await selectsOf(engine, table, files ?? (await fileIndexOf(table.survey).all()), columns, demand);
  return unionAll(columns, selects);
}
