import { randomUUID } from 'node:crypto';
import { type Database, read, type Session, type Transaction } from '@cadastre/database/database';
import type { SharedValues } from '../api.ts';

const seconds = (): number => Date.now() / 1000;

async function storedValue(session: Session, name: string): Promise<string | undefined> {
  const rows = await session.rows<[string, number | null]>('SELECT value, expires FROM shared WHERE name = $1', [name]);
  return rows.find(([, expires]) => expires === null || expires > seconds())?.[0];
}

/** Also clears what has expired. */
async function remove(transaction: Transaction, name: string): Promise<void> {
  await transaction.run('DELETE FROM shared WHERE name = $1 OR expires < $2::DOUBLE PRECISION', [name, seconds()]);
}

async function put(transaction: Transaction, name: string, value: string, lifetime?: number): Promise<void> {
  await remove(transaction, name);
  await transaction.insert('shared', [[name, value, lifetime === undefined ? null : seconds() + lifetime]]);
}

/** Keys may come from a request, so one is stored as JSON, which holds no NUL. */
const nameOf = (key: string): string => JSON.stringify(key);

/** The value under this key changes when a user is removed, so that their tokens do not pass to a namesake. */
export const generationKey = (user: string): string => `auth:generation:${user}`;

export function invalidateTokens(transaction: Transaction, user: string): Promise<void> {
  return put(transaction, nameOf(generationKey(user)), randomUUID());
}

export function sharedValuesOf(database: Database): SharedValues {
  const change = <T>(
    key: string,
    action: (transaction: Transaction, name: string, value?: string) => Promise<T>,
  ): Promise<T> =>
    database.write(async (transaction) =>
      action(transaction, nameOf(key), await storedValue(transaction, nameOf(key))),
    );
  return {
    get: (key) => read(database, (session) => storedValue(session, nameOf(key))),

    put: (key, value, lifetime) => database.write((transaction) => put(transaction, nameOf(key), value, lifetime)),

    putIfAbsent: (key, value, lifetime) =>
      change(key, async (transaction, name, before) => {
        if (before === undefined) await put(transaction, name, value, lifetime);
        return before === undefined;
      }),

    increment: (key, lifetime) =>
      change(key, async (transaction, name, before) => {
        const count = Number(before ?? 0) + 1;
        if (before === undefined) await put(transaction, name, '1', lifetime);
        else await transaction.run('UPDATE shared SET value = $2 WHERE name = $1', [name, String(count)]);
        return count;
      }),

    take: (key) =>
      change(key, async (transaction, name, value) => {
        if (value !== undefined) await remove(transaction, name);
        return value;
      }),
  };
}
