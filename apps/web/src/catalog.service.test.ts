import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, folderWith, REPOSITORY } from '@cadastre/testing';
import { flawsOf, LOOKS, rowsOf, sharedBrowser, soon, tour, undated } from '@cadastre/testing/browser';
import { startServer } from '@cadastre/testing/server';
import { SHOP_PAGES, shopCopies } from '@cadastre/testing/shop';
import { expect, test } from 'vitest';

const [open, shop] = [sharedBrowser(), shopCopies()];

async function visit(place, root = shop(), look = LOOKS.light) {
  const server = await startServer({ root });
  const page = await open(server.url, look);
  await page.goto(`${server.url}/#/${place}`);
  return { page, server, root };
}

const names = async (page, table) => (await rowsOf(page, table)).map(([first]) => first.split(' ')[0]);
const button = (page, name) => page.getByRole('button', { name });

test.each(Object.keys(LOOKS))("the catalog's pages show markup as text and have no flaw: %s", async (look) => {
  const { page, server } = await visit('', shop(), LOOKS[look]);
  expect(await tour(page, `${server.url}/`, look, SHOP_PAGES)).toEqual([]);
});

test('axe does find a flaw where there is one', async () => {
  const { page } = await visit('');
  await page.getByRole('table', { name: 'Assets' }).waitFor();
  await page.getByRole('searchbox').evaluate((box) => box.after(document.createElement('button')));
  expect((await flawsOf(page)).join()).toContain('critical button-name');
});

test('the overview puts what is wrong first, and keeps its search and filter in the URL', async () => {
  const { page } = await visit('');
  await soon(() => names(page, 'Assets')).toEqual([
    'clean/notes',
    'visits',
    'orders',
    'customers',
    'raw/notes',
    'revenue',
    'stock',
  ]);
  await button(page, 'Compare with storage').click();
  await soon(async () => (await names(page, 'Assets')).slice(0, 4)).toEqual([
    'clean/notes',
    'visits',
    'orders',
    'stock',
  ]);
  expect((await rowsOf(page, 'Assets'))[2].map(undated)).toEqual([
    'orders One row for each order placed in the shop',
    'checkout',
    'month, country',
    expect.stringMatching(/kB 13,980 rows, 16 files$/),
    'late: 4 hours old <time>',
    '2 failed <time>',
    'in step <time>',
  ]);
  await button(page, 'Stale entries 2').click();
  await soon(() => names(page, 'Assets')).toEqual(['visits', 'stock']);
  await page.goBack();
  await page.getByRole('searchbox').pressSequentially('receipts go');
  await soon(async () => (await rowsOf(page, 'Assets')).map(([first]) => first)).toEqual([
    expect.stringMatching(/^customers .* column email$/),
  ]);
  await page.reload();
  await soon(() => names(page, 'Assets')).toEqual(['customers']);
  await page.getByRole('searchbox').fill('zebra');
  await page.getByRole('link', { name: 'show every asset' }).click();
  await soon(() => page.getByRole('searchbox').inputValue()).toBe('');
});

test("an asset's page maps its coverage, sizes and history, and sets a stale entry beside storage", async () => {
  const { page, server } = await visit('asset?name=orders');
  const map = page.getByRole('img', { name: 'Coverage map: 16 of 18 cells hold rows' });
  await soon(async () =>
    (await map.locator('title').allTextContents()).filter((text) => text.endsWith('no rows')),
  ).toEqual(['month=2024-01, country=JP: no rows', 'month=2024-02, country=JP: no rows']);
  await page.getByRole('img', { name: 'The rows in each of 6 periods' }).waitFor();
  await page.getByLabel('By', { exact: true }).selectOption('partition');
  await soon(() =>
    page
      .getByRole('img', { name: /each of 16 partitions/ })
      .locator('rect')
      .count(),
  ).toBe(16);
  await page.getByRole('img', { name: 'Failed in 1 of the last 2 runs' }).waitFor();
  expect(await names(page, 'Checks')).toEqual(['range', 'freshness']);
  expect(await page.locator('pre').allTextContents()).toContain(`cadastre sql 'SELECT * FROM "orders" LIMIT 10'`);
  await page.getByRole('link', { name: 'revenue' }).click();
  await soon(() => page.title()).toBe('revenue · Cadastre');

  await page.goto(`${server.url}/#/asset?name=stock`);
  await soon(() => rowsOf(page, 'Differences')).toEqual([
    ['column units', 'INTEGER', 'VARCHAR', 'schema'],
    ['rows', '900', '700', 'estimate'],
  ]);
});

test('the glossary filters, and a diagram leads on by keyboard', async () => {
  const { page } = await visit('columns');
  await page.getByLabel('Personal data only').click();
  await soon(async () => (await rowsOf(page, 'Columns')).map((row) => [row[0], row[4]])).toEqual([
    ['email personal', 'customers'],
    ['email personal', 'visits'],
  ]);
  await page.getByLabel('Personal data only').click();
  await page.getByLabel('Semantic type').selectOption('timestamp');
  await soon(() => names(page, 'Columns')).toEqual(['built_at', 'placed_at']);

  await page.getByRole('link', { name: 'Lineage' }).press('Enter');
  await page.getByRole('region', { name: 'Lineage, diagram' }).getByRole('link', { name: 'revenue' }).press('Enter');
  await page.getByLabel('Steps').selectOption('1');
  await soon(() => rowsOf(page, 'Links')).toEqual([['orders', 'revenue']]);
  await page.getByRole('link', { name: 'Open the asset' }).press('Enter');
  await page.getByText('Sales by month').waitFor();
  expect(await page.evaluate(() => document.activeElement.tagName)).toBe('MAIN');
});

