import { stepsOf } from '@cadastre/contract/table-rules';
import { parseType, type TypeTree } from '@cadastre/contract/type-tree';
import { at } from '@cadastre/core/collections';
import { count, sameName } from '@cadastre/core/text';
import { cast, literal } from '@cadastre/lake/query/quote';
import type { ColumnSql, StoredColumn } from './column.ts';
import { withCoverage } from './coverage.ts';
import { type Probe, passedIf } from './model.ts';
import type { TableReader } from './table-reader.ts';

/** `depth` keeps the names of nested lambdas apart. */
function anyItem(list: string, depth: number, conditionOn: (item: string) => string): string {
  return `list_bool_or(list_transform(${list}, lambda item${depth}: ${conditionOn(`item${depth}`)}))`;
}

/** JSON shows only row by row whether a value is a list, so each step allows for both. Its names have their case. */
function lacksInJson(json: string, [name = '', ...below]: readonly string[], depth: number): string {
  const items = `CASE WHEN json_type(${json}) = 'ARRAY' THEN json_extract(${json}, '$[*]') ELSE [${json}] END`;
  return anyItem(items, depth, (item) => {
    const member = `json_extract(${item}, ${literal(`/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`)})`;
    if (below.length > 0) return lacksInJson(member, below, depth + 1);
    return `json_type(${item}) <> 'NULL' AND coalesce(json_type(${member}), 'NULL') = 'NULL'`;
  });
}

/** The condition that a field is null where the value that should hold it is not. In a list, any item counts. */
function lacks(value: string, tree: TypeTree, steps: readonly string[], depth = 0): string {
  const [name = '', ...below] = steps;
  if (tree.kind === 'list')
    return anyItem(value, depth, (item) => lacks(item, at(tree.children, 0).tree, steps, depth + 1));
  if (tree.kind === 'leaf' && ['JSON', 'VARIANT'].includes(tree.type))
    return lacksInJson(cast(value, 'JSON'), steps, depth);
  if (tree.kind === 'leaf' && tree.type === 'VARCHAR') return lacksInJson(`TRY_CAST(${value} AS JSON)`, steps, depth);
  const child =
    tree.kind === 'leaf'
      ? undefined
      : tree.children.find((one, i) => (tree.kind === 'map' ? i === 1 : sameName(one.name, name)));
  // No file has the field, so nothing is inside it either.
  if (!child) return below.length > 0 ? 'false' : `${value} IS NOT NULL`;
  const member = `(${value})[${literal(tree.kind === 'map' ? name : child.name)}]`;
  return below.length > 0 ? lacks(member, child.tree, below, depth) : `(${value} IS NOT NULL AND ${member} IS NULL)`;
}

/** Counts the rows that lack a field inside a nested column. Its SQL is DuckDB's, so it needs a reader on this machine. */
export function requiredFieldProbe(column: StoredColumn, reader: TableReader, path: string): Probe {
  const conditionOn = ({ value, type }: ColumnSql): string => lacks(value, parseType(type), stepsOf(path) ?? [path]);
  const condition = conditionOn(column);
  const probe: Probe = {
    aggregates: [{ count: condition }],
    conclude: async ([found]) => ({
      status: passedIf(Number(found) === 0),
      observed: Number(found) / column.rows,
      message: `${count(Number(found), 'row')} with no ${path} in ${column.field.name}; none allowed`,
      cause: reader.cause(await reader.filesWith(condition), `WHERE ${conditionOn(reader.queried(column))}`),
    }),
  };
  return withCoverage(probe, column, true);
}
