import { type Column, findColumn } from '@cadastre/contract/columns';
import type { FileRecord } from '@cadastre/contract/survey';
import type { ColumnMapping } from '@cadastre/contract/table-metadata';
import { at } from '@cadastre/core/collections';
import { sameName } from '@cadastre/core/text';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { convert } from '../convert.ts';
import { type Demand, hasStoredValues, isFetchedInPart } from '../demand.ts';
import type { Engine } from '../engine.ts';
import { partialTable } from '../partial.ts';
import { cast } from '../quote.ts';
import { FILE_NUMBER, fileNumbering, perFile, type Select } from '../select.ts';
import { withheld } from '../withheld.ts';
import { finderIn } from './fields.ts';
import { groupsOfFiles, partitionValues, scanLiveRows } from './live-rows.ts';
import { UnreadableFileError, type WantedField } from './scan.ts';

/** Reads the files of a table whose metadata says which of their fields is which column, and which rows are deleted. */
export async function mappedSelects(
  engine: Engine,
  surveyed: Surveyed,
  files: readonly FileRecord[],
  columns: readonly Column[],
  { needed, predicate }: Demand,
): Promise<Select[]> {
  const { storage, survey } = surveyed;
  const { partitionKey, partialKey, deleteFiles = [], chosen = [] } = survey;
  const mapping = survey.mapping as ColumnMapping;
  const table = { storage, mapping, deleteFiles, partitionKey, partialKey };
  const isChosen = ({ name }: Column): boolean => chosen.some((one) => sameName(one, name));
  const numbered = fileNumbering(files);
  const isInPart = isFetchedInPart({ storage, survey, files });
  const withFields = (some: readonly Column[]) =>
    some.flatMap((column) => {
      const field = findColumn(mapping.fields, column.name);
      return field ? [[field, column] as const] : [];
    });
  const demand = {
    read: withFields(needed ? columns.filter(needed) : columns).map(([field]) => field),
    tested: withFields(survey.columns.filter(hasStoredValues(survey))),
    predicate,
  };
  const selects: Select[] = [];
  try {
    for (const group of await groupsOfFiles(engine, table, files, demand)) {
      const find = finderIn(group.fields, mapping.by);
      const read: WantedField[] = [];
      const sources = columns.map((column): string | number => {
        if (column === FILE_NUMBER) return numbered(group.files);
        const field = findColumn(mapping.fields, column.name);
        if (!field) return cast('NULL', column.type);
        const values = partitionValues(table, group, field);
        if (values) return perFile(values, column.type);
        const isCostly = isInPart || group.schema.columns[find(field)]?.physical !== undefined;
        // A file may hold values that the table's own type does not, which is a reason to choose another.
        const isDirect = isChosen(column) && !field.children && field.initial === undefined;
        const wanted = isDirect ? { ...field, type: column.type, isChosen: true } : field;
        return withheld(survey, column, isCostly ? needed : undefined) ?? read.push(wanted) - 1;
      });
      const scan = await scanLiveRows(engine, table, group, read);
      const values = sources.map((source, i) => {
        if (typeof source === 'string') return source;
        const { name, type } = at(columns, i);
        return convert(at(scan.values, source), at(read, source).type, {
          name,
          type,
          isChosen: isChosen({ name, type }),
        });
      });
      selects.push({ values, from: scan.from });
    }
  } catch (error) {
    throw error instanceof UnreadableFileError ? partialTable(surveyed, [error]) : error;
  }
  return selects;
}
