import { isFetchedInPart, type Needed, named, type TableFiles } from './demand.ts';
import type { Engine } from './engine.ts';
import { unneededIn } from './withheld.ts';

export interface ColumnUse {
  /** The columns that a statement names. */
  readonly names: Needed;
  /** The columns that it may read: all of them, if it can reach one without its name. */
  readonly needs: Needed;
}

export const UNKNOWN_USE: ColumnUse = { names: () => false, needs: () => true };

async function hasMistake(engine: Engine, sql: string): Promise<boolean> {
  const prepared = await (await engine.connection()).prepare(sql).catch(() => undefined);
  prepared?.destroySync();
  return !prepared;
}

/**
 * Makes the views for a statement. Where a column costs a download, they get no more than DuckDB will read, however it
 * reaches them: a column that is left out is an expression that fails, so they are made again with those that its plan keeps.
 */
export async function createViewsFor(
  engine: Engine,
  sql: string,
  { names, needs }: ColumnUse,
  tables: readonly TableFiles[],
  createViews: (needed: Needed) => Promise<void>,
): Promise<void> {
  if (!tables.some(isFetchedInPart)) return createViews(needs);
  const found = new Set<string>();
  for (;;) {
    const isFound = named(found);
    await createViews((column) => names(column) || isFound(column));
    const plan = await engine.texts(`EXPLAIN (FORMAT json) ${sql}`).then(String, () => undefined);
    // A mistake is reported when the statement runs, and no file has to be fetched for that.
    if (!plan) return (await hasMistake(engine, sql)) ? undefined : createViews(needs);
    const { size } = found;
    for (const name of unneededIn(plan)) found.add(name);
    if (found.size === size) return;
  }
}
