import { existsSync } from 'node:fs';
import type { Engine } from '@cadastre/lake/query/engine';
import { databaseAddress } from '@cadastre/workspace/database-address';
import type { Workspace } from '@cadastre/workspace/workspace';
import { historyFile, inFile, withHistoryLock } from './file.ts';
import type { Tables } from './tables.ts';

type Action<T> = (tables: Tables) => Promise<T>;

/** Opens the check history for one transaction, while no other process writes to it. */
export async function writeHistory<T>(workspace: Workspace, engine: Engine, action: Action<T>): Promise<T> {
  const address = databaseAddress(workspace);
  if (address) return (await import('./postgres.ts')).inPostgres(workspace, address, 'write', action);
  return withHistoryLock(workspace, () => inFile(workspace, engine, action));
}

/** The same for reading. Gives `undefined` if there is no history yet. */
export async function readHistory<T>(workspace: Workspace, engine: Engine, action: Action<T>): Promise<T | undefined> {
  const address = databaseAddress(workspace);
  if (address) return (await import('./postgres.ts')).inPostgres(workspace, address, 'read', action);
  if (!existsSync(historyFile(workspace))) return undefined;
  return withHistoryLock(workspace, () => inFile(workspace, engine, action));
}
