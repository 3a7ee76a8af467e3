import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, folderWith } from '@cadastre/testing';
import { LOOKS, rowsOf, sharedBrowser, soon, tour } from '@cadastre/testing/browser';
import { startServer } from '@cadastre/testing/server';
import { expect, test } from 'vitest';

const open = sharedBrowser();

async function visit(place, more = {}) {
  const root = await folderWith({
    'lake/orders/country=DE/a.csv': 'id,customer_id\n1,7\n',
    'lake/orders/country=FR/a.csv': 'id,customer_id\n2,8\n',
    'lake/customer/a.csv': 'id,name\n7,Ada\n',
    ...more,
  });
  await cadastre(root, 'scan', 'lake');
  const base = `${(await startServer({ root })).url}/`;
  const page = await open(base);
  await page.goto(`${base}#/${place}`);
  return { page, root, base };
}

const firstCells = async (page, table) => (await rowsOf(page, table)).map(([first]) => first.split(' ')[0]);
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);

test('pressing Find again searches storage again, and each result has its time', async () => {
  const started = Math.floor(Date.now() / 1000) * 1000;
  const { page, root } = await visit('find?where=country%3DDE');
  const note = await page.getByText('Verified against storage at').textContent();
  const time = Date.parse(/at ([\d-]+ [\d:]{8} UTC)/.exec(note)[1]);
  expect([time >= started, time <= Date.now()]).toEqual([true, true]);

  rmSync(join(root, 'lake/orders/country=DE'), { recursive: true });
  await page.getByRole('button', { name: 'Find' }).click();
  await page.getByText(/^Searched at .* UTC/).waitFor();
  expect(await page.getByText('Verified against storage').count()).toBe(0);
  const { nearest } = (await cadastre(root, 'find', 'country=DE', '--all', '--json')).json;
  expect((await rowsOf(page, 'Other assets'))[0]).toEqual(['orders', nearest[0].lacks.join(' and ')]);
});

test('the focus stays in the form, which follows the Back button, and no earlier answer stands in', async () => {
  const { page } = await visit('find?where=country%3DDE');
  await soon(() => firstCells(page, 'Answers')).toEqual(['orders']);
  await page.getByLabel('Value 1').fill('JP');
  await page.keyboard.press('Enter');
  await page.getByText('No asset answers.').waitFor();
  expect(await focused(page)).toBe('Value 1');

  const held = new Promise((resolve) => page.route('**/api/find?*', resolve));
  await page.goBack();
  const request = await held;
  await soon(() => page.getByLabel('Value 1').inputValue()).toBe('DE');
  expect(await firstCells(page, 'Answers')).toEqual([]);
  await request.continue();
  await soon(() => firstCells(page, 'Answers')).toEqual(['orders']);

  await page.getByRole('button', { name: 'Remove condition 1' }).press('Enter');
  expect(await focused(page)).toBe('Add a condition');
});

test('a table that was passed over is named, as the command names it', async () => {
  const { page, root, base } = await visit('find', { 'lake/returns/a.parquet': 'not Parquet' });
  const { partial } = (await cadastre(root, 'find', 'country=DE', '--all', '--json')).json;
  expect(partial).toMatchObject([{ asset: 'returns' }]);
  const places = { 'find?where=country%3DDE': partial[0].reason };
  expect(await tour(page, base, 'light', places)).toEqual([]);
  expect(await tour(await open(base, LOOKS.narrow), base, 'narrow', places)).toEqual([]);
});

test('a search for a column puts the table that has it first, as the command does', async () => {
  const { page, root } = await visit('?q=customer_id');
  await soon(() => firstCells(page, 'Assets')).toEqual(['orders', 'customer']);
  const hits = (await cadastre(root, 'search', 'customer_id', '--json')).json;
  expect(hits.map(({ asset }) => asset)).toEqual(['orders', 'customer']);
});

test('the glossary also puts the column of that very name first', async () => {
  const { page } = await visit('columns?q=id');
  await soon(() => firstCells(page, 'Columns')).toEqual(['id', 'customer_id']);
});
