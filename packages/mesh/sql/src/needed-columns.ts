import { fold } from '@cadastre/core/text';
import type { Needed } from '@cadastre/lake/query/demand';
import type { ColumnUse } from '@cadastre/lake/query/needed-columns';
import { walk } from './syntax.ts';

const UNNAMED = ['STAR', 'POSITIONAL_REFERENCE', 'PIVOT', 'SHOW_REF', 'TABLE_FUNCTION', 'NATURAL'];

export function columnUseOf(statement: object): ColumnUse {
  const [named, lastNames, tables] = [new Set<string>(), new Set<string>(), new Set<string>()];
  let readsAll = false;
  walk(statement, (node) => {
    readsAll ||= [node.class, node.type, node.ref_type].some((kind) => UNNAMED.includes(kind as string));
    readsAll ||= node.column_name_alias !== undefined;
    if (node.type === 'BASE_TABLE') tables.add(fold(String(node.alias ?? node.table_name)));
    // In `at.year()` the column is taken for the function's schema.
    const called = node.class === 'FUNCTION' ? [node.catalog ?? [], node.schema ?? []].flat() : [];
    const names = (node.column_names ?? node.using_columns ?? called) as string[];
    for (const name of names) named.add(fold(name));
    lastNames.add(fold(names.at(-1) ?? ''));
  });
  // A table's name on its own is its whole row.
  readsAll ||= [...tables].some((table) => lastNames.has(table));
  const names: Needed = ({ name }) => named.has(fold(name));
  return { names, needs: (column) => readsAll || names(column) };
}
