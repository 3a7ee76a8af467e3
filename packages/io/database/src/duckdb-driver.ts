import { createRequire } from 'node:module';
import { StorageError } from '@cadastre/core/errors';
import type { DuckDBResult } from '@duckdb/node-api';

type DuckDB = typeof import('@duckdb/node-api');

/** DuckDB, loaded on first use. `require` loads it in half the time of `import`, which scans it for exports. */
export function duckdb(): DuckDB {
  return createRequire(import.meta.url)('@duckdb/node-api');
}

/**
 * Call at the end of a streamed result. The driver ends a stream that fails as it ends a complete one, and drops the
 * error, so `throwCause` is given the chance to throw a better one.
 */
export async function assertComplete(result: DuckDBResult, throwCause: () => unknown): Promise<void> {
  if (result.returnType !== duckdb().ResultReturnType.INVALID) return;
  await throwCause();
  throw new StorageError('The query failed part of the way through, and its result is incomplete. Run it again.');
}
