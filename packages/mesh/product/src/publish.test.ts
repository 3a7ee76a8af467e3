import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Catalog } from '@cadastre/catalog/catalog';
import { build } from '@cadastre/catalog/scan/update';
import { coverageOf } from '@cadastre/contract/coverage';
import { BIN, cadastre, folderWith, parquet, start, tempFolder, writeFiles } from '@cadastre/testing';
import { TestLake } from '@cadastre/testing/lake';
import { eventually } from '@cadastre/testing/services';
import { Workspace } from '@cadastre/workspace/workspace';
import { expect, test } from 'vitest';
import { defineProduct, z } from './define.ts';
import { publish, publishPackage } from './publish.ts';

const ROWS = [
  { id: 1, zip: '007', shop: 'a', total: 1.5 },
  { id: 2, zip: '1.10', shop: 'b', total: null },
];
const orders = (more) =>
  defineProduct({
    name: 'orders',
    owner: 'checkout',
    schema: z.object({
      id: z.int().min(0),
      zip: z.string(),
      shop: z.string().nullable(),
      total: z.number().nullable(),
    }),
    partitionKey: ['shop'],
    rows: ROWS,
    ...more,
  });

async function published(product) {
  const lake = new TestLake();
  const result = await publish(product, lake.workspace.root);
  await build(lake.workspace);
  return { lake, ...result };
}

test('the same rows give the same fingerprint, from every kind of source', async () => {
  const select = "FROM (VALUES (1, '007', 'a', 1.5), (2, '1.10', 'b', NULL)) t(id, zip, shop, total)";
  const folder = await folderWith({
    'in.csv': '\ufeffID;Zip;shop;total\r\n1;007;a;1,5\r\n2;1.10;b;\r\n',
    'in.parquet': parquet(select),
  });
  const sources = [
    ROWS,
    () => new Set(ROWS),
    async function* () {
      yield* ROWS;
    },
    { file: 'in.csv' },
    { file: 'in.parquet' },
    { sql: "FROM 'in.parquet' ORDER BY random();" },
  ];
  const results = [];
  for (const rows of sources) results.push(await publish(orders({ rows }), folder));
  expect(new Set(results.map(({ manifest }) => manifest.fingerprint)).size).toBe(1);
  expect(results.map(({ changed }) => changed)).toEqual([true, false, false, false, false, false]);
  const other = await publish(orders({ rows: [ROWS[0], { ...ROWS[1], zip: '1.11' }] }), folder);
  expect(other.manifest.fingerprint).not.toBe(results[0].manifest.fingerprint);
  expect([other.version, other.written]).toEqual([2, 1]);
});

test('a bad row is reported with its number, column and value, and the last version stays', async () => {
  const { lake } = await published(orders());
  const bad = orders({ rows: [...ROWS, { ...ROWS[0], id: -4 }] });
  await expect(publish(bad, lake.workspace.root)).rejects.toThrow(/orders: row 3, column id: found -4\./);
  await writeFiles(lake.workspace.root, { 'in.csv': 'id,zip,shop,total\n1,a,a,1\n2,b,b,lots\n' });
  await expect(publish(orders({ rows: { file: 'in.csv' } }), lake.workspace.root)).rejects.toThrow(
    /in.csv\): row 2, column total: found "lots"/,
  );
  await expect(publish(orders({ rows: [] }), lake.workspace.root)).rejects.toThrow('no rows');
  expect(await lake.sql('SELECT zip FROM orders ORDER BY id')).toEqual([{ zip: '007' }, { zip: '1.10' }]);
});

test('awkward key values survive, in folders that stay apart on a case-folding disk', async () => {
  const shops = [
    'a',
    'A',
    'NULL',
    'null',
    null,
    '',
    'x/y',
    '..',
    '100%',
    "it's",
    'é',
    'e\u0301',
    '__HIVE_DEFAULT_PARTITION__',
    '007',
  ];
  const { lake, folder } = await published(orders({ rows: shops.map((shop, id) => ({ ...ROWS[0], id, shop })) }));
  expect((await lake.rows('SELECT shop FROM orders ORDER BY id')).flat()).toEqual(shops);
  const partitions = readdirSync(folder).filter((name) => name.startsWith('shop='));
  expect(new Set(partitions.map((name) => name.normalize().toLowerCase())).size).toBe(shops.length);
  expect((await lake.drift()).stale).toEqual([]);
});

