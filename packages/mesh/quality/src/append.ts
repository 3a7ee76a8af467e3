import type { Engine } from '@cadastre/lake/query/engine';

/** Small blocks keep a file of a few rows small, and quick to write. */
export const SMALL_BLOCKS = 'BLOCK_SIZE 16384';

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
