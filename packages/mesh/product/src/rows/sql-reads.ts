import { fold } from '@cadastre/core/text';
import type { Engine } from '@cadastre/lake/query/engine';
import { type Expression, parseQuery, type TableNode, walk } from '@cadastre/sql/syntax';

/** What a statement's rows depend on. */
export interface SqlReads {
  /** The paths and patterns that it names. */
  readonly paths: readonly string[];
  /** Those and its inputs are all, so it gives the same rows while they are the same. */
  readonly isRepeatable: boolean;
}

const FILE_FUNCTION = /^(read_(parquet|csv|csv_auto|json|json_auto|ndjson|ndjson_auto|text|blob)|parquet_scan)$/;
const GENERATORS = ['range', 'generate_series', 'unnest'];
/** These read the clock, though the engine lists them as consistent or takes them for columns. */
const CLOCK = /^(current_\w+|localtime(stamp)?|age)$/;

function constantsOf(argument: Expression | undefined): string[] | undefined {
  const items = argument?.function_name === 'list_value' ? (argument.children ?? []) : [argument];
  const texts = items.map((item) => (item?.class === 'CONSTANT' ? item.value?.value : undefined));
  return texts.every((text) => typeof text === 'string') ? texts : undefined;
}

/** A macro counts by the functions in its text, other macros among them. */
async function usesVolatile(engine: Engine, used: ReadonlySet<string>): Promise<boolean> {
  if (used.size === 0) return false;
  const known = await engine.texts(
    "SELECT function_name, stability, macro_definition FROM duckdb_functions() WHERE stability <> 'CONSISTENT' OR macro_definition IS NOT NULL",
  );
  const reached = new Set(used);
  for (const name of reached) {
    for (const [, stability, definition] of known.filter(([other]) => other === name)) {
      if (stability !== null && name !== 'error') return true;
      for (const word of definition?.toLowerCase().match(/\w+/g) ?? []) reached.add(word);
    }
  }
  return [...reached].some((name) => CLOCK.test(name));
}

/** A statement that cannot be parsed here is left for the engine to run or refuse. */
export async function sqlReads(engine: Engine, sql: string, inputs: readonly string[]): Promise<SqlReads> {
  const tree = await parseQuery(engine, sql).catch(() => undefined);
  const [tables, functions, paths] = [new Set(inputs.map(fold)), new Set<string>(), [] as string[]];
  const named: string[] = [];
  let isRepeatable = tree !== undefined;
  walk(tree, (node) => {
    const { type, table_name, schema_name, function: call, sample } = node as unknown as TableNode;
    const { function_name, column_names, is_operator } = node as unknown as Expression & { is_operator?: boolean };
    for (const { key } of (node.cte_map as { map?: { key: string }[] } | undefined)?.map ?? []) tables.add(fold(key));
    if (function_name && !is_operator) functions.add(function_name.toLowerCase());
    if (sample || CLOCK.test(column_names?.[0]?.toLowerCase() ?? '')) isRepeatable = false;
    if (type === 'BASE_TABLE') named.push([schema_name ?? [], table_name].flat().join('.'));
    if (type !== 'TABLE_FUNCTION') return;
    const name = call?.function_name?.toLowerCase() ?? '';
    const files = FILE_FUNCTION.test(name) ? constantsOf(call?.children?.[0]) : undefined;
    paths.push(...(files ?? []));
    if (!files && !GENERATORS.includes(name)) isRepeatable = false;
  });
  paths.push(...named.filter((name) => !tables.has(fold(name))));
  return { paths, isRepeatable: isRepeatable && !(await usesVolatile(engine, functions)) };
}
