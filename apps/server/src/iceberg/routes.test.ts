import { cadastre, folderWith, parquet } from '@cadastre/testing';
import { call } from '@cadastre/testing/http';
import { loadTable, tableUrl } from '@cadastre/testing/iceberg-client';
import { startServer } from '@cadastre/testing/server';
import { expect, test } from 'vitest';

const LONG = `long ${'x'.repeat(150)}`;
const NAMES = ['a', 'b+c', 'both', LONG, 'one/same', 'two/same'];

async function served(server = {}) {
  const tables = NAMES.filter((name) => name !== 'both').map((name) => [
    `lake/${name}/a.parquet`,
    parquet('SELECT 1 AS id'),
  ]);
  const root = await folderWith({
    ...Object.fromEntries(tables),
    'lake/sheet.csv': 'id\n1\n',
    'cadastre.yaml': JSON.stringify({ server, unions: { both: ['a', 'b+c'], mixed: ['a', 'sheet'] } }),
  });
  await cadastre(root, 'scan', 'lake');
  const running = await startServer({ root });
  return { ...running, v1: `${running.url}/iceberg/v1` };
}

const errorOf = ({ status, json: { error } }) => {
  expect(error).toEqual({ code: status, type: expect.any(String), message: expect.any(String) });
  return `${status} ${error.type}`;
};

test('every endpoint that the configuration names answers', async () => {
  const { v1 } = await served();
  const { json } = await call(`${v1}/config?warehouse=any`);
  expect(json).toMatchObject({ defaults: {}, overrides: {} });
  expect(json.endpoints).toHaveLength(6);
  for (const [method, path] of json.endpoints.map((one) => one.split(' '))) {
    const filled = path.replace('/v1/{prefix}', v1).replace('{namespace}', 'mesh').replace('{table}', 'a');
    expect((await call(filled, { method })).status, filled).toBe(method === 'HEAD' ? 204 : 200);
  }
  expect((await call(`${v1}/namespaces`)).json).toEqual({ namespaces: [['mesh']], 'next-page-token': null });
  expect((await call(`${v1}/namespaces?parent=mesh`)).json.namespaces).toEqual([]);
});

test('tables come in pages only to a client that sends a token, and each loads by its listed name', async () => {
  const { url, v1 } = await served();
  const list = async (query) => (await call(`${v1}/namespaces/mesh/tables?${query}`)).json;
  const identifiers = NAMES.map((name) => ({ namespace: ['mesh'], name }));
  expect(await list('pageSize=2')).toEqual({ identifiers, 'next-page-token': null });
  const pages = [];
  for (let token = ''; token !== null; token = pages.at(-1)['next-page-token'])
    pages.push(await list(`pageSize=2&pageToken=${token}`));
  expect(pages.map((page) => page.identifiers)).toEqual([0, 2, 4].map((i) => identifiers.slice(i, i + 2)));
  for (const query of ['pageSize=0', 'pageToken=nonsense'])
    expect(errorOf(await call(`${v1}/namespaces/mesh/tables?${query}`))).toBe('400 BadRequestException');

  const uuids = new Set();
  for (const name of NAMES) uuids.add((await loadTable(url, name)).json.metadata['table-uuid']);
  expect(uuids.size).toBe(NAMES.length);
  for (const spelled of ['one/same', 'ONE%2FSame', LONG.replace(' ', '+')])
    expect((await call(`${v1}/namespaces/mesh/tables/${spelled}`)).status).toBe(200);
});

test('what is missing, refused or malformed gets the error of the specification', async () => {
  const { url, v1 } = await served();
  for (const path of ['namespaces/other', 'namespaces/mesh%1Fx/tables', 'namespaces?parent=other'])
    expect(errorOf(await call(`${v1}/${path}`))).toBe('404 NoSuchNamespaceException');
  for (const path of ['mesh/tables/none', 'other/tables/a', 'mesh/tables/same', 'mesh/tables/..%2F..%2Fcadastre.yaml'])
    expect(errorOf(await call(`${v1}/namespaces/${path}`))).toBe('404 NoSuchTableException');
  for (const path of ['other', 'mesh/tables/none'])
    expect((await call(`${v1}/namespaces/${path}`, { method: 'HEAD' })).status).toBe(404);
  for (const path of ['%E0%A4%A', 'a?snapshots=some', 'sheet', 'mixed'])
    expect(errorOf(await call(`${v1}/namespaces/mesh/tables/${path}`))).toBe('400 BadRequestException');
  expect((await loadTable(url, 'mixed')).json.error.message).toMatch(/^mixed is not served.*sheet's files are CSV/);
});

test('every write is refused as unsupported, and a report of a scan is taken', async () => {
  const { url, v1 } = await served();
  const writes = ['namespaces', 'namespaces/mesh/properties', 'namespaces/mesh/tables', 'namespaces/mesh/tables/a']
    .concat('namespaces/mesh/register', 'namespaces/mesh/views', 'tables/rename', 'transactions/commit')
    .map((path) => call(`${v1}/${path}`, { body: { name: 'new' } }));
  const removals = ['namespaces/mesh', 'namespaces/mesh/tables/a?purgeRequested=true'].map((path) =>
    call(`${v1}/${path}`, { method: 'DELETE' }),
  );
  for (const answer of await Promise.all([...writes, ...removals]))
    expect(errorOf(answer)).toBe('406 UnsupportedOperationException');
  expect((await call(`${tableUrl(url, 'a')}/metrics`, { body: {} })).status).toBe(204);
  expect((await loadTable(url, 'a')).status).toBe(200);
});

test('a table that is unchanged is not sent again', async () => {
  const { url } = await served();
  const { headers } = await loadTable(url, 'a');
  const again = (name) => loadTable(url, name, { headers: { 'if-none-match': headers.etag } });
  expect([(await again('a')).status, (await again('both')).status]).toEqual([304, 200]);
});

test('beyond loopback every route needs a token, and a bad one is refused anywhere', async () => {
  const [near, far] = [await served(), await served({ url: 'https://catalog.example.org' })];
  await far.registry.users.create({ name: 'ada' });
  const token = await far.tokenFor('ada');
  for (const path of [
    'config',
    'namespaces',
    'namespaces/mesh',
    'namespaces/mesh/tables',
    'namespaces/mesh/tables/a',
  ]) {
    for (const [server, sent] of [
      [far, {}],
      [far, { token: 'None' }],
      [near, { token: 'wrong' }],
      [near, { headers: { 'x-forwarded-for': '192.0.2.1' } }],
    ]) {
      const answer = await call(`${server.v1}/${path}`, sent);
      expect([errorOf(answer), answer.headers['www-authenticate']]).toEqual(['401 NotAuthorizedException', 'Bearer']);
    }
    expect((await call(`${far.v1}/${path}`, { token })).status).toBe(200);
    expect((await call(`${near.v1}/${path}`, { token: 'None' })).status).toBe(200);
  }
  expect((await loadTable(far.url, 'a', { method: 'HEAD' })).status).toBe(401);
});
