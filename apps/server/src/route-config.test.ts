import { once } from 'node:events';
import { request } from 'node:http';
import { call } from '@cadastre/testing/http';
import { startServer } from '@cadastre/testing/server';
import { expect, onTestFinished, test } from 'vitest';
import { createServer } from './create-server.ts';
import { type RouteEntry, routesOf } from './route-table.ts';

const MB = 2 ** 20;
const words = (text: string): string[] => text.trim().split(/\s+/).sort();

/** What answers anyone, even with `requireSignIn`. */
const OPEN = words(`
  / /static/* /healthz /probe /version /api/openapi.json /api/docs
  /api/auth/login /api/auth/logout /api/auth/me /api/auth/oidc/callback /api/auth/oidc/start
  /auth/auth /auth/login /auth/mydn /auth/probe /auth/verify /auth/whoami`);

/** What answers anyone without it. */
const READ = words(`
  /api/advice /api/asset/commits /api/attention /api/drift/new-tables /api/table
  /api/asset /api/asset/files /api/assets /api/checks /api/checks/history /api/columns /api/consumers /api/drift /api/find
  /api/freshness /api/lineage /api/lineage/trace /api/measure /api/measure/layouts /api/overview /api/relationships /api/search
  /metrics /api/categories /api/category /api/dataset /api/dataset/counts /api/datasets /api/file /api/key/range
  /api/key/values /api/keys /api/named-queries /api/named-query /api/namespace /api/namespace/counts /api/namespaces
  POST:/api/files/lookup POST:/api/query POST:/api/query/count POST:/api/query/explain POST:/api/query/keys
  POST:/api/query/stream
  /data /data/categories /data/category /data/dataset /data/dataset_count /data/dataset_counts /data/dataset_files
  /data/datasets /data/file /data/files /data/named_queries /data/named_query /data/namespace /data/namespace_counts
  /data/namespaces /data/query /data/realm /data/report_metadata_counts_ranges /data/report_metadata_keys
  /data/report_metadata_values /data/search_queries /data/simulate_503 /data/version /iceberg`);

const pathOf = ({ url }: RouteEntry): string => url.replace('*', 'x').replace(/:\w+/g, 'x');

/** One name for a route's methods and endings, where they cannot differ in what they do. */
function nameOf({ method, url }: RouteEntry): string {
  if (url.startsWith('/api/docs')) return '/api/docs';
  if (url.startsWith('/iceberg')) return '/iceberg';
  if (url.startsWith('/data')) return url.replace('/*', '');
  return /^(GET|HEAD)$/.test(method) || OPEN.includes(url) ? url : `${method}:${url}`;
}

/** The status that a request gets when it announces a body and sends none of it. */
async function statusBeforeBody(url: string, method: string, bytes: number, token?: string): Promise<number> {
  const headers = {
    'content-type': 'application/json',
    'content-length': bytes,
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const sent = request(url, { method, headers, agent: false }).on('error', () => {});
  sent.flushHeaders();
  const [response] = await once(sent, 'response');
  sent.destroy();
  return response.statusCode;
}

test.each([false, true])('only the listed routes answer anonymous callers, with requireSignIn %s', async (closed) => {
  const { url, app } = await startServer({ config: { server: { requireSignIn: closed } } });
  const answering = new Set<string>();
  for (const route of routesOf(app).filter(({ method }) => method !== 'HEAD')) {
    const { status, text } = await call(url + pathOf(route), { method: route.method });
    if (![401, 403].includes(status) || !/Sign in to (do this|read from)/.test(text)) answering.add(nameOf(route));
  }
  expect([...answering].sort()).toEqual([...OPEN, ...(closed ? [] : READ)].sort());
});

test('a new route is closed and takes a small body, whatever its prefix', async () => {
  const { services, registry, tokenFor } = await startServer();
  await registry.users.create({ name: 'ada' });
  const app = await createServer(services, { write() {} });
  onTestFinished(() => app.close());
  app.post('/new/route', async () => 'secret');
  const [url, token] = [`${await app.listen({ host: '127.0.0.1', port: 0 })}/new/route`, await tokenFor('ada')];
  expect((await call(url, { body: {} })).status).toBe(401);
  expect((await call(url, { body: {}, token })).text).toBe('secret');
  expect((await call(url, { body: ['x'.repeat(70_000)], token })).status).toBe(413);
});

test('every route refuses a body past its limit, and a caller without rights, before it reads any', async () => {
  const { url, app, registry, tokenFor } = await startServer();
  await registry.users.create({ name: 'root', admin: true });
  await registry.users.create({ name: 'bo' });
  await registry.namespaces.create({ name: 'lab' });
  await registry.datasets.create({ namespace: 'lab', name: 'set' });
  const [admin, bo] = [await tokenFor('root'), await tokenFor('bo')];
  const refusedToBo = new Set<string>();
  for (const route of routesOf(app).filter(({ method }) => !/GET|HEAD/.test(method))) {
    const { method, config, bodyLimit = Number.NaN } = route;
    const [name, target] = [nameOf(route), `${url}${pathOf(route)}?did=lab:set&dataset=lab:set`];
    expect(await statusBeforeBody(target, method, bodyLimit + 1, admin), name).toBe(413);
    if (config.access) expect(bodyLimit, name).toBeLessThanOrEqual(config.access === 'read' ? 16 * MB : 64 * 1024);
    else expect([401, 403], name).toContain(await statusBeforeBody(target, method, bodyLimit));
    if (!config.dataset && route.url !== '/api/import') continue;
    expect(await statusBeforeBody(target, method, bodyLimit, bo), name).toBe(403);
    refusedToBo.add(name);
  }
  expect([...refusedToBo].sort()).toEqual(
    words(`/data/add_files /data/declare_files /data/update_dataset PATCH:/api/dataset POST:/api/dataset/files/add
      POST:/api/dataset/files/remove POST:/api/dataset/files/replace POST:/api/import`),
  );
});

test('no route tells an anonymous caller of a user or a role that no record names', async () => {
  const { url, app, registry, tokenFor } = await startServer();
  await registry.users.create({ name: 'planted1', full_name: 'Planted Name', email: 'planted@example.org' });
  await registry.roles.create({ name: 'planted2', members: ['planted1'] });
  await registry.namespaces.create({ name: 'lab' });
  const token = await tokenFor('planted1');
  expect((await call(`${url}/api/users`, { token })).text).toContain('planted@example.org');
  // A near miss would draw a suggestion.
  const asked = ['', '?name=plante1', '?name=plante2', '?owner_user=plante1', '?owner_role=plante2', '?key=creator'];
  for (const route of routesOf(app).filter(({ method }) => method === 'GET'))
    for (const query of asked)
      expect((await call(url + pathOf(route) + query)).text, route.url + query).not.toMatch(/planted/i);
  for (const path of ['user?name=planted1', 'user?name=nobody', 'role?name=planted2'])
    expect((await call(`${url}/api/${path}`)).status).toBe(401);
  for (const people of [registry.as(null).users, registry.as(null).roles])
    await expect(people.list()).rejects.toThrow('Sign in');
});
