import { at } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { parseJson } from '@cadastre/core/json';
import { byteSize } from '@cadastre/core/text';
import type { Engine } from '@cadastre/lake/query/engine';

const MAX_SQL_LENGTH = 1_000_000;
const USUAL_ADVICE =
  'give a SELECT, WITH, FROM, DESCRIBE or SUMMARIZE. Use --output to save a result, --explain for a plan, ' +
  'and list the values of a PIVOT with IN.';

/** The parts of DuckDB's syntax tree that pruning looks at. Whatever else it holds is walked without being understood. */
export interface Expression {
  readonly class: string;
  readonly type: string;
  /** Of a function's argument, the parameter that it is given for. */
  readonly alias?: string;
  readonly children?: readonly Expression[];
  readonly child?: Expression;
  readonly left?: Expression;
  readonly right?: Expression;
  readonly input?: Expression;
  readonly lower?: Expression;
  readonly upper?: Expression;
  readonly column_names?: readonly string[];
  readonly function_name?: string;
  readonly cast_type?: { readonly id: string };
  readonly value?: {
    readonly type: { readonly id: string; readonly type_info?: { readonly scale?: number } };
    readonly value?: unknown;
  };
}

export interface TableNode {
  readonly type: string;
  readonly alias?: string;
  readonly catalog_name?: string;
  readonly schema_name?: string;
  readonly table_name?: string;
  readonly column_name_alias?: readonly string[];
  readonly sample?: unknown;
  readonly left?: TableNode;
  readonly right?: TableNode;
  readonly join_type?: string;
  readonly ref_type?: string;
  readonly condition?: Expression;
  readonly using_columns?: readonly string[];
  readonly function?: Expression;
}

export interface SelectNode {
  readonly type: 'SELECT_NODE';
  readonly from_table: TableNode;
  readonly where_clause?: Expression;
  readonly sample?: unknown;
}

interface Serialized {
  readonly error_type?: string;
  readonly error_message?: string;
  readonly position?: string;
  readonly statements?: readonly object[];
}

function syntaxError(sql: string, { error_message, position }: Serialized): InputError {
  const before = [...sql]
    .slice(0, Number(position ?? sql.length))
    .join('')
    .split('\n');
  const column = [...(before.at(-1) ?? '')].length;
  const line = (sql.split('\n')[before.length - 1] ?? '').slice(Math.max(0, column - 60), column + 40);
  return new InputError(
    `SQL line ${before.length}, column ${column + 1}: ${error_message}.\n  ${line}\n  ${' '.repeat(Math.min(column, 60))}^`,
  );
}

/** Reads one statement with DuckDB's own parser, which gives a tree only for a query. That is what keeps `sql` read-only. */
export async function parseQuery(engine: Engine, sql: string, advice = USUAL_ADVICE): Promise<object> {
  if (sql.length > MAX_SQL_LENGTH) throw new InputError(`The SQL is past the limit of ${byteSize(MAX_SQL_LENGTH)}.`);
  if (sql.includes('\0')) throw new InputError('The SQL holds a NUL character. Write it as chr(0).');
  const serialize = 'SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)';
  const json = String((await engine.texts(serialize, [sql]))[0]?.[0]);
  // DuckDB writes an overflowing constant such as 1e999 as a bare word.
  const parsed = parseJson(json.replace(/"value":-?(Infinity|NaN)\}/g, '"value":null}')) as Serialized;
  if (parsed.error_type === 'parser') throw syntaxError(sql, parsed);
  if (parsed.error_type) throw new InputError(`SQL here is read-only: ${advice}`);
  const { statements = [] } = parsed;
  if (statements.length !== 1) throw new InputError(`Give one statement, not ${statements.length}.`);
  return at(statements, 0);
}

/** Visits every object in a tree, except below the keys that `skip` names. */
export function walk(tree: unknown, visit: (node: Record<string, unknown>) => void, skip?: string): void {
  if (typeof tree !== 'object' || tree === null) return;
  if (!Array.isArray(tree)) visit(tree as Record<string, unknown>);
  for (const key in tree) if (key !== skip) walk((tree as Record<string, unknown>)[key], visit, skip);
}
