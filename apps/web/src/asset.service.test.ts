import { join } from 'node:path';
import { percent } from '@cadastre/cost/layout-text';
import { BIN, cadastre, folderWith, mustRun, parquet, start, writeFiles } from '@cadastre/testing';
import { cutOffTables, LOOKS, rowsOf, sharedBrowser, soon, tour, undated } from '@cadastre/testing/browser';
import { entity, field } from '@cadastre/testing/entities';
import { ORDER_TABLES } from '@cadastre/testing/order-tables';
import { startServer } from '@cadastre/testing/server';
import { productSource } from '@cadastre/testing/teams';
import { expect, test } from 'vitest';

const open = sharedBrowser();

async function served(root, place) {
  const { url } = await startServer({ root });
  const page = await open(url);
  await page.goto(`${url}/#/${place}`);
  return { url, page };
}

async function inEveryLook(url, name, places) {
  for (const [look, options] of Object.entries(LOOKS)) {
    const page = await open(url, options);
    expect(await tour(page, `${url}/`, `${name}-${look}`, places)).toEqual([]);
    expect(await cutOffTables(page)).toEqual([]);
  }
}

const fact = (page, label) => page.locator(`dt:text-is("${label}") + dd`).innerText().then(undated);
const titlesIn = (page, name) => page.getByRole('img', { name }).locator('title').allTextContents();
const dayAt = (i) => new Date(Date.UTC(2023, 0, 1 + i)).toISOString().slice(0, 10);

test('a gap and an outlier in daily partitions show in both charts, in the words of check', async () => {
  const days = [...Array(361).keys()].filter((i) => i < 40 || i > 100);
  const rowsOn = (i) => `n\n${'1\n'.repeat(i === 200 ? 900 : 100 + (i % 7))}`;
  const root = await folderWith(Object.fromEntries(days.map((i) => [`lake/t/day=${dayAt(i)}/a.csv`, rowsOn(i)])));
  await cadastre(root, 'scan', 'lake');
  const { checks } = (await cadastre(root, 'check', '--json')).json;
  const found = checks.filter(({ status }) => status === 'failed').map(({ message }) => `${message}.`);
  expect(found).toHaveLength(2);

  const { url, page } = await served(root, 'asset?name=t');
  const missing = [...Array(61).keys()].map((i) => dayAt(40 + i));
  const ending = async (chart, end) => (await titlesIn(page, chart)).filter((title) => title.endsWith(end));
  await soon(() => ending('The rows in each of 361 periods', 'missing')).toEqual(
    missing.map((day) => `${day}: missing`),
  );
  expect(new Set(await ending(/361 periods/, 'unusual'))).toEqual(
    new Set([expect.stringContaining(`${dayAt(200)}: 900 rows`)]),
  );
  await soon(() => ending(/Coverage map: 300 of 361/, 'no rows')).toEqual(missing.map((day) => `day=${day}: no rows`));
  const listed = () => page.getByRole('list', { name: 'Gaps and outliers' }).getByRole('listitem').allTextContents();
  expect((await listed()).sort()).toEqual(found.sort());
  await inEveryLook(url, 'gaps', { 'asset?name=t': '61 of the 361 periods have no rows' });

  const anomalies = { ignore: [dayAt(200)] };
  await writeFiles(root, { 'entities/t.yaml': entity('t', [field('n', 'BIGINT')], { anomalies }) });
  await page.reload();
  await soon(listed).toEqual([expect.stringContaining('61 periods')]);
});

test('a Delta table shows its format, its versions, and its rules with their results', async () => {
  const rules = {
    unique_keys: [['id', 'region']],
    row_count: { min: 20, severity: 'warning' },
    rules: [{ name: 'small amounts', sql: 'SELECT id FROM orders\nWHERE amount > 100' }],
  };
  const contract = (more) => entity('orders', [field('id', 'BIGINT'), field('region', 'VARCHAR')], more);
  const root = await folderWith({ 'entities/orders.yaml': contract({ ...rules, rules: [] }) });
  await ORDER_TABLES.delta(join(root, 'lake/orders'));
  const drop = [
    { commitInfo: { timestamp: 1e12, operation: 'DELETE' } },
    { remove: { path: 'region=none/a.parquet' } },
  ];
  await writeFiles(root, {
    [`lake/orders/_delta_log/${'1'.padStart(20, '0')}.json`]: drop.map((one) => JSON.stringify(one)).join('\n'),
  });
  await cadastre(root, 'scan', 'lake');
  await cadastre(root, 'check');
  await writeFiles(root, { 'entities/orders.yaml': contract(rules) });

  const { url, page } = await served(root, 'asset?name=orders');
  await soon(() => rowsOf(page, 'Versions')).toEqual([
    ['1', '2001-09-09 01:46 UTC', 'DELETE', 'removed 1 file'],
    ['0', '–', '–', 'added 3 files with 16 rows'],
  ]);
  expect(await fact(page, 'Format')).toBe('Delta table 3 Parquet files, which also hold 14 deleted rows');
  expect(await fact(page, 'Size')).toMatch(/^16 rows, .* <time>$/);
  expect((await rowsOf(page, 'Rules')).map((row) => row.slice(0, 3).map(undated))).toEqual([
    ['(id, region) is unique', 'critical', 'passed <time>'],
    ['It has at least 20 rows', 'warning', 'failed <time>'],
    ['small amounts SELECT id FROM orders WHERE amount > 100', 'critical', 'not run'],
  ]);
  await page.getByText('after the last run of checks. The results here are for the contract as it was.').waitFor();
  await inEveryLook(url, 'delta', { 'asset?name=orders&checks=all': 'DELETE' });
});

