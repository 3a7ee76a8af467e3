import { UnreadableError } from '@cadastre/storage/storage';

/** Why a whole table cannot be read, where its user can do nothing but go on without it. */
export function unreadableTable(reason: string): UnreadableError {
  return new UnreadableError(`${reason}. Leave the table out with --exclude`);
}

export function unsupported(table: string, feature: string): UnreadableError {
  return unreadableTable(`${table} with ${feature}, which is not supported: reading it without would give wrong rows`);
}
