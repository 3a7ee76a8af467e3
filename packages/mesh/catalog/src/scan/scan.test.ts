import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { parquet } from '@cadastre/testing';
import { scanned, TestLake } from '@cadastre/testing/lake';
import { Workspace } from '@cadastre/workspace/workspace';
import { expect, test } from 'vitest';
import { search } from '../find/search.ts';
import { forget } from './forget.ts';
import { scan } from './scan.ts';
import { build } from './update.ts';

const row = parquet('SELECT 1 AS id');
const shapes = ({ assets }) => assets.map(({ name, files, partitionKey }) => [name, files, ...partitionKey]);

test('table roots are found without a template', async () => {
  const { lake, report } = await scanned({
    'sales/orders/year=2024/month=1/part-0.parquet': row,
    'sales/orders/year=2024/month=2/part-0.parquet': row,
    'sales/returns/january.parquet': row,
    'sales/returns/february.parquet': row,
    'events/2024/01/05/a.parquet': row,
    'events/2024/01/06/b.parquet': row,
    'hive/k=1/000000_0': row,
    'seeds/people.csv': 'id,name,city\n1,a,b\n',
    'seeds/prices.csv': 'id,sku,amount\n1,a,2\n',
    'loose.parquet': row,
    'README.md': 'words',
  });
  expect(shapes(report)).toEqual([
    ['events', 2],
    ['hive', 1, 'k'],
    ['loose', 1],
    ['orders', 2, 'year', 'month'],
    ['people', 1],
    ['prices', 1],
    ['returns', 2],
  ]);
  expect(report).toMatchObject({ seen: 11, catalogued: 10, skipped: 1, failed: 0, filesOpened: 10 });
  expect(await lake.drift()).toMatchObject({ stale: [], unchecked: [] });
});

test('files at the root are one table only if nothing but a number tells their names apart', async () => {
  expect(shapes((await scanned({ 'customers.parquet': row, 'suppliers.parquet': row })).report)).toEqual([
    ['customers', 1],
    ['suppliers', 1],
  ]);
  expect(shapes((await scanned({ 'sales_2023.parquet': row, 'sales_2024.parquet': row })).report)).toEqual([
    ['lake', 2],
  ]);
});

test('every file seen is catalogued, skipped or failed, with a reason', async () => {
  const lake = new TestLake();
  await lake.write({
    't/part-0.parquet': row,
    't/part-1.parquet': '',
    't/part-2.csv': 'id\n1\n',
    't/_SUCCESS': '',
    'x.txt': '',
    'tmp/0.parquet': row,
    'ice/metadata/v1.metadata.json': '{}',
    'ice/data/0.parquet': row,
  });
  symlinkSync(lake.root, lake.path('t/loop'));
  const report = await lake.scan({ exclude: ['tmp'] });
  expect(report).toMatchObject({ seen: 9, catalogued: 1, skipped: 4, failed: 4 });
  expect(report.reasons.reduce((files, reason) => files + reason.files, 0)).toBe(8);
});

test.each([
  [/00001-a.metadata.json is damaged|is an Iceberg table of its own/, 't/metadata/00001-a.metadata.json'],
  ['Hudi', 't/.hoodie/hoodie.properties'],
])('%s: the table is refused by name, and never read as folders', async (format, marker) => {
  for (const options of [{}, { name: 't' }]) {
    const { report } = await scanned({ [marker]: '{}', 't/data/k=1/0.parquet': row }, options);
    expect(report).toMatchObject({ assets: [], refused: [{ reason: expect.stringMatching(format) }] });
  }
});

test('scanning a second asset of the same name does not rename the first', async () => {
  const lake = new TestLake();
  await lake.write({ 'raw/orders/part-0.parquet': row, 'clean/orders/part-0.parquet': parquet('SELECT 2 AS id') });
  await lake.scan({}, 'raw');
  await lake.scan({}, 'clean');
  expect(lake.catalog.names).toEqual(['clean/orders', 'orders']);
  expect(await lake.rows('SELECT a.id, b.id, c.id FROM orders a, raw.orders b, "clean/orders" c')).toEqual([[1, 1, 2]]);
  await expect(lake.scan({ name: 'orders' }, 'clean/orders')).rejects.toThrow(
    /Two assets are named "orders": lake\/raw\/orders and lake\/clean\/orders/,
  );
});

