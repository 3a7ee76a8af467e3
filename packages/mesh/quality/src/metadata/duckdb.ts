import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { METADATA_SCHEMA, metadataFile } from '@cadastre/catalog/state/metadata-file';
import { StorageError } from '@cadastre/core/errors';
import type { Engine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { systemReason } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import type { Workspace } from '@cadastre/workspace/workspace';
import { append, SMALL_BLOCKS } from '../append.ts';
import { columnList, type MetadataTable } from './tables.ts';

/** Replaces the file whole, so that a client that has the old one open is neither disturbed nor in the way. */
export async function writeMetadataFile(
  workspace: Workspace,
  engine: Engine,
  tables: readonly MetadataTable[],
): Promise<void> {
  const file = metadataFile(workspace);
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    mkdirSync(workspace.statePath(), { recursive: true });
    const creations = tables.map(
      (table) => `CREATE TABLE draft.${METADATA_SCHEMA}.${table.name} (${columnList(table)})`,
    );
    await engine.run(`ATTACH ${literal(draft)} AS draft (${SMALL_BLOCKS})`);
    await engine.run(['BEGIN', `CREATE SCHEMA draft.${METADATA_SCHEMA}`, ...creations].join(';'));
    for (const { name, rows } of tables) await append(engine, ['draft', METADATA_SCHEMA, name], rows);
    await engine.run('COMMIT; DETACH draft');
    renameSync(draft, file);
  } catch (error) {
    for (const leftover of [draft, `${draft}.wal`]) rmSync(leftover, { force: true });
    throw new StorageError(`${shortPath(file)} cannot be written: ${systemReason(error)}`);
  }
}
