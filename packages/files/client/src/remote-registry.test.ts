import { once } from 'node:events';
import { createServer } from 'node:http';
import { StorageError } from '@cadastre/core/errors';
import { jsonText, parseJson } from '@cadastre/core/json';
import { MqlError } from '@cadastre/mql/error';
import { everyItem } from '@cadastre/registry/pages';
import { importFrom } from '@cadastre/registry/transfer/import';
import { FIXTURE, listed, runCases } from '@cadastre/testing/mql-cases';
import { startServer } from '@cadastre/testing/server';
import { newRegistry } from '@cadastre/testing/stores';
import { expect, onTestFinished, test } from 'vitest';
import { connectRegistry } from './remote-registry.ts';

async function remote() {
  const server = await startServer();
  await server.registry.users.create({ name: 'root', admin: true });
  const registry = connectRegistry(`${server.url}/`, { token: await server.tokenFor('root') });
  onTestFinished(() => registry.close());
  return registry;
}

const EXACT = '{"a.big":9007199254740993,"a.float":120.0,"a.text":"Zürich \\"\\n\u2028","a.end":{"end":[1.0]},"a.n":1}';
const ODD = 'lab:a/../b';

const STEPS = [
  (r) => r.users.create({ name: 'ada', email: 'ada@lab.test' }),
  (r) => r.users.update('ada', { email: null, dns: ['CN=Ada'] }),
  (r) => r.roles.create({ name: 'crew', members: ['ada'] }),
  (r) => r.roles.update('crew', { add: ['root'] }),
  (r) => r.namespaces.create({ name: 'lab', owner_role: 'crew' }),
  (r) => r.namespaces.create({ name: 'lab' }),
  (r) => r.namespaces.update('lab', { description: 'a&b=c' }),
  (r) => Promise.all([false, true].map((directly) => r.namespaces.list({ owner_user: 'ada', directly }))),
  (r) => r.categories.create({ path: '.' }),
  (r) => r.categories.create({ path: 'b', definitions: parseJson('{"x":{"type":"float","min":1.0}}') }),
  (r) => r.categories.update('b', { restricted: true }),
  (r) => r.categories.get('.'),
  (r) => r.files.declare([{ did: ODD, fid: 'f1', size: 2n ** 62n, metadata: parseJson(EXACT) }]),
  (r) => r.files.declare([{ name: 'c', fid: 'f2', size: 1, parents: ['f1'] }], { namespace: 'lab' }),
  (r) => r.files.declare([{ did: 'lab:dry', fid: 'f3', size: 1 }], { dryRun: true }),
  (r) =>
    r.files.declare([
      { did: 'lab:d', fid: 'f4', size: -1 },
      { did: 'lab:e', fid: 'f5', size: 1, metadata: { 'b.x': 0.5 } },
    ]),
  (r) =>
    Promise.all(
      [ODD, 'f2', { fid: 'f1' }, { namespace: 'lab', name: 'c' }, 'lab:+& #'].map((one) =>
        r.files.get(one, { metadata: true, provenance: true }),
      ),
    ),
  (r) => r.files.getMany(['f2', { did: ODD }, 'none'], { datasets: true }),
  (r) => r.files.update('f2', { name: 'renamed', metadata: parseJson('{"a.n":2.0}') }),
  (r) => r.files.updateMany({ query: 'files where a.n = $n', parameters: { n: 2 } }, { size: 5 }),
  (r) => r.datasets.create({ namespace: 'lab', name: 'all' }, { query: 'files' }),
  (r) => r.datasets.create({ namespace: 'lab', name: '..' }),
  (r) => r.datasets.update('lab:..', { metadata: { 'a.b': 1 } }),
  (r) => r.datasets.addFiles('lab:..', { files: ['f1', 'none'], skipUnknown: true }),
  (r) => r.datasets.replaceFiles('lab:..', { query: 'filter randomize()(files) limit 1', seed: 5 }),
  (r) => r.datasets.addSubset('lab:all', 'lab:..'),
  (r) => r.datasets.addSubset('lab:..', 'lab:all'),
  (r) => Promise.all([r.datasets.get('lab:all'), r.datasets.counts('lab:all'), r.namespaces.counts('lab')]),
  (r) => everyItem((page) => r.datasets.list({ ...page, limit: 1, namespace: 'lab' })),
  (r) => r.datasets.list({ cursor: '?' }),
  (r) => r.queries.save({ namespace: 'lab', name: 'q', source: 'files' }),
  (r) => r.queries.save({ namespace: 'lab', name: 'q', source: 'files limit 1' }, { replace: true }),
  (r) => Promise.all([r.queries.get('lab:q'), r.queries.list({ namespace: 'lab' })]),
  (r) => listed(r.query('files where a.big = 9007199254740993', { metadata: true })),
  async (r) => (await r.query('files where a.nn = 1')).warnings,
  (r) => r.query('files where\n  a.n = = 1'),
  (r) => everyItem((page) => r.page('files', { ...page, limit: 1, metadata: true })),
  (r) => Promise.all([r.count('files'), r.keysIn('files'), r.explain('files from lab:all')]),
  (r) => Promise.all([r.keys.list({ prefix: 'a.' }), r.keys.range('a.big'), r.keys.values('a.n', { limit: 1 })]),
  (r) => r.datasets.removeFiles('lab:all', { query: 'fids f1' }),
  (r) => r.datasets.removeSubset('lab:all', 'lab:..'),
  (r) => r.namespaces.remove('lab'),
  async (r) =>
    (await listed(r.transfer.export()))
      .flat()
      .filter((line) => !line.includes('"audit"'))
      .map(parseJson),
  (r) => r.files.remove({ files: ['f1'] }),
  (r) =>
    Promise.all([
      r.datasets.remove('lab:..'),
      r.queries.remove('lab:q'),
      r.categories.remove('b'),
      r.users.remove('ada'),
    ]),
  (r) => r.roles.remove('none'),
  (r) => Promise.all([r.users.list(), r.roles.list(), r.categories.list(), r.users.get('ada')]),
  async (r) => (await r.audit({ user: 'root' })).items.map(({ action }) => action).sort(),
];

