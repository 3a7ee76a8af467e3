import type { Engine } from './engine.ts';

/**
 * DuckDB 1.5 can push a join's filter below a LIMIT or an OFFSET, which then picks other rows (duckdb/duckdb#22963). Late
 * materialization turns a LIMIT into a join that needs that push, and without it reads the whole table.
 */
export const UNSAFE_BELOW_LIMIT = 'join_filter_pushdown,late_materialization';

/** It also skips a row group for `n IS DISTINCT FROM 1 OR n = 5` by its bounds alone, and so loses the rows where `n` is null. */
const UNSAFE_FOR_NULLS = 'filter_pushdown';

/** What each connection was last set to, since setting it takes a millisecond. */
const settings = new WeakMap<object, string>();

/**
 * Turns off the optimizers that could change a user's statement's answer, and no others, since they save much reading.
 * `mayLimitInside` says that a subquery or a view may pick some rows among others.
 */
export async function chooseOptimizers(engine: Engine, sql: string, { mayLimitInside = true } = {}): Promise<void> {
  // Neither case can be written without one of these words, and parsing takes as long as a small query.
  const parsed = /distinct|query/i.test(sql) ? await engine.texts('SELECT json_serialize_sql($1::VARCHAR)', [sql]) : [];
  const tree = parsed[0]?.[0] ?? '';
  const hasBoth = /"COMPARE_(NOT_)?DISTINCT_FROM"/.test(tree) && tree.includes('"CONJUNCTION_OR"');
  // What query() runs is text, which the tree does not show.
  const mayLoseNulls = hasBoth || tree.includes('"function_name":"query"');
  const unsafe = [mayLimitInside && UNSAFE_BELOW_LIMIT, mayLoseNulls && UNSAFE_FOR_NULLS].filter(Boolean);
  const [connection, setting] = [await engine.connection(), unsafe.join(',')];
  if (settings.get(connection) !== setting) await connection.run(`SET disabled_optimizers = '${setting}'`);
  settings.set(connection, setting);
}
