import { appendFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { described, entity, field } from '@cadastre/testing/entities';
import { TestLake } from '@cadastre/testing/lake';
import { file, inDatabase, runEvent, withColumns } from '@cadastre/testing/lineage-events';
import { expect, test } from 'vitest';
import { Catalog } from '../catalog.ts';
import { Contracts } from '../contracts/contracts.ts';
import { traceColumns } from './columns.ts';
import { recordOf } from './events/event.ts';
import { storeRecord } from './events/store.ts';
import { lineageOf } from './lineage.ts';
import { Locations } from './locations.ts';
import { reachOf } from './reach.ts';

const CSV = 'id,total\n1,2\n';
const table = (name, more) => entity(name, [field('id', 'BIGINT')], more);
const lakeOf = (assets, ...entities) =>
  described(Object.fromEntries(assets.map((name) => [`${name}/a.csv`, CSV])), ...entities);

async function report(lake, ...events) {
  for (const event of events) await storeRecord(lake.workspace, recordOf({ ...event, eventTime: event.at ?? 0 }));
}

async function upstreamOf(lake, name) {
  const { graph, nodes } = await lineageOf(await Contracts.read(lake.catalog));
  return graph.upstream([nodes.named(name).name]).map((step) => step.name);
}

test('a dataset is the asset that it lies in, from the moment that asset is scanned', async () => {
  const lake = new TestLake();
  await lake.write({ 'orders/day=1/a.csv': CSV, 'orders_old/a.csv': CSV, 'my stock/a.csv': CSV });
  const inputs = ['orders/day=1/a.csv', 'orders/day=2/', 'orders_2', 'my%20stock'].map((path) => file(lake.path(path)));
  await report(lake, runEvent('load', inputs, [inDatabase('out')]));
  const out = 'postgres://db:5432/out';
  expect(await upstreamOf(lake, out)).toEqual(['./lake/orders', './lake/orders_2', './lake/my%20stock']);
  await lake.scan();
  expect(await upstreamOf(lake, out)).toEqual(['orders', './lake/orders_2', 'my stock']);
});

test('locations know buckets, nested tables, series of files, symbolic links and reference tables', async () => {
  const lake = await described(
    { 'x/sales-2024-01.csv': CSV, 'x/sales-2024-02.csv': CSV, 'x/users.csv': 'name\na\n', 'y/a.csv': CSV },
    table('codes', { sources: { file: { path: '../codes.csv' } } }),
  );
  const { workspace, entries, lakes } = lake.catalog;
  symlinkSync(lake.root, join(workspace.root, 'link'));
  const at = (name, source, path) => ({ ...entries[0], name, origin: { kind: 'lake', source, path, loose: false } });
  const more = [at('outer', 's3://b/lake', 't'), at('inner', 's3://b/lake', 't/u'), at('linked', 'link', 'y')];
  const others = entries.filter(({ name }) => name !== 'y');
  const locations = new Locations(
    await Contracts.read(new Catalog(workspace, { lakes, entries: [...others, ...more] })),
  );
  const expected = {
    's3://b/lake/t/day=1': 'outer',
    's3://b/lake/t/u/a.parquet': 'inner',
    's3://b/lake': undefined,
    's3://other/lake/t': undefined,
    './lake/x/sales-2025-07.csv': 'sales',
    './lake/x/users.csv': 'users',
    './lake/x/other.csv': undefined,
    './lake/x': undefined,
    './lake/y': 'linked',
    './codes.csv': 'codes',
  };
  expect(Object.fromEntries(Object.keys(expected).map((path) => [path, locations.find(path)?.table]))).toEqual(
    expected,
  );
});

test("a symlink ties a metastore's name to the asset, and a later DatasetEvent can take it back", async () => {
  const lake = await lakeOf(['orders', 'report']);
  const hive = { namespace: 'hive://store', name: 'shop.orders' };
  const about = (at, facets) => ({ at, dataset: { ...file(lake.path('orders')), facets } });
  await report(lake, runEvent('sum', [hive], [file(lake.path('report'))]));
  await report(lake, about(2, {}), about(1, { symlinks: { identifiers: [hive] } }));
  expect(await upstreamOf(lake, 'report')).toEqual(['orders']);
  await report(lake, about(3, { symlinks: { _deleted: true } }));
  expect(await upstreamOf(lake, 'report')).toEqual(['hive://store/shop.orders']);
});

test("contracts meet a database's table by the end of its name, unless that is ambiguous or an asset's", async () => {
  const lake = await lakeOf(
    ['orders', 'report'],
    table('report', { lineage: { upstream: ['PUBLIC.refunds', 'users', 'model'] } }),
    table('model', { sources: { snowflake: { table: 'model' } } }),
  );
  const [orders, refunds, model] = ['orders', 'refunds', 'model'].map((name) => inDatabase(`shop.public.${name}`));
  await report(
    lake,
    runEvent('copy', [orders], [file(lake.path('orders'))]),
    runEvent('refund', [inDatabase('a.users'), inDatabase('b.users')], [refunds]),
    runEvent('model', [inDatabase('raw')], [model]),
  );
  const short = async (name) => (await upstreamOf(lake, name)).map((one) => one.replace('postgres://db:5432/', '@'));
  expect(await short('orders')).toEqual(['@shop.public.orders']);
  expect(await short('report')).toEqual(['@shop.public.refunds', 'users', 'model', '@a.users', '@b.users', '@raw']);
});

test("a dbt model is its relation, and not another database's table of its name", async () => {
  const model = (name, lakehouse) =>
    table(name, {
      sources: { lakehouse, dbt: { project: 'shop', node: `model.shop.${name}`, relation: `dw.marts.${name}` } },
    });
  const lake = await lakeOf(['sums'], model('orders'), model('sums', { table: 'sums' }));
  await report(
    lake,
    runEvent('sum', [inDatabase('dw.marts.orders'), inDatabase('shop.orders')], [inDatabase('DW.MARTS.SUMS')]),
  );
  expect(await upstreamOf(lake, 'sums')).toEqual(['orders', 'postgres://db:5432/shop.orders']);
});

test("a manifest's columns lead through a union to its members", async () => {
  const lake = await lakeOf(['de', 'sums']);
  appendFileSync(lake.workspace.configFile, 'unions: { sales: [de] }\n');
  const columnLineage = {
    uses: { sales: ['id', 'total'] },
    sources: { amount: [{ input: 'sales', column: 'total' }] },
  };
  const { lakes, entries } = lake.catalog;
  const catalog = new Catalog(lake.workspace, {
    lakes,
    entries: [entries[0], { ...entries[1], inputs: ['sales'], columnLineage }],
  });
  const { columns } = await lineageOf(await Contracts.read(catalog));
  const steps = traceColumns(columns(), 'upstream', ['sums', 'amount']);
  expect(steps.map(({ from, fromColumn, toColumn }) => [from, fromColumn, toColumn])).toEqual([
    ['sales', 'total', 'amount'],
    ['sales', 'id', null],
    ['de', 'total', 'total'],
    ['de', 'id', 'id'],
  ]);
});

test('a change reaches through jobs, and through only the columns that they report', async () => {
  const lake = await lakeOf(['orders', 'sums', 'ids', 'copy', 'chosen', 'yearly']);
  const [orders, sums, ids, copy, chosen, yearly] = ['orders', 'sums', 'ids', 'copy', 'chosen', 'yearly'].map((name) =>
    file(lake.path(name)),
  );
  const filtered = { columnLineage: { fields: {}, dataset: [{ ...orders, field: 'total' }] } };
  await report(
    lake,
    runEvent('sum', [orders], [withColumns(sums, { amount: [[orders, 'TOTAL']], id: [[orders, 'id']] })]),
    runEvent('ids', [sums], [withColumns(ids, { id: [[sums, 'id']] })]),
    runEvent('year', [], [withColumns(yearly, { all: [[sums, 'amount']] })]),
    runEvent('choose', [orders], [{ ...chosen, facets: filtered }]),
    runEvent('copy', [orders, copy], [copy]),
  );
  const contracts = await Contracts.read(lake.catalog);
  const reached = await reachOf(contracts, [{ asset: 'orders', columns: ['total'] }]);
  expect(reached.map(({ asset }) => asset).sort()).toEqual(['chosen', 'copy', 'sums', 'yearly']);
  expect(reached.at(-1)).toEqual({ asset: 'yearly', owner: null, through: 'sums', by: 'job', job: 'job:etl/year' });

  const { columns } = await lineageOf(contracts);
  const trace = (...args) =>
    traceColumns(columns(), ...args).map((one) => `${one.from}.${one.fromColumn} ${one.distance}`);
  expect(trace('upstream', ['yearly', 'ALL'])).toEqual(['sums.amount 1', 'orders.TOTAL 2']);
  expect(trace('upstream', ['chosen', 'id'])).toEqual(['orders.total 1']);
  expect(trace('downstream', ['orders', 'id'])).toEqual(['orders.id 1', 'sums.id 2']);
});
