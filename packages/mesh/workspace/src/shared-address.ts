import { readIfPresent, stampOf } from '@cadastre/system/files';
import type { Workspace } from './workspace.ts';

const known = new WeakMap<Workspace, { readonly stamp: string; readonly address?: string }>();

/** `databaseAddress` for what runs often: settings are parsed only if they have the word, and once for each change. */
export async function sharedAddress(workspace: Workspace): Promise<string | undefined> {
  if (process.env.CADASTRE_DATABASE_URL) return process.env.CADASTRE_DATABASE_URL;
  const stamp = stampOf(workspace.configFile);
  const last = known.get(workspace);
  if (last?.stamp === stamp) return last.address;
  const address = mentions(workspace, 'database')
    ? (await import('./database-address.ts')).databaseAddress(workspace)
    : undefined;
  known.set(workspace, { stamp, address });
  return address;
}

/** Whether `cadastre.yaml` may have a key. The NULs are those of a file saved as UTF-16. */
export function mentions(workspace: Workspace, key: string): boolean {
  return (readIfPresent(workspace.configFile) ?? '').replaceAll('\0', '').includes(key);
}
