import type { Measurement } from '@cadastre/advisor/measure';
import type { DriftReport } from '@cadastre/catalog/drift/drift';
import type { Connection } from '@cadastre/client/connection';
import { sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { PAGE } from '@cadastre/registry/pages';
import { withConnection } from './server-access.ts';

async function pagesOf<T>(connection: Connection, path: string, query: object): Promise<T[]> {
  const pages: T[] = [];
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page: T & { next: string | null } = await connection.json('GET', path, { query: { ...query, cursor } });
    pages.push(page);
    cursor = page.next;
  }
  return pages;
}

/** The reply of one of a server's routes for the catalog. */
export function askServer<T>(url: string, path: string, query?: object): Promise<T> {
  return withConnection(url, (connection) => connection.json('GET', path, { query }));
}

/** Every item of one of its lists. */
export async function listFromServer<T>(url: string, path: string, query?: object): Promise<T[]> {
  const pages = await withConnection(url, (connection) =>
    pagesOf<{ items: T[] }>(connection, path, { ...query, limit: PAGE.most }),
  );
  return pages.flatMap(({ items }) => items);
}

/** In pages of the usual size, so that each stays within the server's limit on time. */
export async function driftFromServer(url: string, asset: readonly string[]): Promise<DriftReport> {
  const pages = await withConnection(url, (connection) => pagesOf<DriftReport>(connection, 'drift', { asset }));
  return {
    entries: sum(pages, ({ entries }) => entries),
    stale: pages.flatMap(({ stale }) => stale),
    unchecked: pages.flatMap(({ unchecked }) => unchecked),
  };
}

export function measurementFromServer(url: string, file: string | undefined): Promise<Measurement> {
  if (file === undefined) return askServer(url, 'measure');
  throw new InputError('A server measures only its own scenario. Leave out the file, or --server and CADASTRE_SERVER.');
}
