import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { openRegistry } from '@cadastre/registry/open';
import { cadastre, folderWith } from '@cadastre/testing';
import { described, entity, field } from '@cadastre/testing/entities';
import { call } from '@cadastre/testing/http';
import { postgresServer } from '@cadastre/testing/postgres';
import { spawnServer } from '@cadastre/testing/server';
import { eventually } from '@cadastre/testing/services';
import { Workspace } from '@cadastre/workspace/workspace';
import pg from 'pg';
import { expect, test } from 'vitest';

const PASSWORD = 'correct horse';

/** Servers that start together on an empty database, each in a folder that holds only the settings. */
async function cluster(count, server = {}) {
  const database = await postgresServer();
  const settings = JSON.stringify({ database: database.address, server });
  const start = async () => spawnServer(await folderWith({ 'cadastre.yaml': settings }));
  const servers = await Promise.all(Array.from({ length: count }, start));
  const registry = await openRegistry(new Workspace(await folderWith({ 'cadastre.yaml': settings })));
  await registry.users.create({ name: 'ada', password: PASSWORD, admin: true }).finally(() => registry.close());
  return { database, settings, servers, start };
}

const login = ({ url }, password = PASSWORD) => call(`${url}/api/auth/login`, { body: { user: 'ada', password } });

test('servers that start together migrate once, and share the catalog, contracts and check history', async () => {
  const { database, settings, servers } = await cluster(3);
  const lake = await described({ 't/a.csv': 'id\n1\n1\n' }, entity('t', [field('id', 'BIGINT', { unique: true })]));
  const { root, configFile } = lake.workspace;
  const ask = (path) => Promise.all(servers.map(async ({ url }) => (await call(url + path)).json));
  expect((await ask('/api/checks')).map(({ items }) => items)).toEqual([[], [], []]);

  const client = new pg.Client(database.address);
  await client.connect();
  for (const schema of ['registry', 'catalog', 'history']) {
    const { rows } = await client.query(`SELECT version FROM cadastre_${schema}.migrations ORDER BY 1`);
    expect(rows.length).toBeGreaterThan(0);
    expect(rows).toEqual(rows.map((_, i) => ({ version: i + 1 })));
  }
  await client.end();

  writeFileSync(configFile, JSON.stringify({ ...JSON.parse(settings), lakes: ['lake'] }));
  expect((await cadastre(root, 'check')).code).toBe(1);
  for (const asset of await ask('/api/asset?name=t')) expect(asset).toMatchObject({ rows: 2, owner: 'a team' });
  for (const { items } of await ask('/api/checks?status=failed')) expect(items).toMatchObject([{ kind: 'unique' }]);
  await lake.write({ 't/b.csv': 'id\n2\n' });
  await cadastre(root, 'refresh');
  expect((await ask('/api/assets')).map(({ items }) => items[0].rows)).toEqual([3, 3, 3]);
  await eventually(async () => {
    for (const { url } of servers)
      expect((await call(`${url}/api/query`, { body: { query: 'files from mesh:t' } })).json.items).toHaveLength(2);
  }, 20);
});

test('tokens, revocations and the limit on sign-ins hold across servers, and for one that starts later', async () => {
  const { servers, start } = await cluster(2, { limits: { signInAttempts: 4 } });
  const [a, b] = servers;
  const [kept, ended] = (await Promise.all([login(a), login(b)])).map(({ json }) => json.token);
  const status = async ({ url }, token) => (await call(`${url}/api/users`, { token })).status;
  for (const server of servers) expect([await status(server, kept), await status(server, ended)]).toEqual([200, 200]);
  await call(`${a.url}/api/auth/logout`, { token: ended, body: {} });
  expect(await status(b, ended)).toBe(401);

  const tries = [];
  for (const server of [a, b, a, b, a, b]) tries.push((await login(server, 'wrong')).status);
  expect(tries).toEqual([401, 401, 401, 401, 429, 429]);
  const later = await start();
  expect([await status(later, kept), await status(later, ended), (await login(later)).status]).toEqual([200, 401, 429]);
});

test('killing a server and crashing the database loses no acknowledged write and makes no duplicate', async () => {
  const { database, servers, start } = await cluster(2);
  const [a, b] = servers;
  const { token } = (await login(a)).json;
  const post = ({ url }, path, body) => call(`${url}/api/${path}`, { token, body });
  expect((await post(a, 'namespaces', { name: 'lab' })).status).toBeLessThan(300);
  expect((await post(b, 'datasets', { dataset: { namespace: 'lab', name: 'all' } })).status).toBe(200);

  const BATCH = 3;
  const acknowledged = new Map();
  const [attempted, statuses, winners] = [new Set(), new Set(), []];
  let isDone = false;
  // Writers come in pairs that declare the same batches through different servers, and repeat what got no answer.
  const writers = Array.from({ length: 8 }, async (_, writer) => {
    for (let n = 0, tries = writer; !isDone; ) {
      const batch = `${writer >> 1}-${n}`;
      const files = Array.from({ length: BATCH }, (_, i) => ({
        did: `lab:${batch}.${i}`,
        size: n,
        metadata: { 'lab.batch': batch },
      }));
      attempted.add(batch);
      const reply = await post(servers[tries % 2], 'files', { files, dataset: 'lab:all' }).catch(() => undefined);
      if (reply) statuses.add(reply.status);
      if (reply?.status === 200) {
        winners.push(batch);
        for (const { name, fid } of reply.json.items) acknowledged.set(name, fid);
      }
      if (reply?.status === 200 || reply?.status === 409) n++;
      else await sleep(20, tries++);
    }
  });
  const progress = () => {
    const goal = winners.length + 40;
    return eventually(() => expect(winners.length).toBeGreaterThan(goal));
  };
  try {
    await progress();
    a.child.kill('SIGKILL');
    await progress();
    servers[0] = await start();
    for (let round = 0; round < 2; round++) {
      await progress();
      await database.crash();
      expect((await call(`${b.url}/healthz`)).status).toBe(503);
      await database.start();
    }
    await progress();
  } finally {
    isDone = true;
    await Promise.all(writers);
  }

  expect([...statuses].sort()).toEqual([200, 409, 503]);
  expect(new Set(winners).size).toBe(winners.length);
  for (const server of servers) {
    expect(server.child.exitCode).toBeNull();
    const stored = async (query) =>
      (await post(server, 'query/stream', { query, metadata: true })).text
        .trim()
        .split('\n')
        .slice(1, -1)
        .map((line) => JSON.parse(line));
    const files = await stored('files where namespace = lab');
    const fids = new Map(files.map(({ name, fid }) => [name, fid]));
    expect(fids.size).toBe(files.length);
    expect([...acknowledged].filter(([name, fid]) => fids.get(name) !== fid)).toEqual([]);
    const batches = new Set(files.map(({ metadata }) => metadata['lab.batch']));
    expect(files.length).toBe(batches.size * BATCH);
    expect([...batches].filter((batch) => !attempted.has(batch))).toEqual([]);
    expect((await stored('files from lab:all')).map(({ fid }) => fid).sort()).toEqual([...fids.values()].sort());
  }
});