test('every method gives what the local registry gives, refusals included', async () => {
  const local = await newRegistry();
  await local.users.create({ name: 'root', admin: true });
  const registries = [local.as('root'), await remote()];
  const refused = [];
  for (const step of STEPS) {
    const [here, there] = await Promise.all(
      registries.map(async (registry) => {
        const outcome = await step(registry).catch((error) => {
          refused.push(error.reason ?? error.stage);
          return { ...error, kind: error.constructor.name, message: error.message };
        });
        return jsonText(outcome ?? null).replace(/timestamp":[\d.]+/g, '');
      }),
    );
    expect(there, String(step)).toBe(here);
  }
  expect(refused.filter((_, i) => i % 2)).toEqual([
    'exists',
    'invalid',
    'conflict',
    'invalid',
    'syntax',
    'conflict',
    'not_found',
  ]);
});

test('the MQL cases pass over HTTP, on a catalog imported over HTTP', async () => {
  const registry = await remote();
  await importFrom(registry, FIXTURE);
  const { cases, wrong } = await runCases((mql, options) => listed(registry.query(mql, options)));
  expect([cases > 300, wrong]).toEqual([true, []]);
  await expect(registry.query('files where')).rejects.toBeInstanceOf(MqlError);
});

test.each([
  [200, '{"kind":"files","warnings":[]}\n{"fid":"a"}\n', /ended early/],
  [502, '<html>Bad gateway</html>', /does not answer as Cadastre does \(status 502\)/],
])('does not take a reply of %i that is not whole for a result', async (status, body, message) => {
  const other = createServer((_, response) => response.writeHead(status).end(body));
  await once(other.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => other.close().closeAllConnections());
  const registry = connectRegistry(`http://127.0.0.1:${other.address().port}`);
  await expect(listed(registry.query('files'))).rejects.toThrow(message);
  await expect(registry.users.list()).rejects.toBeInstanceOf(StorageError);
});
