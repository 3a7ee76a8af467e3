import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Registry } from '@cadastre/registry/api';
import { openRegistry } from '@cadastre/registry/open';
import { THRESHOLDS } from '@cadastre/registry/store/duckdb/thresholds';
import { Workspace } from '@cadastre/workspace/workspace';
import { onTestFinished } from 'vitest';
import { tempFolder } from './index.ts';
import { startPostgres } from './postgres.ts';

/** An empty registry that is closed when the test ends. `config` is its `cadastre.yaml`. */
export async function newRegistry(config: object = {}, root = tempFolder()): Promise<Registry> {
  writeFileSync(join(root, 'cadastre.yaml'), JSON.stringify(config));
  const registry = await openRegistry(new Workspace(root));
  onTestFinished(() => registry.close());
  return registry;
}

/** The `database` of a `.store.test.ts`, which runs on DuckDB among the unit tests and on PostgreSQL among the services. */
export async function storeDatabase(): Promise<string | undefined> {
  return process.env.CADASTRE_TEST_STORE === 'postgres' ? startPostgres() : undefined;
}

/** An empty registry in that store. */
export async function storeRegistry(config: object = {}, root?: string): Promise<Registry> {
  return newRegistry({ ...config, database: await storeDatabase() }, root);
}

/** Until the test ends, the embedded store gives a column to any key, after any write. */
export function lowerThresholds(changes: Partial<typeof THRESHOLDS> = {}): void {
  const before = { ...THRESHOLDS };
  onTestFinished(() => void Object.assign(THRESHOLDS, before));
  const column = { values: 1, shareOfFiles: 0, shareOfKey: 0 };
  Object.assign(THRESHOLDS, { unsorted: { rows: 0, share: 0 }, column, textRepeats: 0, movedAtOnce: 60 }, changes);
}
