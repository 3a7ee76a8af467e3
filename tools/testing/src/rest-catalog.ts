import { createServer } from 'node:http';
import { distinct } from '@cadastre/core/collections';
import { jsonText } from '@cadastre/core/json';
import { onTestFinished } from 'vitest';
import { listen } from './relay.ts';

export interface TestCatalog {
  readonly url: string;
  /** Each table's metadata, by its namespace's levels and its name with `|` between them. */
  readonly tables: Map<string, object>;
  /** Statuses to answer with, each once, for requests whose path has the key in it. */
  readonly faults: Map<string, number[]>;
  readonly requests: string[];
}

/** An Iceberg REST catalog on loopback, from the OpenAPI specification. It has a prefix, and gives one item to a page. */
export async function startCatalog(token: string): Promise<TestCatalog> {
  const catalog = { tables: new Map<string, object>(), faults: new Map<string, number[]>(), requests: [] as string[] };
  const error = (code: number, type: string): [number, object] => [
    code,
    { error: { code, type, message: `No, ${token}` } },
  ];
  const answer = ({ pathname, searchParams }: URL): [number, object] => {
    const page = (member: string, items: readonly unknown[]): [number, object] => {
      const next = Number(searchParams.get('pageToken')) + 1;
      return [
        200,
        { [member]: items.slice(next - 1, next), 'next-page-token': next < items.length ? String(next) : null },
      ];
    };
    const fault = [...catalog.faults].find(([key, statuses]) => statuses.length && pathname.includes(key))?.[1].shift();
    if (fault) return error(fault, 'Fault');
    if (pathname === '/api/v1/config')
      return searchParams.get('warehouse') === 'main house'
        ? [200, { overrides: { prefix: 'w/1' } }]
        : error(400, 'BadRequestException');
    const [known, namespace, name] =
      /^\/api\/v1\/w\/1\/namespaces(?:\/([^/]+)\/tables(?:\/([^/]+))?)?$/.exec(pathname) ?? [];
    if (!known) return [404, {}];
    const levels = (namespace ? decodeURIComponent(namespace) : searchParams.get('parent'))?.split('\x1f') ?? [];
    const below = [...catalog.tables.keys()]
      .map((key) => key.split('|'))
      .filter((steps) => levels.every((one, i) => steps[i] === one));
    const depth = levels.length + 1;
    if (!namespace)
      return page(
        'namespaces',
        distinct(below.flatMap((steps) => (steps.length > depth ? [steps.slice(0, depth)] : []))),
      );
    if (!name)
      return page(
        'identifiers',
        below.flatMap((steps) => (steps.length === depth ? { namespace: levels, name: steps.at(-1) } : [])),
      );
    const metadata = catalog.tables.get([...levels, decodeURIComponent(name)].join('|'));
    return metadata ? [200, { metadata }] : error(404, 'NoSuchTableException');
  };
  const server = createServer((request, response) => {
    catalog.requests.push(`${request.method} ${request.url}`);
    const isSignedIn = request.headers.authorization === `Bearer ${token}`;
    const [status, body] = isSignedIn
      ? answer(new URL(request.url ?? '', 'http://catalog'))
      : error(401, 'NotAuthorizedException');
    response.writeHead(status, { 'content-type': 'application/json', location: '/elsewhere' }).end(jsonText(body));
  });
  const port = await listen(server);
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { ...catalog, url: `http://127.0.0.1:${port}/api` };
}