test('types are kept exactly, and a value that would be rounded is refused', async () => {
  const schema = z.object({
    big: z.bigint(),
    at: z.date(),
    day: z.iso.date(),
    price: z.string().meta({ data_type: 'decimal(10, 2)' }),
    tags: z.array(z.string()),
    more: z.object({ a: z.int() }).optional(),
  });
  const row = {
    big: 9007199254740993n,
    at: new Date('2024-01-01T10:00:00.123Z'),
    day: '2024-02-29',
    price: '1.10',
    tags: ['a,"b'],
    more: { a: 1 },
  };
  const { lake } = await published(orders({ schema, partitionKey: ['big', 'day'], rows: [row] }));
  expect(await lake.rows('SELECT big, "at", day, price::VARCHAR, tags, more FROM orders')).toEqual([
    [row.big, '2024-01-01 10:00:00.123+00', row.day, '1.10', row.tags, '{"a":1}'],
  ]);
  for (const bad of [{ price: '1.105' }, { big: 2n ** 63n }]) {
    await expect(
      publish(orders({ schema, partitionKey: [], rows: [{ ...row, ...bad }] }), tempFolder()),
    ).rejects.toThrow('cannot be kept exactly');
  }
});

test('coverage of an omitted column is in the files, where a later survey finds it', async () => {
  const { folder, manifest } = await published(orders({ dimensions: ['shop', 'zip'], omit: ['zip'] }));
  expect(manifest.survey.columns.map(({ name }) => name)).toEqual(['id', 'shop', 'total']);
  const lake = new TestLake(folder);
  const { assets } = await lake.scan({ name: 'again' });
  expect(coverageOf(lake.catalog.surveyOf(assets[0])).combinations).toEqual([
    ['a', '007'],
    ['b', '1.10'],
  ]);
});

test('a manifest keeps no value of a personal column', async () => {
  const schema = z.object({ id: z.int(), email: z.string().meta({ is_pii: true }).nullable() });
  const product = { schema, partitionKey: [], rows: [{ id: 1, email: 'someone@example.org' }] };
  const { lake, manifest } = await published(orders(product));
  expect(JSON.stringify(manifest)).not.toContain('someone');
  expect((await lake.drift()).stale).toEqual([]);
  await expect(publish(orders({ ...product, partitionKey: ['email'] }), tempFolder())).rejects.toThrow('personal data');
});

test('publishing again restores a file that was lost', async () => {
  const { lake, folder } = await published(orders());
  rmSync(join(folder, 'shop=a'), { recursive: true });
  expect((await lake.drift()).stale).toMatchObject([{ degree: 'coverage' }]);
  await publish(orders(), lake.workspace.root);
  expect((await lake.drift()).stale).toEqual([]);
});

const source = (body) => `import { defineProduct, z } from 'cadastre';
export default defineProduct({
  name: 'orders',
  owner: 'checkout',
  schema: z.object({ id: z.int(), shop: z.int() }),
  ${body}
});`;

test.each([
  ["partitionKey: ['shpo'], rows: [],", 'product.ts:6: partitionKey[0]: Unknown column "shpo". Did you mean "shop"?'],
  [
    'partitionkey: [], rows: [],',
    'product.ts:6: partitionkey: Unknown key "partitionkey". Did you mean "partitionKey"?',
  ],
  ["rows: 'in.csv',", 'product.ts:6: rows: Use an iterable'],
  ["rows: { sql: 'SELECT 1 AS id, 2 AS shops' },", 'has no column "shop". Did you mean "shops"?'],
  ["rows: { sql: 'FROM raw' },", 'its SQL reads raw, and it is not among its inputs'],
  ["inputs: ['raw'], rows: { sql: 'FROM raw' },", 'no product or scanned table has that name'],
  ["rows: { file: 'missing.csv' },", 'missing.csv is not there'],
  ['rows: nothing,', 'product.ts:6: it could not be run: nothing is not defined'],
  ['rows: [,,', 'product.ts:7: it could not be run'],
])('a mistake in a product names its place: %s', async (body, message) => {
  const folder = await folderWith({ 'product.ts': source(body) });
  await expect(publishPackage(folder)).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining(message),
  });
});

