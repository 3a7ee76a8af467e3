import { parseJson } from '@cadastre/core/json';
import type { QueryItem, QueryResult, RegistryApi } from '@cadastre/registry/api';
import { RegistryError } from '@cadastre/registry/errors';
import { framedBatches } from '@cadastre/registry/framing';
import type { FileSpec, QueryOptions, Selection } from '@cadastre/registry/inputs';
import { didOf } from '@cadastre/registry/model';
import type { Page } from '@cadastre/registry/pages';
import { type Call, Connection, type ConnectOptions, type Method } from './connection.ts';

function fileQuery(file: FileSpec): object {
  if (typeof file === 'string') return file.includes(':') ? { did: file } : { fid: file };
  if ('fid' in file && file.fid) return { fid: file.fid };
  return { did: 'did' in file ? file.did : 'name' in file ? didOf(file) : undefined };
}

function selected(selection: Selection, rest: object = {}, query?: object): Call {
  const { signal, ...sent } = selection as Selection & Pick<QueryOptions, 'signal'>;
  return { query, body: { selection: sent, ...rest }, signal };
}

function queryCall(query: string, { signal, ...options }: QueryOptions = {}): Call {
  return { body: { query, ...options }, signal };
}

async function streamed<T>(batches: AsyncGenerator<string[], void>): Promise<QueryResult<T>> {
  const [head, ...first] = (await batches.next()).value as string[];
  async function* lines(): AsyncGenerator<string[]> {
    try {
      if (first.length) yield first;
      yield* batches;
    } finally {
      await batches.return();
    }
  }
  return {
    ...(JSON.parse(head as string) as Pick<QueryResult, 'kind' | 'warnings'>),
    lines,
    bytes: (prefix = '') => framedBatches(lines(), prefix),
    async *[Symbol.asyncIterator]() {
      for await (const batch of lines()) for (const line of batch) yield parseJson(line) as T;
    },
  };
}

export function registryOver(connection: Connection): RegistryApi {
  const get = <T>(path: string, query?: object, signal?: AbortSignal): Promise<T> =>
    connection.json('GET', path, { query, signal });
  const post = <T>(path: string, call: Call): Promise<T> => connection.json('POST', path, call);
  const act = async (method: Method, path: string, query: object): Promise<void> =>
    void (await connection.json(method, path, { query }));
  const counted = async (path: string, call: Call): Promise<number> =>
    (await post<{ count: number }>(path, call)).count;
  const listed = async <T>(path: string, call: Call): Promise<T[]> => (await post<{ items: T[] }>(path, call)).items;
  const find = <T>(path: string, query: object): Promise<T | undefined> =>
    get<T>(path, query).catch((error) => {
      if (error instanceof RegistryError && error.reason === 'not_found') return undefined;
      throw error;
    });
  const records = (many: string, one: string, key: string) => ({
    list: <T>(options?: object): Promise<Page<T>> => get(many, options),
    get: <T>(name: string): Promise<T | undefined> => find(one, { [key]: name }),
    create: <T>(body: object): Promise<T> => post(many, { body }),
    update: <T>(name: string, body: object): Promise<T> =>
      connection.json('PATCH', one, { query: { [key]: name }, body }),
    remove: (name: string): Promise<void> => act('DELETE', one, { [key]: name }),
  });
  return {
    namespaces: { ...records('namespaces', 'namespace', 'name'), counts: (name) => get('namespace/counts', { name }) },
    categories: records('categories', 'category', 'path'),
    users: records('users', 'user', 'name'),
    roles: records('roles', 'role', 'name'),
    queries: {
      ...records('named-queries', 'named-query', 'did'),
      save: (body, query) => post('named-queries', { query, body }),
    },
    datasets: {
      ...records('datasets', 'dataset', 'did'),
      create: (dataset, files) => post('datasets', files ? selected(files, { dataset }) : { body: { dataset } }),
      counts: (did) => get('dataset/counts', { did }),
      addFiles: (did, files) => counted('dataset/files/add', selected(files, {}, { did })),
      removeFiles: (did, files) => counted('dataset/files/remove', selected(files, {}, { did })),
      replaceFiles: (did, files) => counted('dataset/files/replace', selected(files, {}, { did })),
      addSubset: (did, subset) => act('PUT', 'dataset/subset', { did, subset }),
      removeSubset: (did, subset) => act('DELETE', 'dataset/subset', { did, subset }),
    },
    files: {
      get: (file, detail) => find('file', { ...fileQuery(file), ...detail }),
      getMany: (files, detail) => listed('files/lookup', { body: { files, ...detail } }),
      declare: (files, options) => listed('files', { body: { files, ...options } }),
      update: (file, body) => connection.json('PATCH', 'file', { query: fileQuery(file), body }),
      updateMany: (selection, change) => counted('files/update', selected(selection, { change })),
      remove: (selection) => counted('files/remove', selected(selection)),
    },
    keys: {
      list: (options) => get('keys', options),
      range: (key, { signal } = {}) => get('key/range', { key }, signal),
      values: (key, { signal, ...page } = {}) => get('key/values', { key, ...page }, signal),
    },
    transfer: {
      progress: (source) => get('import', { source }),
      load: (body) => post('import', { body }),
      export: (options) => connection.lines('GET', 'export', options),
    },
    query: <T extends QueryItem>(mql: string, options?: QueryOptions) =>
      streamed<T>(connection.lines('POST', 'query/stream', queryCall(mql, options))),
    page: (mql, options) => post('query', queryCall(mql, options)),
    count: (mql, options) => post('query/count', queryCall(mql, options)),
    keysIn: (mql, options) => post('query/keys', queryCall(mql, options)),
    explain: (mql, options) => post('query/explain', queryCall(mql, options)),
    audit: (options) => get('audit', options),
    close: async () => connection.close(),
  };
}

/**
 * The registry behind a server, with the rights of the token's or certificate's user.
 *
 * @example
 * const registry = connectRegistry('https://catalog.example.org', { token: process.env.CADASTRE_TOKEN });
 * for await (const file of await registry.query('files from lab:runs')) console.log(file.name);
 * await registry.close();
 */
export function connectRegistry(url: string, options?: ConnectOptions): RegistryApi {
  return registryOver(new Connection(url, options));
}
