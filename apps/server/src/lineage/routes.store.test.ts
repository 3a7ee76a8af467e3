import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { markRestore } from '@cadastre/catalog/state/restore-marks';
import { cadastre, folderWith, tempFolder, writeFiles } from '@cadastre/testing';
import { entity, field } from '@cadastre/testing/entities';
import { call } from '@cadastre/testing/http';
import { file, inDatabase, minute, poster, runEvent, withColumns } from '@cadastre/testing/lineage-events';
import { spawnServer, startServer } from '@cadastre/testing/server';
import { storeDatabase } from '@cadastre/testing/stores';
import { traceSchema } from '@cadastre/views/schemas/graph';
import { expect, test } from 'vitest';

const SOURCE = inDatabase('shop.public.orders');
const SOURCE_NAME = 'postgres://db:5432/shop.public.orders';
const ORDERS = [field('id', 'BIGINT'), field('total', 'BIGINT')];

async function served(files = {}, config = undefined) {
  const root = await folderWith({
    'lake/orders/day=1/a.csv': 'id,total\n1,2\n',
    'lake/sums/a.csv': 'amount\n2\n',
    'entities/orders.yaml': entity('orders', ORDERS),
    'cadastre.yaml': JSON.stringify(config ?? { database: await storeDatabase() }),
    ...files,
  });
  await cadastre(root, 'scan', 'lake');
  const server = await startServer({ root });
  const [orders, sums] = ['orders', 'sums'].map((name) => file(join(root, 'lake', name)));
  const events = [
    runEvent('load', [SOURCE], [withColumns(orders, { total: [[SOURCE, 'cents']] })]),
    runEvent('sum', [orders], [withColumns(sums, { amount: [[orders, 'total']] })]),
  ];
  const get = async (path, url = server.url) => (await call(`${url}/api/${path}`)).json;
  const run = (...args) => cadastre(root, ...args, '--json');
  return { root, server, post: await poster(server), get, run, events, orders, sums };
}

test('the command, the API, diff and _metadata show one graph, as soon as an event is acknowledged', async () => {
  const { root, server, post, get, run, events } = await served({ 'new.yaml': entity('orders', [ORDERS[0]]) });
  expect((await get('lineage')).edges).toEqual([]);
  expect((await post(events[1])).status).toBe(200);
  expect((await post(gzipSync(JSON.stringify(events[0])), { 'content-encoding': 'gzip' })).status).toBe(200);

  const { json: trace, code } = await run('lineage', 'sums');
  expect([code, traceSchema.safeParse(trace).error]).toEqual([0, undefined]);
  expect(trace).toMatchObject({
    upstream: ['orders', SOURCE_NAME],
    downstream: [],
    tables: [
      { owner: 'a team', job: 'job:etl/sum' },
      { kind: 'external', distance: 2, through: 'orders' },
    ],
    jobs: [{ name: 'sum', inputs: ['orders'], lastRun: { state: 'COMPLETE', at: minute(0) } }, { name: 'load' }],
    columns: [{ fromColumn: 'total' }, { from: SOURCE_NAME, fromColumn: 'cents', toColumn: 'total', distance: 2 }],
  });
  expect((await cadastre(tempFolder(), 'lineage', 'sums', '--server', server.url, '--json')).json).toEqual(trace);
  expect((await cadastre(root, 'lineage', 'public.orders', '--column', 'cents')).stdout).toMatch(/total +sums +amount/);
  expect(await run('lineage', 'sums', '--column', 'amont')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"amount"?'),
  });
  expect((await get('lineage/trace?name=load&depth=1')).downstream).toEqual(['orders']);

  const graph = await get('lineage?focus=sums&depth=1');
  expect(graph.nodes.map(({ name }) => name).sort()).toEqual(['job:etl/sum', 'orders', 'sums']);
  expect(graph.columns).toMatchObject([{ from: 'orders', toColumn: 'amount' }]);
  expect((await get('asset?name=orders')).upstream).toEqual([{ name: SOURCE_NAME, asset: false }]);
  expect((await run('diff', 'entities/orders.yaml', 'new.yaml')).json.downstream).toMatchObject([
    { asset: 'sums', job: 'job:etl/sum' },
  ]);
  await run('build');
  const sql = `SELECT upstream_table, is_external, upstream_column, role FROM _metadata.catalog_lineage
    JOIN _metadata.catalog_column_lineage USING (upstream_table, downstream_table)
    JOIN _metadata.catalog_jobs USING (job_name) WHERE table_name = upstream_table ORDER BY 1`;
  expect((await run('sql', sql)).json.map(Object.values)).toEqual([
    ['orders', false, 'total', 'input'],
    [SOURCE_NAME, true, 'cents', 'input'],
  ]);

  await writeFiles(root, { 'entities/orders.yaml': 'fields: [' });
  expect(await run('lineage', 'sums')).toMatchObject({ code: 1, json: { problems: [expect.any(String)] } });
});

