import { type Column, findColumn } from '@cadastre/contract/columns';
import type { FileRecord } from '@cadastre/contract/survey';
import type { ColumnMapping, TableField } from '@cadastre/contract/table-metadata';
import { at } from '@cadastre/core/collections';
import { sameName } from '@cadastre/core/text';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { convert } from '../convert.ts';
import type { Engine } from '../engine.ts';
import { partialTable } from '../partial.ts';
import { cast } from '../quote.ts';
import { perFile, type Select } from '../select.ts';
import { type Needed, withheld } from '../withheld.ts';
import { finderIn } from './fields.ts';
import { groupsOfFiles, partitionValues, scanLiveRows } from './live-rows.ts';
import { UnreadableFileError } from './scan.ts';

/** Reads the files of a table whose metadata says which of their fields is which column, and which rows are deleted. */
export async function mappedSelects(
  engine: Engine,
  surveyed: Surveyed,
  files: readonly FileRecord[],
  columns: readonly Column[],
  needed?: Needed,
): Promise<Select[]> {
  const { storage, survey } = surveyed;
  const { partitionKey, partialKey, deleteFiles = [], chosen = [] } = survey;
  const mapping = survey.mapping as ColumnMapping;
  const table = { storage, mapping, deleteFiles, partitionKey, partialKey };
  const selects: Select[] = [];
  try {
    for (const group of await groupsOfFiles(engine, table, files)) {
      const find = finderIn(group.fields, mapping.by);
      const read: TableField[] = [];
      const sources = columns.map((column): string | number => {
        const field = findColumn(mapping.fields, column.name);
        if (!field) return cast('NULL', column.type);
        const values = partitionValues(table, group, field);
        if (values) return perFile(values, column.type);
        const isCostly = group.schema.columns[find(field)]?.physical !== undefined;
        return withheld(survey, column, isCostly ? needed : undefined) ?? read.push(field) - 1;
      });
      const scan = await scanLiveRows(engine, table, group, read);
      const values = sources.map((source, i) => {
        if (typeof source === 'string') return source;
        const { name, type } = at(columns, i);
        const isChosen = chosen.some((one) => sameName(one, name));
        return convert(at(scan.values, source), at(read, source).type, { name, type, isChosen });
      });
      selects.push({ values, from: scan.from });
    }
  } catch (error) {
    throw error instanceof UnreadableFileError ? partialTable(surveyed, [error]) : error;
  }
  return selects;
}
