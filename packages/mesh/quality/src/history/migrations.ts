/** The check history's schema, one step for each version. A step that has been released is never edited: add another. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE history.runs (run_id BIGINT NOT NULL, ran_at TIMESTAMPTZ NOT NULL, clock TIMESTAMPTZ NOT NULL);
   CREATE TABLE history.results (
     run_id BIGINT NOT NULL, check_id VARCHAR NOT NULL, entity VARCHAR NOT NULL, table_name VARCHAR NOT NULL,
     column_name VARCHAR, kind VARCHAR NOT NULL, target VARCHAR, severity VARCHAR NOT NULL, status VARCHAR NOT NULL,
     reason VARCHAR, observed VARCHAR, threshold VARCHAR, message VARCHAR NOT NULL);
   CREATE TABLE history.baselines (
     entity VARCHAR NOT NULL, run_id BIGINT NOT NULL, row_count BIGINT NOT NULL, set_at TIMESTAMPTZ NOT NULL,
     accepted BOOLEAN NOT NULL, note VARCHAR);
   CREATE TABLE history.announced (check_id VARCHAR NOT NULL, run_id BIGINT NOT NULL, status VARCHAR NOT NULL)`,
];

/** The same for PostgreSQL, where `rowid` is a column, to keep the order that DuckDB's own keeps. */
export const SHARED_MIGRATIONS: readonly string[] = [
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
];