test('SQL can read an input that is an asset', async () => {
  const folder = await folderWith({
    'lake/raw/part-0.parquet': parquet('SELECT 4 AS id, 2 AS shop'),
    'orders/product.mjs': source("inputs: ['raw'], rows: { sql: 'FROM raw' },"),
  });
  await cadastre(folder, 'scan', 'lake');
  expect((await cadastre(folder, 'publish', 'orders', '--json')).json.published).toMatchObject([
    { name: 'orders', rows: 1 },
  ]);
});

test('two published assets with one name is an error that names both', async () => {
  const workspace = new Workspace(tempFolder());
  for (const name of ['one', 'two']) await publish(orders(), join(workspace.root, name));
  await expect(build(workspace)).rejects.toThrow('"orders": one/published/orders and two/published/orders');
  expect(new Catalog(workspace).entries).toEqual([]);
});

test('a publish that is killed while it writes leaves the last version whole', async () => {
  const rows = (count) =>
    source(`partitionKey: ['shop'], rows: Array.from({ length: ${count} }, (_, id) => ({ id, shop: id })),`);
  const folder = await folderWith({ 'cadastre.yaml': '', 'product.ts': rows(2) });
  await cadastre(folder, 'publish');
  const manifest = readFileSync(join(folder, 'published/orders/manifest.json'), 'utf8');
  await writeFiles(folder, { 'product.ts': rows(5000) });
  const { child, done } = start(folder, process.execPath, [BIN, 'publish']);
  await eventually(() =>
    expect(readdirSync(join(folder, 'published'), { recursive: true }).join()).toMatch(/\.cadastre-tmp-[^,]*shop=3/),
  );
  child.kill('SIGKILL');
  expect((await done).code).toBeNull();
  expect(readFileSync(join(folder, 'published/orders/manifest.json'), 'utf8')).toBe(manifest);
  await cadastre(folder, 'build');
  expect((await cadastre(folder, 'sql', 'SELECT count(*) AS n FROM orders', '--json')).json).toEqual([{ n: 2 }]);
  await writeFiles(folder, { 'product.ts': rows(3) });
  await cadastre(folder, 'publish');
  expect(readdirSync(join(folder, 'published'))).toEqual([
    '_reader',
    'index.d.mts',
    'index.mjs',
    'orders',
    'reader.py',
  ]);
});

test('a partition has the same bytes wherever its rows lie among the others, and whichever way they are checked', async () => {
  const select = (
    order,
  ) => `SELECT range AS id, 'z' || range % 97 AS zip, ['a', 'a', 'a', 'b', 'c'][1 + range % 5] AS shop, range / 7 AS total
    FROM range(250000) ORDER BY ${order}`;
  const folder = await folderWith({
    'mixed.parquet': parquet(select('id')),
    'sorted.parquet': parquet(select('shop, id')),
    'more.parquet': parquet(
      `(SELECT range AS id, '' AS zip, '0' AS shop, 0 AS total FROM range(777)) UNION ALL (${select('shop, id')})`,
    ),
  });
  const refined = orders().schema.refine(() => true);
  const sums = [];
  for (const more of [
    ...['mixed', 'sorted', 'more'].map((name) => ({ rows: { file: `${name}.parquet` } })),
    { rows: { file: 'mixed.parquet' }, schema: refined },
  ])
    sums.push((await publish(orders(more), folder)).manifest.survey.files.slice(-3).map(({ sha256 }) => sha256));
  expect(sums).toEqual(Array(4).fill(sums[0]));
});

test('an input is found among the dependencies, with no workspace and no catalog', async () => {
  const folder = await folderWith({
    'package.json': '{ "name": "mine", "version": "1.0.0", "dependencies": { "@acme/raw": "^1" } }',
    'node_modules/@acme/raw/package.json': '{ "name": "@acme/raw", "version": "1.2.0" }',
    'product.ts': source("inputs: ['raw'], rows: { sql: 'SELECT id, 1 AS shop FROM raw' },"),
  });
  await publish(orders({ name: 'raw' }), join(folder, 'node_modules/@acme/raw'));
  expect((await publishPackage(folder)).assets[0].manifest).toMatchObject({
    survey: { rows: 2 },
    inputs: [{ name: 'raw', version: '1.2.0' }],
  });
});
