import { at } from '@cadastre/core/collections';
import { CadastreError, InputError, messageOf, StorageError } from '@cadastre/core/errors';
import type { Engine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { withLock } from '@cadastre/system/lock';
import { shortPath } from '@cadastre/system/paths';
import type { Workspace } from '@cadastre/workspace/workspace';
import { append, SMALL_BLOCKS } from '../append.ts';
import { MIGRATIONS } from './migrations.ts';
import type { Tables } from './tables.ts';

export const historyFile = (workspace: Workspace): string => workspace.statePath('history', 'checks.duckdb');

/** A DuckDB file has one writing process, so each holds the history only for a transaction, under this lock. */
export const withHistoryLock = <T>(workspace: Workspace, action: () => Promise<T>): Promise<T> =>
  withLock(workspace.statePath('history'), action);

async function migrate(engine: Engine, file: string): Promise<void> {
  await engine.run(
    'CREATE TABLE IF NOT EXISTS history.migrations (version INTEGER NOT NULL, applied_at TIMESTAMPTZ NOT NULL)',
  );
  const version = Number(at(await engine.texts('SELECT coalesce(max(version), 0) FROM history.migrations'), 0)[0]);
  if (version > MIGRATIONS.length) {
    throw new InputError(
      `${file} has version ${version}, and this Cadastre reads up to ${MIGRATIONS.length}. Upgrade Cadastre.`,
    );
  }
  for (const [i, step] of MIGRATIONS.entries()) {
    if (i >= version) await engine.run(`${step}; INSERT INTO history.migrations VALUES (${i + 1}, now())`);
  }
}

/** Opens the history's file for one transaction. The caller holds the lock. */
export async function inFile<T>(
  workspace: Workspace,
  engine: Engine,
  action: (tables: Tables) => Promise<T>,
): Promise<T> {
  const file = historyFile(workspace);
  try {
    await engine.run(`ATTACH ${literal(file)} AS history (${SMALL_BLOCKS}); BEGIN`);
    await migrate(engine, shortPath(file));
    const result = await action({
      prefix: 'history.',
      texts: (sql, parameters) => engine.texts(sql, parameters),
      add: (table, rows) => append(engine, ['history', 'main', table], rows),
    });
    await engine.run('COMMIT');
    return result;
  } catch (error) {
    await engine.run('ROLLBACK').catch(() => {});
    if (error instanceof CadastreError) throw error;
    const fix = 'Close any client that has it open. If it is damaged, restore it or move it aside';
    throw new StorageError(`${shortPath(file)} cannot be used: ${messageOf(error).split('\n')[0]}. ${fix}.`);
  } finally {
    await engine.run('DETACH DATABASE IF EXISTS history');
  }
}
