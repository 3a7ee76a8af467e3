import type { Connection } from '@cadastre/client/connection';
import { InputError } from '@cadastre/core/errors';
import { PAGE } from '@cadastre/registry/pages';
import type { Context } from '../context.ts';

export function serverOf({ server }: Context): string {
  if (server) return server;
  throw new InputError('Say which server: give --server URL, or set CADASTRE_SERVER.');
}

async function connect(url: string): Promise<Connection> {
  const [{ Connection }, { savedToken }] = await Promise.all([
    import('@cadastre/client/connection'),
    import('@cadastre/client/saved-tokens'),
  ]);
  return new Connection(url, { token: process.env.CADASTRE_TOKEN?.trim() || savedToken(url)?.token });
}

/** Runs an action on the server, as the user of `CADASTRE_TOKEN` or else of the last `login` there. */
export async function withConnection<T>(context: Context, action: (connection: Connection) => Promise<T>): Promise<T> {
  const connection = await context.keepOpen('connection', () => connect(serverOf(context)));
  try {
    return await action(connection);
  } catch (error) {
    if (!(error instanceof InputError && 'reason' in error && error.reason === 'unauthenticated')) throw error;
    throw new InputError(`${error.message} Run "cadastre login --server ${connection.url}".`);
  }
}

/** The reply of one of the server's routes for the catalog. */
export function askServer<T>(context: Context, path: string, query?: object): Promise<T> {
  return withConnection(context, (connection) => connection.json('GET', path, { query }));
}

export async function pagesFromServer<T>(context: Context, path: string, query: object): Promise<T[]> {
  const pages: T[] = [];
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page: T & { next: string | null } = await askServer(context, path, { ...query, cursor });
    pages.push(page);
    cursor = page.next;
  }
  return pages;
}

/** Every item of one of its lists. */
export async function listFromServer<T>(context: Context, path: string, query?: object): Promise<T[]> {
  const pages = await pagesFromServer<{ items: T[] }>(context, path, { ...query, limit: PAGE.most });
  return pages.flatMap(({ items }) => items);
}
