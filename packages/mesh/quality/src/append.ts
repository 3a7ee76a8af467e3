import type { Cell } from '@cadastre/database/database';
import { appendRows } from '@cadastre/database/duckdb-append';
import type { Engine } from '@cadastre/lake/query/engine';

/** Adds rows to a table of a query engine, in any of its databases and schemas. */
export async function append(
  engine: Engine,
  [database, schema, table]: readonly [string, string, string],
  rows: Iterable<readonly Cell[]>,
): Promise<void> {
  const appender = await (await engine.connection()).createAppender(table, schema, database);
  try {
    appendRows(appender, rows);
  } finally {
    appender.closeSync();
  }
}
