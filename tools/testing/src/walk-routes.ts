import { type RouteEntry, routesOf } from '@cadastre/server/route-table';
import { call } from './http.ts';
import type { TestServer } from './server.ts';

/** One thing to ask every route about. */
export interface Topic {
  readonly asset: string;
  /** A filter that `find` takes. */
  readonly where: string;
  /** A key of the registry. */
  readonly key: string;
  readonly fid: string;
}

export interface Visit {
  readonly route: string;
  readonly status: number;
  /** The headers and the body. */
  readonly text: string;
}

/** By the name of a parameter, in either protocol. */
function valuesFor({ asset, where, key, fid }: Topic, url: string): Record<string, unknown> {
  const [did, query] = [`mesh:${asset}`, `files from mesh:${asset}`];
  const flags = (value: unknown, names: string): object =>
    Object.fromEntries(names.split(' ').map((name) => [name, value]));
  return {
    ...flags(true, 'all metadata provenance datasets includeRetired'),
    ...flags('yes', 'with_meta with_metadata with_provenance with_datasets include_retired_files'),
    ...{ asset, entity: asset, focus: asset, q: asset, subject: asset, where, key, keylist: key, fid, query },
    ...{ dataset: did, files: [fid], selection: { query }, namespace: 'mesh' },
    name: /namespace/.test(url) ? 'mesh' : asset,
    ...(url !== '/api/file' && { did }),
  };
}

function requestOf({ method, url, schema }: RouteEntry, topic: Topic): [path: string, body?: unknown] {
  const values = valuesFor(topic, url);
  const pick = (part: unknown): [string, unknown][] =>
    Object.entries(values).filter(([name]) => name in ((part as { shape?: object })?.shape ?? {}));
  const search = (pairs: [string, unknown][]): string =>
    `${url.replace(/\*|:\w+/g, '')}?${new URLSearchParams(pairs.map(([name, value]): [string, string] => [name, String(value)]))}`;
  if (url.startsWith('/iceberg')) return [url.replace(':namespace', 'mesh').replace('*', topic.asset)];
  const hasBody = !['GET', 'HEAD'].includes(method);
  // MetaCat's routes have no schemas, and pass over parameters that they do not know.
  if (url.startsWith('/data'))
    return [
      search(Object.entries(values).filter(([name]) => name !== 'did')),
      hasBody ? [{ fid: topic.fid }] : undefined,
    ];
  return [search(pick(schema?.querystring)), hasBody ? Object.fromEntries(pick(schema?.body)) : undefined];
}

/** Asks every route of the route table about each topic, as a user or as nobody. */
export async function walkRoutes(server: TestServer, topics: readonly Topic[], user?: string): Promise<Visit[]> {
  const visits: Visit[] = [];
  for (const route of routesOf(server.app).filter(({ method }) => method !== 'HEAD')) {
    // One route signs its caller out.
    const token = user && (await server.tokenFor(user));
    const requests = new Map(topics.map((topic) => requestOf(route, topic)).map((one) => [JSON.stringify(one), one]));
    for (const [path, body] of requests.values()) {
      const { status, headers, text } = await call(server.url + path, { method: route.method, body, token });
      visits.push({ route: `${route.method} ${route.url}`, status, text: JSON.stringify(headers) + text });
    }
  }
  return visits;
}
