import { openDuckDB } from '@cadastre/database/duckdb';
import { Store } from '../store.ts';
import { DuckDBLayout } from './layout.ts';
import { spelling } from './spelling.ts';

export async function openStore(path: string): Promise<Store> {
  const database = await openDuckDB(path, {
    storage_compatibility_version: 'v1.5.0',
    // A checkpoint writes a table's last rows again, so a large import should not meet one after each batch.
    checkpoint_threshold: '128MB',
    // A set of up to this many files is fetched through the index, and not by reading every row.
    dynamic_or_filter_threshold: '2048',
    memory_limit: process.env.CADASTRE_REGISTRY_MEMORY || '2GB',
  });
  return Store.open(database, Object.assign(new DuckDBLayout(), spelling));
}
