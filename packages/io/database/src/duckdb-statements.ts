import type { DuckDBConnection, DuckDBPreparedStatement, DuckDBResult } from '@duckdb/node-api';
import type { Cell } from './database.ts';

/** For each connection. A statement holds on to its last values, so one with long values is not kept. */
const KEPT = { statements: 64, characters: 20_000 };

/** By their text, the least recently used first. They end with their connection. */
const kept = new WeakMap<DuckDBConnection, Map<string, DuckDBPreparedStatement>>();

function bind(statement: DuckDBPreparedStatement, parameters: readonly Cell[]): void {
  for (const [i, cell] of parameters.entries()) {
    if (cell === null) statement.bindNull(i + 1);
    else if (typeof cell === 'string') statement.bindVarchar(i + 1, cell);
    else if (typeof cell === 'boolean') statement.bindBoolean(i + 1, cell);
    else if (typeof cell === 'bigint') statement.bindHugeInt(i + 1, cell);
    else if (Number.isSafeInteger(cell)) statement.bindBigInt(i + 1, BigInt(cell));
    else statement.bindDouble(i + 1, cell);
  }
}

/**
 * Only a statement with parameters is planned again at each run. The plan of any other would keep the statistics that
 * its tables once had, and so miss new rows.
 */
function isKept(sql: string, parameters: readonly Cell[]): boolean {
  const length = parameters.reduce(
    (sum: number, cell) => sum + (typeof cell === 'string' ? cell.length : 0),
    sql.length,
  );
  return parameters.length > 0 && length <= KEPT.characters;
}

function keep(connection: DuckDBConnection, sql: string, statement: DuckDBPreparedStatement): void {
  const statements = kept.get(connection) ?? new Map<string, DuckDBPreparedStatement>();
  kept.set(connection, statements.set(sql, statement));
  for (const [text, oldest] of statements) {
    if (statements.size <= KEPT.statements) return;
    statements.delete(text);
    oldest.destroySync();
  }
}

/** Starts a statement. Preparing is half the time of a look-up, so a connection keeps what it has prepared. */
export async function execute(
  connection: DuckDBConnection,
  sql: string,
  parameters: readonly Cell[],
  isStream: boolean,
): Promise<DuckDBResult> {
  if (!parameters.length && !isStream) return connection.run(sql);
  const known = kept.get(connection)?.get(sql);
  // While it runs, another call on this connection must neither bind nor destroy it.
  kept.get(connection)?.delete(sql);
  const statement = known ?? (await connection.prepare(sql));
  try {
    bind(statement, parameters);
    return await (isStream ? statement.stream() : statement.run());
  } finally {
    if (isKept(sql, parameters)) keep(connection, sql, statement);
    else statement.destroySync();
  }
}
