import { type Column, findColumn } from '@cadastre/contract/columns';
import type { FileRecord } from '@cadastre/contract/survey';
import { mergeColumns } from '../survey/merge.ts';
import type { Surveyed } from '../survey/survey-path.ts';
import type { Engine } from './engine.ts';
import { cast, identifier } from './quote.ts';
import { relationOf, unionAll } from './relation.ts';

/** The columns of several tables, merged by name as the files of one table are. */
export function unionColumns(tables: readonly { readonly columns: readonly Column[] }[]): Column[] {
  return mergeColumns({ schemas: tables, files: [] });
}

/** A `SELECT` of the rows of several tables, from the given files of each or else from all. */
export async function unionRelation(
  engine: Engine,
  parts: readonly (Surveyed & { readonly files?: readonly FileRecord[] })[],
): Promise<string> {
  const columns = unionColumns(parts.map(({ survey }) => survey));
  const selects: string[] = [];
  for (const part of parts) {
    const relation = await relationOf(engine, part, part.files);
    const select = columns.map(({ name, type }) => {
      const own = findColumn(part.survey.columns, name);
      const value = own ? identifier(own.name) : 'NULL';
      return `${type === 'JSON' && own?.type !== 'JSON' ? `to_json(${value})` : cast(value, type)} AS ${identifier(name)}`;
    });
    selects.push(parts.length === 1 ? relation : `SELECT ${select.join(', ')} FROM (${relation})`);
  }
  return unionAll(selects);
}
