import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { build } from '@cadastre/catalog/scan/update';
import { defineProduct, z } from '@cadastre/product';
import { publish } from '@cadastre/product/publish';
import { cadastre, tempFolder, writeFiles } from '@cadastre/testing';
import { TestLake } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';

const orders = (more) =>
  defineProduct({
    name: 'orders',
    owner: 'o',
    schema: z.object({ k: z.int(), n: z.int() }),
    partitionKey: ['k'],
    rows: [
      { k: 1, n: 5 },
      { k: 2, n: 6 },
    ],
    ...more,
  });

/** A workspace that lists one installed package, whose code would leave a mark if it were run. */
async function consumer(more) {
  const lake = new TestLake();
  const { root } = lake.workspace;
  const installed = join(root, 'node_modules/@acme/orders');
  await writeFiles(root, {
    'cadastre.yaml': 'packages: ["@acme/orders"]\n',
    'node_modules/@acme/orders/package.json': '{"name":"@acme/orders","version":"1.2.3","main":"published/index.mjs"}',
  });
  const { folder, manifest } = await publish(orders(more), installed);
  writeFileSync(
    join(installed, 'published/index.mjs'),
    `import { writeFileSync } from 'node:fs'; writeFileSync(${JSON.stringify(join(root, 'ran'))}, '');`,
  );
  const paths = manifest.survey.files.map(({ path }) => join(folder, path));
  return { lake, root, folder, paths, manifest: join(installed, 'published/orders/manifest.json') };
}

test('installed manifests are aggregated without running their packages', async () => {
  const { lake, root } = await consumer();
  await cadastre(root, 'build');
  expect(lake.catalog.entries).toMatchObject([{ name: 'orders', package: { name: '@acme/orders', version: '1.2.3' } }]);
  expect(await lake.rows('SELECT sum(n) FROM orders')).toEqual([[11]]);
  expect(existsSync(join(root, 'ran'))).toBe(false);
  await writeFiles(root, { 'cadastre.yaml': 'packages: ["@acme/other"]\n' });
  expect((await build(lake.workspace)).packages[0].reason).toContain('@acme/other is neither a folder nor installed');
});

test.each([
  ['a file above it', (manifest) => Object.assign(manifest.survey.files[0], { path: '../../../../x.parquet' })],
  ['an absolute file', (manifest) => Object.assign(manifest.survey.files[0], { path: '/x.parquet' })],
  ['a folder above it', (manifest) => Object.assign(manifest, { location: '../../..' })],
  ['a location that is not allowed', (manifest) => Object.assign(manifest, { store: '/somewhere' })],
])('a manifest that names %s is refused', async (_, edit) => {
  const { lake, manifest: file } = await consumer();
  const manifest = JSON.parse(readFileSync(file, 'utf8'));
  edit(manifest);
  writeFileSync(file, JSON.stringify(manifest));
  expect((await build(lake.workspace)).packages[0].reason).toMatch(/manifest.json: .*leaves the package/);
  await expect(lake.sql('FROM orders')).rejects.toThrow('leaves the package');
});

test('a link out of the package is refused', async () => {
  const { lake, folder } = await consumer();
  const outside = join(tempFolder(), 'k=1');
  renameSync(join(folder, 'k=1'), outside);
  symlinkSync(outside, join(folder, 'k=1'));
  await build(lake.workspace);
  await expect(lake.sql('FROM orders')).rejects.toThrow('a link that leaves the package');
});

test("a large product's versions stay as they are at its location, and out of its package", async () => {
  const location = tempFolder();
  const { lake, root, manifest } = await consumer({ location });
  expect(readdirSync(join(manifest, '..'))).not.toContain('data');
  const next = await publish(orders({ location, rows: [{ k: 1, n: 99 }] }), tempFolder());
  expect(next.version).toBe(2);
  await writeFiles(root, { 'cadastre.yaml': JSON.stringify({ packages: ['@acme/orders'], locations: [location] }) });
  await build(lake.workspace);
  expect(await lake.rows('SELECT sum(n) FROM orders')).toEqual([[11]]);

  writeFileSync(join(next.folder, next.manifest.survey.files[0].path), 'other');
  const repaired = await publish(orders({ location, rows: [{ k: 1, n: 99 }] }), tempFolder());
  expect([repaired.version, repaired.written]).toEqual([2, 1]);
  rmSync(join(location, 'orders'), { recursive: true });
  expect((await cadastre(root, 'verify')).code).toBe(3);
  expect(await lake.drift()).toMatchObject({ stale: [], unchecked: [{ asset: 'orders' }] });
});

test('verify finds a changed byte, a missing file and an extra one', async () => {
  const { root, folder, paths } = await consumer();
  expect((await cadastre(root, 'verify', '@acme/orders')).code).toBe(0);
  const bytes = readFileSync(paths[0]);
  bytes[10] ^= 1;
  writeFileSync(paths[0], bytes);
  mkdirSync(join(folder, 'k=3'));
  renameSync(paths[1], join(folder, 'k=3/part-0.parquet'));
  const { code, json } = await cadastre(root, 'verify', 'orders', '--json');
  expect([code, ...json.assets[0].faults.map(({ path, fault }) => `${path.slice(0, 3)} ${fault}`)]).toEqual([
    1,
    'k=1 changed',
    'k=2 missing',
    'k=3 extra',
  ]);
});

test('init makes a package that publishes and is in the next build', async () => {
  const root = tempFolder();
  expect((await cadastre(root, 'init', 'product', '@acme/web-orders', '--owner', "the web's team")).code).toBe(0);
  expect((await cadastre(root, 'init', 'product', '@acme/web-orders')).code).toBe(2);
  await cadastre(root, 'publish', 'web-orders');
  await cadastre(root, 'build');
  expect((await cadastre(root, 'list', '--json')).json).toMatchObject([
    { name: 'web_orders', owner: "the web's team", package: { name: '@acme/web-orders' } },
  ]);
});

test('an installed package cannot take the name of an asset that is there', async () => {
  const { lake, root } = await consumer();
  await build(lake.workspace);
  await publish(
    orders({ rows: [{ k: 1, n: 1 }] }),
    await writeFiles(join(root, 'node_modules/@acme/copy'), {
      'package.json': '{"name":"@acme/copy","version":"9.0.0"}',
    }),
  );
  await writeFiles(root, { 'cadastre.yaml': 'packages: ["@acme/*"]\n' });
  expect((await build(lake.workspace)).packages).toMatchObject([
    { package: '@acme/copy', reason: expect.stringContaining('Two assets are named "orders"') },
  ]);
  expect(await lake.rows('SELECT sum(n) FROM orders')).toEqual([[11]]);
});
