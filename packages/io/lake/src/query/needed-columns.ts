import { type Needed, named } from './demand.ts';
import type { Engine } from './engine.ts';
import { unexpectedIn } from './withheld.ts';

/** The statement's optimized plan as JSON, or none if DuckDB cannot write it so. */
async function planOf(engine: Engine, sql: string): Promise<string | undefined> {
  const plan = await engine.texts('SELECT json_serialize_plan($1::VARCHAR, optimize := true)', [sql]).then(
    (rows) => String(rows[0]?.[0]),
    () => '',
  );
  return plan.startsWith('{"error":false') ? plan : undefined;
}

async function hasMistake(engine: Engine, sql: string): Promise<boolean> {
  const prepared = await (await engine.connection()).prepare(sql).catch(() => undefined);
  prepared?.destroySync();
  return !prepared;
}

/**
 * Makes a statement's views with no more columns than DuckDB will read, however it reaches them. A column that is left out
 * is an expression that fails, so the views are made again with those that are still in the optimized plan.
 */
export async function withNeededColumns(
  engine: Engine,
  sql: string,
  likely: Needed,
  createViews: (needed: Needed) => Promise<void>,
): Promise<void> {
  const found = new Set<string>();
  for (;;) {
    const isFound = named(found);
    await createViews((column) => likely(column) || isFound(column));
    const plan = await planOf(engine, sql);
    // A mistake is reported when the statement runs, and no file has to be fetched for that.
    if (!plan) return (await hasMistake(engine, sql)) ? undefined : createViews(() => true);
    const { size } = found;
    for (const name of unexpectedIn(plan)) found.add(name);
    if (found.size === size) return;
  }
}
