import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parquet, writeFiles } from '@cadastre/testing';
import { scanned, TestLake } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';
import { repartition } from '../repartition/repartition.ts';
import { forget } from './forget.ts';
import { build } from './update.ts';

const codes = parquet("SELECT 1 AS id, 'a' AS name");
const sales = parquet('SELECT 1 AS id, 2 AS amount');
const other = parquet('SELECT 1 AS x, 2 AS y');
const UUID = ['3f2b8c1e-9a4d-4e6f-8b7a-1c2d3e4f5a6b', 'deadbeef-face-4e6f-abba-ffffffffffff'];
const all = (content, ...paths) => Object.fromEntries(paths.map((path) => [path, content]));
const filesOf = (lake) => Object.fromEntries(lake.catalog.entries.map(({ name, files }) => [name, files]));

test.each([
  [all(codes, 'dims/country.pq', 'dims/currency.pq'), { country: 1, currency: 1 }],
  [all(codes, 'dims/country', 'dims/currency.pq', 'dims/ab.pq'), { ab: 1, country: 1, currency: 1 }],
  [all(sales, 'dw/dim_shop.pq', 'dw/dim_till.pq'), { dim_shop: 1, dim_till: 1 }],
  [all(codes, 'dw/product_brand.pq', 'dw/product_type.pq'), { product_brand: 1, product_type: 1 }],
  [all(sales, 'orders/orders.pq', 'orders/returns.pq'), { orders: 1, returns: 1 }],
  [all(sales, 'x/int32_size.pq', 'x/int64_size.pq', 'x/a.pq', 'x/b.pq'), { a: 1, b: 1, int32_size: 1, int64_size: 1 }],
  [all(sales, 't/sales_east.pq', 't/sales_west.pq'), { t: 2 }],
  [all(sales, 't/Sales-2023.pq', 't/sales_2024_q1.pq', 't/sales may 2025.pq'), { t: 3 }],
  [all(sales, `t/feed-1-2024-01-01-13-${UUID[0]}`, `t/feed-1-2024-01-01-14-${UUID[1]}`), { t: 2 }],
  [all(sales, 't/part-0.pq', 't/late.pq'), { t: 2 }],
  [all(sales, 't/k=1/alice.pq', 't/k=2/bob.pq'), { t: 2 }],
  [
    { ...all(sales, 't/part-0.pq', 't/part-1.pq'), 't/shops.pq': other },
    { t: 2, shops: 1 },
  ],
  [
    all(
      sales,
      'x/2024-01-01_orders.pq',
      'x/2024-01-02_orders.pq',
      'x/2024-01-01_returns.pq',
      'x/2024-01-02_returns.pq',
    ),
    { orders: 2, returns: 2 },
  ],
  [
    all(codes, ...['2024-01-01', '2024-01-02'].flatMap((day) => [`x/${day}/country.pq`, `x/${day}/currency.pq`])),
    { country: 2, currency: 2 },
  ],
  [
    { ...all(sales, 'x/dt=1/orders.pq', 'x/dt=2/orders.pq'), 'x/dt=2/shops.pq': other },
    { orders: 2, shops: 1 },
  ],
  [
    { ...all(sales, 'dt=1/orders.pq', 'dt=1/returns.pq'), 'shops/part-0.pq': other },
    { orders: 1, returns: 1, shops: 1 },
  ],
])('grouping %#', async (files, expected) => {
  const { lake, report } = await scanned(files);
  expect([filesOf(lake), report.failed]).toEqual([expected, 0]);
  expect(await lake.drift()).toMatchObject({ stale: [], unchecked: [] });
  expect(await lake.refresh()).toMatchObject({ added: [], updated: [], removed: [], filesOpened: 0 });
});

