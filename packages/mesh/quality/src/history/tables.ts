import type { Value } from '@cadastre/contract/values';
import type { Cell } from '../append.ts';

export const COLUMNS = {
  runs: ['run_id', 'ran_at', 'clock'],
  results: [
    'run_id',
    'check_id',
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
  ],
  baselines: ['entity', 'run_id', 'row_count', 'set_at', 'accepted', 'note'],
  announced: ['check_id', 'run_id', 'status'],
} as const;

export type TableName = keyof typeof COLUMNS;

export const TABLES = Object.keys(COLUMNS) as TableName[];

/** The history's tables during one transaction, in DuckDB or PostgreSQL. Statements are written to suit both. */
export interface Tables {
  /** What comes before a table's name. */
  readonly prefix: string;
  texts(sql: string, parameters?: string[]): Promise<Value[][]>;
  add(table: TableName, rows: readonly (readonly Cell[])[]): Promise<void>;
}

/** SQL for a time as milliseconds, which both spell alike whatever their settings. */
export const millisOf = (column: string): string => `CAST(extract(epoch FROM ${column}) * 1000 AS BIGINT)`;

export const isoOf = (millis: Value | undefined): string => new Date(Number(millis)).toISOString();

export async function lastRun({ prefix, texts }: Tables): Promise<number> {
  return Number((await texts(`SELECT coalesce(max(run_id), 0) FROM ${prefix}runs`))[0]?.[0]);
}

export const RUNS_IN_A_PAGE = 100;

/** A table's rows of the runs after one and up to another, in the form that `add` takes. */
export async function pageOf(tables: Tables, table: TableName, after: number, last: number): Promise<Value[][]> {
  const isTime = COLUMNS[table].map((name) => /_at$|^clock$/.test(name));
  const select = COLUMNS[table].map((name, i) => (isTime[i] ? millisOf(name) : name)).join(', ');
  const rows = await tables.texts(
    `SELECT ${select} FROM ${tables.prefix}${table} WHERE run_id > ${after} AND run_id <= ${last} ORDER BY run_id, rowid`,
  );
  return rows.map((row) => row.map((value, i) => (isTime[i] ? isoOf(value) : value)));
}
