import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import type { Cell, Database, Session, Transaction } from '@cadastre/database/database';

// Statements on the history are written to suit both DuckDB and PostgreSQL.

/** The columns of `results` that describe one check's outcome. */
export const OUTCOME_COLUMNS = [
  'entity',
  'table_name',
  'column_name',
  'kind',
  'target',
  'severity',
  'status',
  'reason',
  'observed',
  'threshold',
  'message',
] as const;

export const COLUMNS = {
  runs: ['run_id', 'ran_at', 'clock'],
  results: ['run_id', 'check_id', ...OUTCOME_COLUMNS],
  baselines: ['entity', 'run_id', 'row_count', 'set_at', 'accepted', 'note'],
  announced: ['check_id', 'run_id', 'status'],
  measurements: ['run_id', 'entity', 'row_count', 'null_counts'],
} as const;

export type TableName = keyof typeof COLUMNS;

export const TABLES = Object.keys(COLUMNS) as TableName[];

/** A cell as text that casts to its column's type. PostgreSQL cannot store a NUL, which a message may quote from a file. */
export const storedText = (cell: Cell | undefined): Value =>
  cell === null || cell === undefined ? null : String(cell).replaceAll('\0', '\uFFFD');

export function addRows(
  transaction: Transaction,
  kind: Database['kind'],
  table: TableName,
  rows: readonly (readonly (Cell | undefined)[])[],
): Promise<void> {
  // Naming the columns leaves `rowid` for PostgreSQL to fill in.
  const target = kind === 'postgres' ? `${table} (${COLUMNS[table].join(', ')})` : table;
  return transaction.insert(
    target,
    rows.map((row) => row.map(storedText)),
  );
}

/** SQL for a time as milliseconds since 1970, which does not depend on the database's time zone or date style. */
export const millisOf = (column: string): string => `CAST(extract(epoch FROM ${column}) * 1000 AS BIGINT)`;

export const isoOf = (millis: Cell | undefined): string => new Date(Number(millis)).toISOString();

export async function lastRun(session: Session): Promise<number> {
  return at(await session.rows<[number]>('SELECT coalesce(max(run_id), 0) FROM runs'), 0)[0];
}

export const RUNS_IN_A_PAGE = 100;

/** A table's rows of the runs after one and up to another, as text that `addRows` takes. */
export async function pageOf(session: Session, table: TableName, after: number, last: number): Promise<Value[][]> {
  const isTime = COLUMNS[table].map((name) => /_at$|^clock$/.test(name));
  const select = COLUMNS[table].map((name, i) => (isTime[i] ? millisOf(name) : name)).join(', ');
  const rows = await session.rows(
    `SELECT ${select} FROM ${table} WHERE run_id > ${after} AND run_id <= ${last} ORDER BY run_id, rowid`,
  );
  return rows.map((row) => row.map((cell, i) => (isTime[i] ? isoOf(cell) : storedText(cell))));
}
