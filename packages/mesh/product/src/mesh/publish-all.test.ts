import { cadastre, folderWith, parquet, writeFiles } from '@cadastre/testing';
import { expect, test } from 'vitest';

const product = (name, body) =>
  `defineProduct({ name: '${name}', owner: 'o', schema: z.object({ n: z.int().min(0) }), ${body} })`;
const file = (...products) => `import { defineProduct, z } from 'cadastre';\nexport default [${products}];`;
const sumOf = (name, input) =>
  product(name, `inputs: ['${input}'], rows: { sql: 'SELECT sum(n) + 1 AS n FROM ${input}' }`);
const outcomes = ({ json }) => json.published.map(({ name, changed }) => `${name} ${changed}`);

const mesh = (more) =>
  folderWith({
    'cadastre.yaml': 'lakes: [{ path: lake }]\nscenario: s.yaml\n',
    's.yaml': 'rows: { assets: [mart] }\narrangements: { one: { key: [] } }\nquestions: { q: { select: [n] } }\n',
    'lake/raw/a.parquet': parquet('SELECT 1 AS n'),
    'a/product.ts': file(sumOf('report', 'mart'), sumOf('mart', 'orders')),
    'z/package.json': '{ "name": "orders", "version": "1.2.0" }',
    'z/src/product.ts': file(sumOf('orders', 'raw')),
    'app/src/product.ts': 'throw new Error("not a data product")',
    ...more,
  });

test('products are published inputs first, and those behind are named until they catch up', async () => {
  const root = await mesh();
  const run = (...args) => cadastre(root, ...args, '--json');
  expect(outcomes(await run('publish', '--all'))).toEqual(['orders true', 'report true', 'mart true']);
  expect((await run('sql', 'FROM report')).json).toEqual([{ n: 4 }]);
  expect(outcomes(await run('publish', '--all'))).toEqual(['orders false', 'report false', 'mart false']);
  expect(await run('drift')).toMatchObject({ code: 0, json: { behind: [] } });

  await writeFiles(root, { 'lake/raw/b.parquet': parquet('SELECT 10 AS n') });
  expect(await run('drift', 'orders')).toMatchObject({
    code: 1,
    json: { stale: [], behind: [{ asset: 'orders', input: 'raw' }] },
  });
  await run('publish', 'z');
  await run('refresh');
  const behind = [{ asset: 'mart', input: 'orders' }];
  expect(await run('drift')).toMatchObject({ code: 1, json: { stale: [], behind } });
  expect((await run('measure')).json.workspace.behind).toEqual(behind);
  expect((await cadastre(root, 'show', 'mart')).stdout).toMatch(/Behind +orders changed/);
  expect((await cadastre(root, 'show', 'orders')).stdout).toMatch(/2 \(current\) .* changed 1 partition\n/);

  expect(outcomes(await run('publish', '--all'))).toEqual(['orders false', 'report true', 'mart true']);
  expect([(await run('sql', 'FROM report')).json, (await run('drift')).code]).toEqual([[{ n: 14 }], 0]);
  await run('rollback', 'orders');
  expect(await run('drift')).toMatchObject({
    json: { stale: [], behind: [...behind, { asset: 'orders', input: 'raw' }] },
  });
});

test('a product that is refused holds back only those that are made from it', async () => {
  const root = await mesh({
    'lake/raw/a.parquet': parquet('SELECT -5 AS n'),
    'free/product.ts': file(product('free', 'rows: [{ n: 1 }]')),
    'typo/product.ts': file('oops'),
  });
  const { code, json } = await cadastre(root, 'publish', '--all', '--json');
  expect([code, outcomes({ json }), json.catalog.assets]).toEqual([2, ['free true'], 2]);
  expect(json.failed.map(({ error }) => error)).toEqual([
    expect.stringContaining('orders: row 1, column n: found -4'),
    expect.stringContaining('its input orders was not published'),
    expect.stringContaining('typo/product.ts:2: it could not be run'),
  ]);
});

test('a cycle is refused with its path, while packages that only need each other are published', async () => {
  const root = await mesh({ 'z/src/product.ts': file(sumOf('orders', 'report')) });
  expect(await cadastre(root, 'publish', '--all')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('report -> mart -> orders -> report'),
  });
  await writeFiles(root, { 'z/src/product.ts': file(sumOf('orders', 'raw'), sumOf('audit', 'report')) });
  expect(outcomes(await cadastre(root, 'publish', '--all', '--json'))).toEqual([
    'orders true',
    'mart true',
    'report true',
    'audit true',
  ]);
});

test("a product that imports its input's reader gets the version of this run", async () => {
  const reading = `import { read } from '../z/published/index.mjs';\n${file(product('copy', "inputs: ['orders'], rows: () => read()"))}`;
  const root = await mesh({ 'a/product.ts': reading, 'b/product.ts': file(sumOf('last', 'copy')) });
  const last = async () => {
    expect(await cadastre(root, 'publish', '--all')).toMatchObject({ code: 0 });
    return (await cadastre(root, 'sql', 'FROM last', '--json')).json;
  };
  expect(await last()).toEqual([{ n: 3 }]);
  await writeFiles(root, { 'lake/raw/b.parquet': parquet('SELECT 10 AS n') });
  expect(await last()).toEqual([{ n: 13 }]);
});
