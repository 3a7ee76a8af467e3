import { join } from 'node:path';
import { advise } from '@cadastre/advisor/advise';
import { build } from '@cadastre/catalog/scan/update';
import { parquet, writeFiles } from '@cadastre/testing';
import { TestLake } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';
import { defineProduct, z } from './define.ts';
import { publish } from './publish.ts';

async function publisher(common, files = {}) {
  const lake = new TestLake();
  const { root } = lake.workspace;
  await writeFiles(root, { 'cadastre.yaml': '', ...files });
  const release = async (more = {}, options = {}) => {
    const published = await publish(defineProduct({ name: 't', owner: 'o', ...common, ...more }), root, options);
    await build(lake.workspace);
    const files = published.manifest.survey.files.map(({ path }) => join(published.folder, path));
    return { ...published, files };
  };
  return { lake, release };
}

test('a product follows its advice by the lines that it prints, and is then left as it is', async () => {
  const schema = z.object({ id: z.int(), account: z.int() });
  const questions = { few: { select: ['id'], where: { account: { min: 5000, max: 9000 } } } };
  const source = parquet('SELECT i AS id, (hash(i) % 1000000)::BIGINT AS account FROM range(500000) r(i)');
  const { lake, release } = await publisher(
    { schema, questions, rows: { file: 'rows.parquet' } },
    { 'rows.parquet': source },
  );
  const ask = async () => (await advise('t', {}, lake.workspace.root)).stores[0];
  await release();
  const advice = await ask();
  expect(advice.product.line).toContain("orderBy: ['account'],");
  const lines = new Function(`return { ${advice.product.line} }`)();
  expect(await release(lines)).toMatchObject({ changed: true, version: 2 });
  expect(await release(lines, { force: true })).toMatchObject({ changed: false, version: 2 });
  expect(await ask()).toMatchObject({ verdict: 'keep', files: advice.files, rowsRead: advice.rowsRead });
});

const schema = z.object({ day: z.int(), shop: z.string(), n: z.int() });
const rowsOf = (day, ...values) => values.map((n) => ({ day, shop: n < 3 ? 'a' : 'b', n }));

test("each of a partition's files has its own coverage, and files with the same bytes all stay", async () => {
  const layout = { partitionKey: ['day'], dimensions: ['day', 'shop'], orderBy: ['n'], fileRows: 2 };
  const { lake, release } = await publisher({ schema, ...layout });
  const rows = rowsOf(1, 5, 1, 1, 1, 4, 1);
  const { manifest } = await release({ rows });
  expect(manifest.survey.files.map(({ coverage }) => String(coverage.combinations)).sort()).toEqual([
    '1,a',
    '1,a',
    '1,b',
  ]);
  expect(await release({ rows: [...rows, ...rowsOf(2, 7)] })).toMatchObject({ written: 1 });
  expect(await lake.rows('SELECT count(*), sum(n) FROM t')).toEqual([[7, 20]]);
  expect((await lake.drift()).stale).toEqual([]);
});

test('a new order holds for new rows, and a rewrite merges and orders the earlier ones', async () => {
  const { lake, release } = await publisher({ schema, partitionKey: ['day'], mode: 'append' });
  const valuesIn = ({ files }) =>
    Promise.all(files.map(async (file) => String(await lake.rows(`SELECT n FROM '${file}'`))));
  await release({ rows: rowsOf(1, 9, 2) });
  const later = { rows: rowsOf(1, 8, 1), orderBy: ['n'] };
  expect((await valuesIn(await release(later))).sort()).toEqual(['1,8', '9,2']);
  expect(await valuesIn(await release(later, { rewrite: true, current: true }))).toEqual(['1,2,8,9']);
});

test('mistakes in a layout are named with their places', async () => {
  const { release } = await publisher({ schema, rows: rowsOf(1, 1), partitionKey: ['day'] });
  await expect(release({ orderBy: ['day', 'bands9(m)'], rowGroupRows: 1.5, bloomFilters: ['x'] })).rejects.toThrow(
    /orderBy\[0\].*in the partition key.*orderBy\[1\].*bloomFilters\[0\].*rowGroupRows/s,
  );
});
