import type { Database } from '@cadastre/database/database';

/** Fills the copies that `recent.ts` keeps. `place` is the `rowid` of the original, and so the order within a run. */
const RECENT_COPIES = [
  [
    'results',
    'check_id',
    100,
    'run_id, check_id, entity, table_name, column_name, kind, target, severity, status, reason, observed, threshold, message',
  ],
  ['baselines', 'entity', 1, 'entity, run_id, row_count, set_at, accepted, note'],
  ['announced', 'check_id', 1, 'check_id, run_id, status'],
]
  .map(
    ([table, key, rows, columns]) => `CREATE TABLE recent_${table} AS SELECT ${columns}, rowid AS place FROM ${table}
      WHERE rowid IN (SELECT id FROM (
        SELECT rowid AS id, row_number() OVER (PARTITION BY ${key} ORDER BY run_id DESC) AS age FROM ${table}
      ) r WHERE age <= ${rows}) ORDER BY place`,
  )
  .join(';');

/** The check history's schema, one step for each version. A step that has been released is never edited: add another. */
export const MIGRATIONS: Readonly<Record<Database['kind'], readonly string[]>> = {
  duckdb: [
    `CREATE TABLE runs (run_id BIGINT NOT NULL, ran_at TIMESTAMPTZ NOT NULL, clock TIMESTAMPTZ NOT NULL);
     CREATE TABLE results (
       run_id BIGINT NOT NULL, check_id VARCHAR NOT NULL, entity VARCHAR NOT NULL, table_name VARCHAR NOT NULL,
       column_name VARCHAR, kind VARCHAR NOT NULL, target VARCHAR, severity VARCHAR NOT NULL, status VARCHAR NOT NULL,
       reason VARCHAR, observed VARCHAR, threshold VARCHAR, message VARCHAR NOT NULL);
     CREATE TABLE baselines (
       entity VARCHAR NOT NULL, run_id BIGINT NOT NULL, row_count BIGINT NOT NULL, set_at TIMESTAMPTZ NOT NULL,
       accepted BOOLEAN NOT NULL, note VARCHAR);
     CREATE TABLE announced (check_id VARCHAR NOT NULL, run_id BIGINT NOT NULL, status VARCHAR NOT NULL)`,
    // Files of release 0.1 have one more column in `migrations`.
    `ALTER TABLE migrations DROP COLUMN IF EXISTS applied_at; ${RECENT_COPIES}`,
    'CREATE TABLE measurements (run_id BIGINT NOT NULL, entity VARCHAR NOT NULL, row_count BIGINT NOT NULL, null_counts VARCHAR NOT NULL)',
  ],
  // The `rowid` column keeps the order of insertion, as DuckDB's built-in one does.
  postgres: [
    `CREATE TABLE runs (run_id BIGINT NOT NULL, ran_at TIMESTAMPTZ NOT NULL, clock TIMESTAMPTZ NOT NULL, rowid BIGSERIAL);
     CREATE TABLE results (
       run_id BIGINT NOT NULL, check_id TEXT NOT NULL, entity TEXT NOT NULL, table_name TEXT NOT NULL,
       column_name TEXT, kind TEXT NOT NULL, target TEXT, severity TEXT NOT NULL, status TEXT NOT NULL,
       reason TEXT, observed TEXT, threshold TEXT, message TEXT NOT NULL, rowid BIGSERIAL);
     CREATE TABLE baselines (
       entity TEXT NOT NULL, run_id BIGINT NOT NULL, row_count BIGINT NOT NULL, set_at TIMESTAMPTZ NOT NULL,
       accepted BOOLEAN NOT NULL, note TEXT, rowid BIGSERIAL);
     CREATE TABLE announced (check_id TEXT NOT NULL, run_id BIGINT NOT NULL, status TEXT NOT NULL, rowid BIGSERIAL);
     CREATE INDEX ON runs (run_id);
     CREATE INDEX ON results (run_id);
     CREATE INDEX ON results (entity, run_id)`,
    `${RECENT_COPIES}; CREATE INDEX ON baselines (run_id); CREATE INDEX ON announced (run_id)`,
    `CREATE TABLE measurements (
       run_id BIGINT NOT NULL, entity TEXT NOT NULL, row_count BIGINT NOT NULL, null_counts TEXT NOT NULL, rowid BIGSERIAL);
     CREATE INDEX ON measurements (run_id)`,
  ],
};
