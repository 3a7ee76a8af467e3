import type { Engine } from '@cadastre/lake/engine';

export type Cell = string | number | boolean | null | undefined;

/** Adds rows to a table of an attached database. The engine casts each cell's text to its column's type. */
export async function append(
  engine: Engine,
  [database, schema, table]: readonly [string, string, string],
  rows: Iterable<readonly Cell[]>,
): Promise<void> {
  const appender = await (await engine.connection()).createAppender(table, schema, database);
  try {
    for (const row of rows) {
      for (const cell of row) {
        if (cell === null || cell === undefined) appender.appendNull();
        else appender.appendVarchar(String(cell));
      }
      appender.endRow();
    }
  } finally {
    appender.closeSync();
  }
}
