import { dataClient, startLab } from '@cadastre/testing/metacat';
import { expect, test } from 'vitest';
import { DATA_ROUTES } from './routes.ts';

/** One call of each write in a namespace, in an order in which all succeed. */
const writesIn = (namespace) => [
  ['create_dataset', { namespace, name: 'new' }],
  [`update_dataset?dataset=${namespace}:all`, { description: 'Changed' }],
  [`add_child_dataset?parent=${namespace}:all&child=${namespace}:empty`],
  [`add_files?dataset=${namespace}:empty`, { query: 'files' }],
  ['remove_files', { dataset_namespace: namespace, dataset_name: 'all', file_list: [`${namespace}-a`] }],
  [`query?save_as=${namespace}:saved`, 'files'],
  [`query?add_to=${namespace}:all`, 'files'],
  [`declare_files?dataset=${namespace}:all`, [{ namespace, name: 'new', size: 1 }]],
  ['update_file', { fid: `${namespace}-a`, size: 2 }],
  ['update_file_meta', { files: [`${namespace}-a`], mode: 'update', metadata: { 'a.b': 1 } }],
  ['retire_file', { fid: `${namespace}-a`, retire: true }],
  ['delete_file', { fid: `${namespace}-a` }],
  ['move_files', { namespace: `${namespace}2`, files: [`${namespace}-b`] }],
  ['create_named_query', { namespace, name: 'q', source: 'files' }],
  [`remove_dataset/${namespace}:empty`],
];
const routeOf = (path) => path.split(/[?/]/)[0];
const GIVE_401 = [
  'create_namespace',
  'create_dataset',
  'add_child_dataset',
  'declare_files',
  'create_named_query',
  'query',
];

test('the table of writes covers every route that writes', () => {
  const writing = Object.keys(DATA_ROUTES).filter((name) => DATA_ROUTES[name].anonymous);
  expect(new Set([...writing, 'query'])).toEqual(
    new Set([...writesIn('x').map(([path]) => routeOf(path)), 'create_namespace']),
  );
});

test.each([
  ['lab', 'owner', ['stranger', 'member']],
  ['team', 'member', ['stranger', 'owner']],
  ['lab', 'admin', []],
])('in %s, %s may write, and others change nothing', async (namespace, allowed, refused) => {
  const lab = await startLab();
  const { owner_user, owner_role } = await lab.registry.namespaces.get(namespace);
  await lab.registry.namespaces.create({ name: `${namespace}2`, owner_user, owner_role });
  const writes = [
    ...writesIn(namespace),
    ...(allowed === 'owner' ? [] : [['create_namespace?name=more&owner_role=crew']]),
  ];
  const before = await lab.registry.audit();
  for (const [path, body] of writes) {
    const route = routeOf(path);
    expect([path, (await lab.anonymous(path, body)).status]).toEqual([path, GIVE_401.includes(route) ? 401 : 403]);
    for (const caller of refused) {
      expect([path, (await lab[caller](path, body)).status]).toEqual([path, route === 'move_files' ? 401 : 403]);
    }
  }
  expect(await lab.registry.audit()).toEqual(before);
  for (const [path, body] of writes)
    expect([path, await lab[allowed](path, body)]).toMatchObject([path, { status: 200 }]);
  expect((await lab.registry.audit({ user: allowed })).items).toHaveLength(writes.length);
});

test('neither a HEAD nor a link on another site makes a write', async () => {
  const { url, tokenFor, registry } = await startLab();
  const [token, address] = [await tokenFor('owner'), `${url}/data/remove_dataset/lab:empty`];
  expect((await fetch(address, { method: 'HEAD', headers: { 'x-authentication-token': token } })).ok).toBe(false);
  for (const more of [{}, { 'sec-fetch-site': 'cross-site' }]) {
    expect((await fetch(address, { headers: { cookie: `auth_token=${token}`, ...more } })).status).toBe(403);
  }
  expect(await registry.datasets.get('lab:empty')).toBeDefined();
});

test('a bad token does not stop a read, unless reading needs a sign-in', async () => {
  expect((await dataClient((await startLab()).url, 'stale')('namespaces')).status).toBe(200);
  const { anonymous, stranger } = await startLab({ server: { requireSignIn: true } });
  for (const route of Object.keys(DATA_ROUTES)) expect([401, 403]).toContain((await anonymous(route)).status);
  expect((await stranger('namespaces')).status).toBe(200);
});

test('the routes for monitoring answer, and an unknown route is not found', async () => {
  const { url, anonymous } = await startLab();
  const texts = {
    version: '4.1.4',
    probe: 'OK',
    'data/version': '4.1.4',
    'data/realm': 'metacat',
    'data/simulate_503?prob=0': 'OK',
  };
  for (const [path, text] of Object.entries(texts)) expect(await (await fetch(`${url}/${path}`)).text()).toBe(text);
  expect((await anonymous('simulate_503?prob=1')).status).toBe(503);
  for (const route of ['none', 'constructor']) expect((await anonymous(route)).status).toBe(404);
});
