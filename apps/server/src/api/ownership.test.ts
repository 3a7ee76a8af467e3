import { call } from '@cadastre/testing/http';
import { runEvent } from '@cadastre/testing/lineage-events';
import { listed } from '@cadastre/testing/mql-cases';
import { startServer } from '@cadastre/testing/server';
import { expect, test } from 'vitest';

const CALLERS = ['anonymous', 'stranger', 'member', 'owner', 'admin'];
/** `team` belongs to a role that `member` is in, and `own` to `owner`. */
const HOLDERS = { team: ['member', 'admin'], own: ['owner', 'admin'] };
const OWNED = { team: { owner_role: 'crew' }, own: { owner_user: 'owner' } };
const ADMINS = ['admin'];
const ONLY_READS = /^post \/api\/(query|files\/lookup|auth\/)/;

/** Each row: the request, its body, and who may make it if not the holders. `n` is a name for this caller alone. */
const rows = (ns, n) => [
  ['POST namespaces', { name: `new-${n}` }, CALLERS.slice(1)],
  ['POST namespaces', { name: `given-${n}`, ...OWNED[ns] }],
  [`PATCH namespace?name=${ns}`, { description: n }],
  [`DELETE namespace?name=${n}`],
  ['POST files', { files: [{ did: `${ns}:new-${n}`, size: 1 }] }],
  [`PATCH file?did=${ns}:${n}`, { size: 2 }],
  ['POST files/update', { selection: { files: [`${ns}:${n}`] }, change: { size: 3 } }],
  ['POST files/update', { selection: { query: `files ${ns}:${n}` }, change: { size: 4 } }],
  ['POST datasets', { dataset: { namespace: ns, name: `new-${n}` } }],
  [`PATCH dataset?did=${ns}:${n}`, { description: n }],
  [`POST dataset/files/add?did=${ns}:${n}`, { selection: { files: [`${ns}:${n}`] } }],
  [`POST dataset/files/remove?did=${ns}:${n}`, { selection: { files: [`${ns}:first`] } }],
  [`POST dataset/files/replace?did=${ns}:${n}`, { selection: { files: [`${ns}:first`] } }],
  [`PUT dataset/subset?did=${ns}:${n}&subset=${ns}:second`],
  [`DELETE dataset/subset?did=${ns}:${n}&subset=${ns}:first`],
  [`DELETE dataset?did=${ns}:${n}`],
  ['POST files/remove', { selection: { files: [`${ns}:${n}`] } }],
  ['POST named-queries', { namespace: ns, name: `new-${n}`, source: 'files' }],
  ['POST named-queries?replace=true', { namespace: ns, name: n, source: 'files limit 1' }],
  [`DELETE named-query?did=${ns}:${n}`],
  ['POST categories', { path: `${ns}.${n}` }],
  ['POST categories', { path: `new_${n}` }, ADMINS],
  [`PATCH category?path=${n}`, { restricted: true }],
  [`DELETE category?path=${n}`],
  ['POST users', { name: `new-${n}` }, ADMINS],
  ['PATCH user?name=owner', { full_name: n }, HOLDERS.own],
  ['PATCH user?name=owner', { dns: [`CN=${n}`] }, ADMINS],
  ['PATCH user?name=stranger', { admin: false }, ADMINS],
  [`DELETE user/tokens?name=${n}`, undefined, ADMINS],
  [`DELETE user?name=${n}`, undefined, ADMINS],
  ['POST roles', { name: `new-${n}` }, ADMINS],
  ['PATCH role?name=crew', { description: n }, ADMINS],
  [`DELETE role?name=${n}`, undefined, ADMINS],
  ['POST import', { source: n, position: 0, lines: [`{"type":"role","name":"in-${n}"}`], last: true }, ADMINS],
];

async function prepare(registry, ns, n) {
  await registry.namespaces.create({ name: n, ...OWNED[ns] });
  await registry.categories.create({ path: n, ...OWNED[ns] });
  await registry.files.declare([{ did: `${ns}:${n}`, size: 1 }]);
  await registry.datasets.create({ namespace: ns, name: n }, { files: [`${ns}:first`] });
  await registry.datasets.addSubset(`${ns}:${n}`, `${ns}:first`);
  await registry.queries.save({ namespace: ns, name: n, source: 'files' });
  await registry.users.create({ name: n });
  await registry.roles.create({ name: n });
}

test.each(['team', 'own'])('every writing route, as each kind of caller, in the namespace %s', async (ns) => {
  const { url, registry, tokenFor } = await startServer();
  for (const name of CALLERS.slice(1)) await registry.users.create({ name, admin: name === 'admin' });
  await registry.roles.create({ name: 'crew', members: ['member'] });
  await registry.namespaces.create({ name: ns, ...OWNED[ns] });
  await registry.categories.create({ path: ns, ...OWNED[ns] });
  await registry.files.declare([{ did: `${ns}:first`, size: 1 }]);
  for (const name of ['first', 'second']) await registry.datasets.create({ namespace: ns, name });
  const everything = async () => (await listed(registry.transfer.export())).join();
  const lastWrite = async () => (await registry.audit({ limit: 1 })).items[0];

  for (const caller of CALLERS) {
    const token = caller === 'anonymous' ? undefined : await tokenFor(caller);
    await prepare(registry, ns, `of_${caller}`);
    let [state, last] = [await everything(), await lastWrite()];
    for (const [request, body, allowed = HOLDERS[ns]] of rows(ns, `of_${caller}`)) {
      const [method, path] = request.split(' ');
      const { status } = await call(`${url}/api/${path}`, { method, token, body });
      const expected = allowed.includes(caller) ? 200 : token ? 403 : 401;
      expect([caller, request, status]).toEqual([caller, request, expected]);
      const [stateBefore, lastBefore] = [state, last];
      [state, last] = [await everything(), await lastWrite()];
      if (status === 200) expect([request, last.user, last.id > lastBefore.id]).toEqual([request, caller, true]);
      else expect(state).toBe(stateBefore);
    }
    // Lineage is no part of the registry, so it has no owners and is not in the audit log.
    const reported = await call(`${url}/api/v1/lineage`, { token, body: runEvent(caller, [], []) });
    expect([caller, reported.status]).toEqual([caller, token ? 200 : 401]);
    for (const path of ['export', 'audit', 'import?source=a']) {
      expect((await call(`${url}/api/${path}`, { token })).status).toBe(caller === 'admin' ? 200 : token ? 403 : 401);
    }
  }

  const { paths } = (await call(`${url}/api/openapi.json`)).json;
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method} ${path}`),
  );
  const tried = rows(ns, '').map(([request]) => request.toLowerCase().replace(' ', ' /api/').replace(/\?.*/, ''));
  expect(new Set(routes.filter((route) => !route.startsWith('get') && !ONLY_READS.test(route)))).toEqual(
    new Set([...tried, 'post /api/v1/lineage']),
  );
});
