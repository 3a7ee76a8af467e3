import type { Catalog } from '@cadastre/catalog/catalog';
import { tableNamed, unknownTable } from '@cadastre/catalog/unions';
import { InputError } from '@cadastre/core/errors';
import { clipped, fold } from '@cadastre/core/text';
import type { Engine } from '@cadastre/lake/query/engine';
import { nameOf } from '../plan.ts';
import { readsOf } from '../references.ts';
import { parseQuery, type TableNode, walk } from '../syntax.ts';
import { calledBy } from '../table-names.ts';

/** The table functions that make rows from their arguments alone. */
const GENERATORS = ['range', 'generate_series', 'unnest', 'repeat', 'json_each', 'json_tree'];

/** The other functions that read the engine's settings, its catalog or its memory, or plan a statement of their own. */
export const INTROSPECTION =
  /^(current_setting|getvariable|getenv|json_serialize_plan|pg_get_\w+def|format_type|get_block_size|write_log|__internal_\w+)$/;

/** What the engine takes for a file, or has a table of its own for, unless a WITH clause has the name. */
const ENGINE_NAME = /\.|^(duckdb|sqlite|pragma|pg|cadastre)_/;

const ONLY_ASSETS = "SQL here reads only the catalog's assets and unions, by their names.";

/** Throws if a node of a syntax tree reads anything but a table by its name. */
export function refuseNode(node: Record<string, unknown>): void {
  const { type, catalog_name: database, query, function_name: name, cte_map } = node;
  const called = calledBy(node as unknown as TableNode);
  if (type === 'TABLE_FUNCTION' && !GENERATORS.includes(called))
    throw new InputError(`${clipped(called)}() cannot be used. ${ONLY_ASSETS} It also takes ${GENERATORS.join(', ')}.`);
  if (typeof name === 'string' && INTROSPECTION.test(fold(name)))
    throw new InputError(`${clipped(name)}() cannot be used. ${ONLY_ASSETS}`);
  if (type === 'SHOW_REF' && !query) throw new InputError(`SHOW cannot be used. ${ONLY_ASSETS} Search for those.`);
  if (type === 'BASE_TABLE' && database)
    throw new InputError(`There is no database "${clipped(String(database))}". ${ONLY_ASSETS}`);
  // So a mistake about where such a clause can be seen leads nowhere.
  const { key } = (cte_map as { map?: { key: string }[] })?.map?.find((one) => ENGINE_NAME.test(fold(one.key))) ?? {};
  if (key) throw new InputError(`A WITH clause cannot be named "${clipped(key)}" here. Give it another name.`);
}

/** Throws unless a statement is one query that reads nothing but assets. It gives the folded names of the columns in it. */
export async function admit(catalog: Catalog, engine: Engine, sql: string): Promise<ReadonlySet<string>> {
  const statement = await parseQuery(engine, sql, 'give a SELECT, WITH, FROM, DESCRIBE or SUMMARIZE.');
  const named = new Set<string>();
  walk(statement, (node) => {
    refuseNode(node);
    for (const name of (node.column_names ?? node.using_columns ?? []) as string[]) named.add(fold(name));
  });
  for (const name of (await readsOf(engine, statement)).references.map(nameOf)) {
    if (!tableNamed(catalog, name)) throw new InputError(`${unknownTable(catalog, clipped(name, 200))} ${ONLY_ASSETS}`);
  }
  return named;
}