test('a product shows what its versions changed, the input that it is behind, and where its columns come from', async () => {
  const more = `partitionKey: ['shop'], inputs: ['sales'], rows: { sql: 'SELECT shop, sum(cents)::INT AS total FROM sales GROUP BY shop' }`;
  const root = await folderWith({
    'cadastre.yaml': 'packages: [totals]\n',
    'lake/sales/a.csv': 'shop,cents\nbonn,5\n',
    'totals/package.json': '{"name":"totals","version":"1.0.0"}',
    'totals/product.ts': productSource('totals', 'shop: z.string(), total: z.int32()', more),
  });
  const run = async (...commands) => {
    for (const command of commands) await mustRun(root, process.execPath, [BIN, ...command.split(' ')]);
  };
  await run('scan lake', 'publish --all');
  await writeFiles(root, { 'lake/sales/b.csv': 'shop,cents\nlyon,7\n' });
  await run('refresh', 'publish --all');
  await writeFiles(root, { 'lake/sales/c.csv': 'shop,cents\noslo,9\n' });

  const { url, page } = await served(root, 'asset?name=totals');
  await soon(() => fact(page, 'Made from')).toBe('sales changed since');
  expect((await rowsOf(page, 'Versions')).map((row) => row.at(-1))[0]).toBe('+1 row; added shop=lyon');
  await soon(() => rowsOf(page, 'Column links')).toContainEqual(['sales cents', 'totals total', 'values']);
  await inEveryLook(url, 'product', { 'asset?name=totals': 'Lineage by column' });
});

test('layout advice shows the saving that advise gave, says when the table has changed, and can be asked for', async () => {
  const rows = 'SELECT range AS id, range % 4 AS shop, md5(range::VARCHAR) AS note FROM range(400000)';
  const query = 'SELECT max(note) FROM events WHERE shop = 1';
  const root = await folderWith({ 'lake/events/a.parquet': parquet(rows), 'work/nightly.sql': `${query};${query};` });
  await cadastre(root, 'scan', 'lake');
  const { url, page } = await served(root, 'asset?name=events');
  const ask = page.getByRole('button', { name: 'Advise on the query log' });
  await ask.click();
  await page.getByRole('alert').getByText('The query log has no query on events').waitFor();

  const advised = async (...flags) => {
    const { stores, presentCost } = (await cadastre(root, 'advise', 'events', ...flags, '--json')).json;
    expect(stores[0].verdict).toBe('change');
    return percent(stores[0].saving, presentCost);
  };
  const saving = await advised('--workload', 'work/nightly.sql');
  await page.reload();
  await soon(() => fact(page, 'Saving')).toBe(saving);
  await page.getByText(/For 2 queries of nightly.sql, worked out at \d/).waitFor();
  await inEveryLook(url, 'advice', { 'asset?name=events': 'Repaid after' });

  await writeFiles(root, { 'lake/events/b.parquet': parquet(`${rows} LIMIT 10`) });
  await cadastre(root, 'refresh');
  await cadastre(root, 'sql', 'SELECT max(note) FROM events WHERE shop = 2 AND id < 9000');
  await page.reload();
  await page.getByText('The asset has changed since this advice was given.').waitFor();
  await ask.click();
  await page.getByText('For 1 query of the query log').waitFor();
  expect(await fact(page, 'Saving')).toBe(await advised());

  const apply = (await page.locator('pre').allTextContents()).find((text) => text.endsWith('--apply'));
  const { code } = await start(root, 'sh', ['-c', `cadastre() { "$0" "$BIN" "$@"; }; ${apply}`, process.execPath], {
    BIN,
  }).done;
  expect(code).toBe(0);
  await page.reload();
  await page.getByText('It has had no advice yet.').waitFor();
});