test('find prices the answer as the command does, and says what the others lack', async () => {
  const { page, root } = await visit('find');
  await page.getByLabel('Column 1').fill('month');
  await page.getByLabel('Value 1').fill('2024-03');
  await button(page, 'Add a condition').click();
  await page.getByLabel('Column 2').fill('country');
  await page.getByLabel('Value 2').fill('DE,JP');
  await page.getByLabel('Columns needed').fill('total, id');
  await page.keyboard.press('Enter');
  const [{ files, cells, cost }] = (
    await cadastre(root, 'find', 'month=2024-03', 'country=DE,JP', '--columns', 'total,id', '--json')
  ).json.answers;
  await soon(() => rowsOf(page, 'Answers')).toEqual([
    ['orders', 'orders', ...[files, cells, cost].map((n) => n.toLocaleString('en'))],
  ]);
  await page.getByLabel('Value 1').fill('2024-01');
  await page.keyboard.press('Enter');
  await page.getByText('No asset answers.').waitFor();
  expect((await rowsOf(page, 'Other assets'))[0]).toEqual(['orders', 'month=2024-01 with country=JP']);
});

test("measure gives the example's costs, and new ones for another constant or key without asking the server", async () => {
  const root = await folderWith({});
  const packages = join(REPOSITORY, 'packages/units');
  const scenario = readFileSync(join(REPOSITORY, 'scenarios/metering.yaml'), 'utf8');
  for (const unit of ['east', 'west', 'north', 'south', 'central']) {
    for (const part of ['published', 'package.json'])
      cpSync(join(packages, `unit-${unit}`, part), join(root, unit, part), { recursive: true });
  }
  writeFileSync(join(root, 'scenario.yaml'), scenario.replace(/^search:.*/ms, ''));
  writeFileSync(join(root, 'cadastre.yaml'), 'scenario: scenario.yaml\n');
  await cadastre(root, 'build');
  const { sweep, breakEven } = (await cadastre(root, 'measure', '--json')).json;
  const advice = (await cadastre(root, 'advise', '--arrangement', 'mesh', '--mix', 'A', '--json')).json;
  const costsAt = (constant) =>
    sweep.filter((one) => one.mix === 'A' && one.constant === constant).map(({ cost }) => cost);

  const { page, server } = await visit('measure', root);
  const shown = async () =>
    (await page.locator('output').allTextContents()).map((text) => Number(text.replaceAll(',', '')));
  await soon(shown).toEqual(costsAt(120));
  const crossings = await page.getByRole('list', { name: 'Break-even points' }).locator('strong').allTextContents();
  expect(crossings).toContain('400');
  expect(crossings).toHaveLength(breakEven.filter(({ mix }) => mix === 'A').length);

  const asked = [];
  page.on('request', (request) => request.url().includes('/api/') && asked.push(request.url()));
  const constant = page.getByRole('spinbutton', { name: 'Constant' });
  await constant.fill('480');
  await soon(shown).toEqual(costsAt(480));
  await constant.fill('120');
  const north = advice.stores.find(({ label }) => label === 'north');
  await page.getByLabel('Key of north in mesh').selectOption({ label: north.key.join(', ') || 'none' });
  await soon(async () => (await shown())[2]).toBe(advice.presentCost - north.saving);
  expect(north.saving).toBeGreaterThan(0);
  await button(page, 'Try the advised keys').click();
  await soon(async () => (await shown())[2]).toBe(advice.cost);
  expect(asked).toEqual([]);
  await page.reload();
  await soon(async () => (await shown())[2]).toBe(advice.cost);

  await page.goto(`${server.url}/#/asset?name=product_kuzey`);
  await page.getByText('npm install @cadastre/unit-north@').waitFor();
});

test('an empty workspace and a server that has gone say what to do', async () => {
  const { page, server } = await visit('', await folderWith({}));
  const places = {
    '': 'cadastre scan',
    columns: 'cadastre entity draft',
    lineage: 'lineage.upstream',
    freshness: 'sla_minutes',
    checks: 'cadastre check',
    find: 'Ask a question.',
    measure: 'There is no scenario to measure.',
  };
  expect(await tour(page, `${server.url}/`, 'empty', places)).toEqual([]);
  await server.close();
  await page.getByRole('link', { name: 'Checks' }).click();
  await page.getByRole('alert').getByText('The server does not answer.').waitFor();
  await button(page, 'Try again').waitFor();
});

test('a narrow screen has a menu, and a chosen theme outlasts a reload', async () => {
  const { page } = await visit('', await folderWith({}), LOOKS.narrow);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await button(page, 'Menu').click();
  const light = await background();
  await page.getByLabel('Theme').selectOption('dark');
  await page.getByRole('link', { name: 'Freshness' }).click();
  await page.getByRole('navigation', { name: 'Main' }).waitFor({ state: 'hidden' });
  await page.reload();
  await page.getByRole('heading', { name: 'Freshness' }).waitFor();
  expect(await background()).not.toBe(light);
});
