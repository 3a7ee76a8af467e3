import { RegistryError } from '../errors.ts';
import type { Change } from '../store/change.ts';

const TABLES = ['files', 'links', 'members', 'datasets', 'subsets', 'imports', 'pending_links'];
const KINDS = ['user', 'role', 'namespace', 'category', 'query', 'key'] as const;

/** Empties the registry, but for its audit log and the values that servers share. */
export async function clear(change: Change, source: string): Promise<void> {
  // A user would be removed with the rest, and could not send the next batch.
  if (change.user !== null)
    throw new RegistryError('forbidden', 'Only "cadastre restore" in the workspace may replace the registry.');
  for (const table of TABLES) await change.transaction.run(`DELETE FROM ${table}`);
  for (const kind of KINDS) for (const name of [...change.definitions[kind].keys()]) change.define(kind, name);
  await change.dialect.clear?.(change);
  await change.dialect.indexKeys?.(change, []);
  change.lastFile = 0;
  await change.audit('restore', source);
}