test('the scan says how to join lookalikes, and that works', async () => {
  const { lake, report } = await scanned(all(codes, 'dims/country.pq', 'dims/currency.pq'));
  expect(report.findings).toMatchObject([{ code: 'layout', message: expect.stringContaining('"{source}.pq"') }]);
  await lake.scan({ pathTemplate: '{source}.pq' }, 'dims');
  expect(await lake.rows('SELECT source FROM dims ORDER BY 1')).toEqual([['country'], ['currency']]);
});

test('a lookalike that comes later is never joined, and a refresh gives it its own asset', async () => {
  const { lake } = await scanned({ 'dims/country.pq': codes });
  await lake.write({ 'dims/currency.pq': codes });
  expect((await lake.drift()).stale[0].differences).toMatchObject([
    { what: 'unreadable files', storage: 'currency.pq' },
  ]);
  expect(await lake.refresh()).toMatchObject({ added: ['country', 'currency'], removed: ['dims'], failed: 0 });
});

const entityOf = (table) => `
entity: people
description: One row per person
owner: hr
classification: restricted
sources: { lakehouse: { table: ${table}, table_type: snapshot } }
lineage: { upstream: [] }
fields: [{ name: email, data_type: VARCHAR, is_nullable: false, is_pii: true }]
`;

async function describedLake(files) {
  const lake = new TestLake();
  await writeFiles(lake.workspace.root, { 'entities/people.yaml': entityOf('people') });
  await lake.write(files);
  await lake.scan();
  return lake;
}

test('a refresh never splits files away from their contract, and says how to join or split them', async () => {
  const refused = async () => {
    const lake = await describedLake({ 'people/east.csv': 'email\nsecret@example.org\n' });
    await lake.write({ 'people/west.csv': 'email\nsecret@example.com\n' });
    for (const _ of ['once', 'again'])
      expect(await lake.refresh()).toMatchObject({ added: [], removed: [], failed: 2 });
    expect(lake.catalog.entries).toMatchObject([
      {
        name: 'people',
        owner: 'hr',
        personal: ['email'],
        error: expect.stringContaining('lake/people with --name people'),
      },
    ]);
    const surveys = lake.workspace.statePath('surveys');
    for (const name of readdirSync(surveys)) expect(readFileSync(join(surveys, name), 'utf8')).not.toContain('secret');
    return lake;
  };
  const joined = await refused();
  expect(await joined.scan({ name: 'people' }, 'people')).toMatchObject({ failed: 0 });
  expect(joined.catalog.entries).toMatchObject([{ name: 'people', files: 2, personal: ['email'] }]);

  const split = await refused();
  await writeFiles(split.workspace.root, { 'entities/people.yaml': entityOf('east') });
  expect(await split.refresh()).toMatchObject({ added: ['east', 'west'], removed: ['people'], failed: 0 });
});

test('a table with a contract gives up a file that was never its own', async () => {
  const lake = await describedLake(all('email\nsecret@example.org\n', 'people/part-0.csv', 'people/part-1.csv'));
  await lake.write({ 'people/shops.csv': 'shop,city\na,b\n' });
  expect(await lake.refresh()).toMatchObject({ failed: 0 });
  expect(lake.catalog.entries).toMatchObject([{ name: 'people', files: 2, personal: ['email'] }, { name: 'shops' }]);
});

test('a damaged file is taken for a part of the table beside it, until it shows otherwise', async () => {
  const { lake, report } = await scanned({ 'dims/country.pq': codes, 'dims/currency.pq': 'cut short' });
  expect(report.findings).toMatchObject([{ asset: 'dims', code: 'unread-files' }]);
  await lake.write({ 'dims/currency.pq': codes });
  await lake.refresh();
  expect(filesOf(lake)).toEqual({ country: 1, currency: 1 });
});

test('a table that had to share its folder gets it back', async () => {
  const { lake } = await scanned({ ...all(sales, 't/part-0.pq', 't/part-1.pq'), 't/shops.pq': other });
  rmSync(lake.path('t/shops.pq'));
  await lake.refresh();
  expect(lake.catalog.entries).toMatchObject([{ name: 't', origin: { path: 't', loose: false } }]);
});

