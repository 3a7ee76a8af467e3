import { createRequire } from 'node:module';

type DuckDB = typeof import('@duckdb/node-api');

/** DuckDB, loaded on first use. `require` loads it in half the time of `import`, which scans it for exports. */
export function duckdb(): DuckDB {
  return createRequire(import.meta.url)('@duckdb/node-api');
}
