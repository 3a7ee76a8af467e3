import { existsSync } from 'node:fs';
import { InputError } from '@cadastre/core/errors';
import type { Engine } from '@cadastre/lake/query/engine';
import { identifier, literal } from '@cadastre/lake/query/quote';
import type { Workspace } from '@cadastre/workspace/workspace';

export const METADATA_SCHEMA = '_metadata';

/** DuckDB names a database after its file, so a file named like the schema would make `_metadata.x` ambiguous. */
export function metadataFile(workspace: Workspace): string {
  return workspace.statePath('metadata.duckdb');
}

/** Gives an engine the `_metadata` schema as the file has it now. */
export async function attachMetadata(workspace: Workspace, engine: Engine, { required = true } = {}): Promise<void> {
  const file = metadataFile(workspace);
  if (!existsSync(file)) {
    if (required) throw new InputError(`There is no ${METADATA_SCHEMA} schema yet. Run "cadastre build".`);
    return;
  }
  // A copy, so that the file is not held open and no table is listed twice.
  await engine.run(`ATTACH ${literal(file)} AS stored_metadata (READ_ONLY)`);
  try {
    const tables = await engine.texts("SELECT table_name FROM duckdb_tables() WHERE database_name = 'stored_metadata'");
    const names = tables.map(([name]) => `${METADATA_SCHEMA}.${identifier(String(name))}`);
    const copies = names.map((name) => `CREATE OR REPLACE TABLE memory.${name} AS FROM stored_metadata.${name}`);
    await engine.run([`CREATE SCHEMA IF NOT EXISTS ${METADATA_SCHEMA}`, ...copies].join(';'));
  } finally {
    await engine.run('DETACH stored_metadata');
  }
}
