import type { Database } from '@cadastre/database/database';

/** The check history's schema, one step for each version. A step that has been released is never edited: add another. */
export const MIGRATIONS: Readonly<Record<Database['kind'], readonly string[]>> = {
  // Files of release 0.1 have one more column in `migrations`, so a second step has to begin with
  // `ALTER TABLE migrations DROP COLUMN IF EXISTS applied_at`.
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
  ],
};