test('a short name that two assets share has to be spelled out', async () => {
  const { lake } = await scanned({ 'raw/orders/part-0.parquet': row, 'clean/orders/part-0.parquet': row });
  await expect(lake.sql('FROM orders')).rejects.toThrow('"orders" could be clean/orders, raw/orders');
});

test('a table scanned on its own leaves the lake around it, and keeps its name', async () => {
  const { lake } = await scanned({ 'a/part-0.parquet': row, 'b/part-0.parquet': row }, { owner: 'platform' });
  await lake.scan({ owner: 'team a' }, 'a');
  await lake.refresh();
  expect(lake.catalog.entries).toMatchObject([
    { name: 'a', owner: 'team a' },
    { name: 'b', owner: 'platform' },
  ]);
});

test('owner and exclusions are remembered, in a file that keeps its comments', async () => {
  const lake = new TestLake();
  writeFileSync(lake.workspace.configFile, '# ours\nfileConstant: 7\n');
  await lake.write({ 't/k=1/0.parquet': row, 't/k=1/0.tmp.parquet': row, 'scratch/0.parquet': row });
  await lake.scan({ owner: 'ops', exclude: ['*.tmp.parquet', 'scratch'] });
  expect((await lake.scan()).assets).toMatchObject([{ name: 't', owner: 'ops', files: 1 }]);
  expect((await lake.drift()).stale).toEqual([]);
  expect(readFileSync(lake.workspace.configFile, 'utf8')).toMatch(/^# ours\nfileConstant: 7\nlakes:/);
  rmSync(lake.workspace.statePath(), { recursive: true });
  await build(lake.workspace);
  expect(lake.catalog.entries).toMatchObject([{ name: 't', owner: 'ops', files: 1 }]);
});

test('a forgotten asset or source stays out, and its files stay', async () => {
  const { lake } = await scanned({ 'a[1]/part-0.parquet': row, 'a1/part-0.parquet': row });
  await forget(lake.workspace, 'a[1]');
  await lake.refresh();
  expect(lake.catalog.names).toEqual(['a1']);
  expect((await forget(lake.workspace, lake.root)).forgotten).toEqual(['a1']);
  await lake.refresh();
  expect(lake.catalog.names).toEqual([]);
  expect(existsSync(lake.path('a1/part-0.parquet'))).toBe(true);
});

test('nothing is written into a lake, not even a new workspace', async () => {
  const { lake } = await scanned({ 't/part-0.parquet': row });
  await expect(scan(new Workspace(lake.root), lake.root)).rejects.toThrow('never writes into a lake');
  expect(readdirSync(lake.root, { recursive: true })).toEqual(['t', 't/part-0.parquet']);
});

test('a path that is missing or holds no table changes nothing', async () => {
  const lake = new TestLake();
  await expect(lake.scan()).rejects.toMatchObject({ exitCode: 2, message: expect.stringContaining('is not there') });
  mkdirSync(lake.root);
  await expect(lake.scan()).rejects.toThrow('holds no Parquet, CSV or JSON Lines table');
  expect(existsSync(lake.workspace.configFile)).toBe(false);
});

test('a catalog from a later release is refused', async () => {
  const { lake } = await scanned({ 't/part-0.parquet': row });
  writeFileSync(lake.workspace.statePath('catalog.json'), '{"formatVersion":99}');
  expect(() => lake.catalog).toThrow(/format version 99.*Upgrade/);
});

test('search needs every word, and puts a name before a column', async () => {
  const { lake } = await scanned(
    {
      'customers/0.parquet': parquet('SELECT 1 AS emailAddress'),
      'orders/0.parquet': parquet('SELECT 1 AS customer_id'),
      'stock/0.parquet': row,
    },
    { owner: 'Müller team' },
  );
  const found = (words) => search(lake.catalog.entries, words).map(({ asset }) => asset);
  expect(found('customer')).toEqual(['customers', 'orders']);
  expect(found('muller EMAIL')).toEqual(['customers']);
  expect(found('nothing')).toEqual([]);
});