test('a bad event is refused with its cause, and changes nothing', async () => {
  const { server, post, get, events } = await served();
  await post(events[0]);
  const before = await get('lineage');
  const changed = (more) => ({ ...events[1], ...more });
  const many = (prefix) => Array.from({ length: 501 }, (_, i) => inDatabase(prefix + i));
  const huge = JSON.stringify(changed({ padding: ' '.repeat(9 << 20) }));
  const zipped = { 'content-encoding': 'gzip' };
  for (const [status, message, body, headers] of [
    [400, 'The body', '{"eventTime": '],
    [400, 'found a list', [events[1]]],
    [400, 'eventTime: This is required', changed({ eventTime: undefined })],
    [400, 'is no time', changed({ eventTime: '2024-02-30T00:00:00Z' })],
    [400, 'over a year ahead', changed({ eventTime: '9024-01-01T00:00:00Z' })],
    [400, 'Did you mean "COMPLETE"?', changed({ eventType: 'COMPLETED' })],
    [400, 'Add run.runId', changed({ run: undefined })],
    [400, 'has no job', changed({ job: undefined })],
    [400, 'inputs[1].namespace: This is required', changed({ inputs: [SOURCE, { name: 't' }] })],
    [400, 'fields.a.inputFields[0].field', changed({ outputs: [withColumns(SOURCE, { a: [[SOURCE, 7]] })] })],
    [400, '4,096 characters', changed({ inputs: [inDatabase('t'.repeat(5000))] })],
    [400, '250,000 pairs', changed({ inputs: many('a'), outputs: many('b') })],
    [400, 'not whole gzip', gzipSync(JSON.stringify(events[1])).subarray(0, -9), zipped],
    [400, 'Content-Encoding: gzip', events[1], { 'content-encoding': 'br' }],
    [413, 'takes 8 MB', gzipSync(huge), zipped],
    [401, 'token', events[1], { authorization: 'Bearer other' }],
    [401, 'Sign in', events[1], { authorization: '' }],
  ]) {
    const { json, ...answer } = await post(body, headers);
    expect([answer.status, json.error?.message]).toEqual([status, expect.stringContaining(message)]);
  }
  await markRestore(server.workspace, { backup: 'b' });
  expect((await post(events[1])).status).toBe(503);
  await markRestore(server.workspace, undefined);
  expect(await get('lineage')).toEqual(before);
});

test('times are taken as the clients spell them', async () => {
  const { post, get, events } = await served();
  for (const [eventTime, at] of [
    ['2024-01-01T00:01:00.123456', '2024-01-01T00:01:00.123Z'],
    ['2024-01-01T10:02+10:00', minute(2)],
    ['2023-12-31 19:03:00-0500', minute(3)],
  ]) {
    await post({ ...events[1], eventTime });
    expect((await get('lineage/trace?name=sums')).jobs[0].lastRun.at).toBe(at);
  }
});

test('events that come at once are all kept, also by a server that is killed', async () => {
  const { root, server, get, run, sums } = await served();
  const token = await server.tokenFor('pipelines');
  const isShared = process.env.CADASTRE_TEST_STORE === 'postgres';
  if (!isShared) await server.close();
  const other = await spawnServer(root);
  const urls = isShared ? [other.url, server.url] : [other.url];
  const posts = Array.from({ length: 30 }, (_, i) =>
    call(`${urls[i % urls.length]}/api/v1/lineage`, { token, body: runEvent('sum', [inDatabase(`t${i}`)], [sums]) }),
  );
  expect(new Set((await Promise.all(posts)).map(({ status }) => status))).toEqual(new Set([200]));
  for (const url of urls) expect((await get('lineage/trace?name=sums', url)).upstream).toHaveLength(30);
  other.child.kill('SIGKILL');
  await other.done;
  expect((await run('lineage', 'sums')).json.upstream).toHaveLength(30);
});

test('a backup holds the lineage, and nothing gives out a credential or a personal partition value', async () => {
  const { root, post, get, run, events, sums } = await served({
    'lake/visits/email=zz9private/a.csv': 'n\n1\n',
    'entities/visits.yaml': entity('visits', [field('n', 'BIGINT'), field('email', 'VARCHAR', { is_pii: true })]),
  });
  const inputs = [
    file(join(root, 'lake/visits/email=zz9private/a.csv')),
    { namespace: 's3://bucket', name: 'email=zz9private/leads' },
    { namespace: 'mysql://etl:zz9private@db', name: 'crm.leads' },
  ];
  for (const event of [events[0], runEvent('join', inputs, [sums])]) await post(event);
  const before = (await run('lineage', 'sums')).json;
  expect(before.upstream).toEqual(['visits', 's3://bucket/email=*/leads', 'mysql://db/crm.leads']);
  await run('backup', 'b.gz');
  await run('site', 'site');
  const site = readFileSync(join(root, 'site/static/data/lineage.json'), 'utf8');
  expect(JSON.parse(site).content.edges).toEqual((await get('lineage')).edges);
  expect(site + gunzipSync(readFileSync(join(root, 'b.gz')))).not.toContain('zz9private');

  await post(events[1]);
  const { replaced } = (await run('restore', 'b.gz', '--replace')).json;
  expect(await get('lineage/trace?name=sums')).toEqual(before);
  await run('restore', replaced, '--replace');
  expect((await get('lineage/trace?name=sums')).upstream).toContain(SOURCE_NAME);
});

test('lineage on disk follows the workspace to its store, and a damaged record is named and restored', async () => {
  const { root, server, post, run, events } = await served({}, {});
  await post(events[1]);
  await run('backup', 'b.gz');
  const [name] = readdirSync(join(root, '.cadastre/lineage'));
  writeFileSync(join(root, '.cadastre/lineage', name), '{"formatVersion":1}');
  expect(await run('lineage', 'sums')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`${name} is damaged`),
  });
  expect((await post(events[1])).status).toBe(503);
  await server.close();
  expect((await run('restore', 'b.gz', '--replace')).code).toBe(0);
  await writeFiles(root, { 'cadastre.yaml': JSON.stringify({ database: await storeDatabase() }) });
  expect((await run('lineage', 'sums')).json.upstream).toEqual(['orders']);
});