const DATED = {
  'x/dt=2024-01-01/orders.csv': 'id,v\n1,NA\n',
  'x/dt=2024-01-01/shops.csv': 'shop\na\n',
  'x/dt=2024-01-02/orders.csv': 'id,v\n2,5\n',
  'x/dt=2024-01-02/shops.csv': 'shop\nb\n',
};

test('a series in dated folders has its key, follows new files, and can be scanned and forgotten on its own', async () => {
  const { lake } = await scanned(DATED, { owner: 'ops', exclude: ['dt=2023*'] });
  await lake.write({ 'x/dt=2024-01-03/orders.csv': 'id,v\n3,6\n', 'x/dt=2023-01-01/orders.csv': 'id,v\n4,7\n' });
  expect(await lake.rows("SELECT id FROM orders WHERE dt <> '2024-01-01' ORDER BY 1")).toEqual([[2], [3]]);
  expect((await lake.drift()).stale).toMatchObject([
    { asset: 'orders', files: { added: ['dt=2024-01-03/orders.csv'] } },
  ]);
  expect((await lake.scan({ subject: 's' }, 'x/orders*')).assets).toMatchObject([
    { name: 'orders', owner: 'ops', files: 3 },
  ]);
  expect(await lake.refresh()).toMatchObject({ added: [], updated: [], removed: [] });
  expect(await lake.drift()).toMatchObject({ entries: 2, stale: [] });
  await forget(lake.workspace, 'orders');
  await lake.refresh();
  expect(filesOf(lake)).toEqual({ shops: 2 });
});

test('a rewritten series leaves its neighbours alone, and names its old files one by one', async () => {
  const { lake } = await scanned(DATED);
  const { oldFiles, to } = await repartition(lake.workspace, 'orders', ['id'], { apply: true });
  expect(oldFiles).toEqual(['01', '02'].map((day) => lake.path(`x/dt=2024-01-${day}/orders.csv`)));
  expect(to.location).toBe(lake.path('x/orders.by-id'));
  expect(await lake.refresh()).toMatchObject({ added: [], updated: [], removed: [], failed: 0 });
  expect(filesOf(lake)).toEqual({ orders: 2, shops: 2 });
});

test("a table's own path keeps its name, grouping, owner and the lake's patterns", async () => {
  const files = { 'raw/t/sales.csv': 'id\n1\n', 'raw/t/sales.draft.csv': 'id\n2\n', 'u/0.parquet': other };
  const { lake } = await scanned(files, { owner: 'ops', subject: 'trade', exclude: ['raw/*/*.draft.csv'] });
  const expected = [{ name: 't', owner: 'ops', subject: 'trade', files: 1, origin: { loose: false } }, { name: 'u' }];
  expect(await lake.scan({ nulls: ['NA'] }, 'raw/t')).toMatchObject({ added: [], removed: [] });
  expect(lake.catalog.entries).toMatchObject(expected);
  expect((await lake.drift()).stale).toEqual([]);
  rmSync(lake.workspace.statePath(), { recursive: true });
  await build(lake.workspace);
  expect(lake.catalog.entries).toMatchObject(expected);
});

test('an excluded folder can still be scanned on its own, and stays out once it is forgotten', async () => {
  const lake = new TestLake();
  await lake.write({ 'tmp/0.parquet': sales, 't/0.parquet': other, 'u/0.parquet': codes });
  await lake.scan({ exclude: ['tmp'] });
  expect((await lake.scan({}, 'tmp')).assets).toMatchObject([{ name: 'tmp', files: 1 }]);
  await lake.scan({}, 't');
  await forget(lake.workspace, 't');
  await lake.refresh();
  expect(lake.catalog.names).toEqual(['tmp', 'u']);
  expect(readFileSync(lake.workspace.configFile, 'utf8')).toContain('- /t\n');
});
