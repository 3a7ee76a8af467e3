import { cadastre, folderWith } from '@cadastre/testing';
import { sharedBrowser, soon } from '@cadastre/testing/browser';
import { startServer } from '@cadastre/testing/server';
import { expect, test } from 'vitest';

const open = sharedBrowser();

const NAMES = Array.from({ length: 120 }, (_, i) => `c${100 + i}`);

/** One table with a column of each name, or for a dataset's page with a file of each. */
async function visit(place) {
  const files =
    place === 'columns' ? [['a', `${NAMES}\n${NAMES.map(() => 1)}\n`]] : NAMES.map((name) => [name, 'n\n1\n']);
  const root = await folderWith(Object.fromEntries(files.map(([name, text]) => [`lake/t/${name}.csv`, text])));
  await cadastre(root, 'scan', 'lake');
  const { url } = await startServer({ root });
  const page = await open(url);
  await page.goto(`${url}/#/${place}`);
  return page;
}

const state = (page) =>
  page.evaluate(() => [document.querySelector('.pager span')?.textContent, document.activeElement.textContent]);

test.each([
  ['stays on the screen while it loads', 'columns'],
  ['is taken off the screen', 'dataset?did=mesh%3At'],
])('the focus stays on Next and Previous to either end of a list that %s', async (_, place) => {
  const page = await visit(place);
  await page.getByRole('button', { name: 'Next' }).focus();
  for (const [range, first] of [
    ['51–100', 'c150'],
    ['101–120', 'c200'],
    ['101–120', 'c200'],
  ]) {
    await page.keyboard.press('Enter');
    await page.getByRole('cell', { name: first }).first().waitFor();
    await soon(() => state(page)).toEqual([`${range} of 120`, 'Next']);
  }
  expect(await page.getByRole('button', { name: 'Next' }).isDisabled()).toBe(true);
  await page.keyboard.press('Shift+Tab');
  for (const range of ['51–100', '1–50']) {
    await page.keyboard.press('Enter');
    await soon(() => state(page)).toEqual([`${range} of 120`, 'Previous']);
  }
});

test('a second press while the next page loads does not miscount its rows', async () => {
  const page = await visit('columns');
  await page.getByText('From the catalog as of 20').waitFor();
  const held = new Promise((resolve) => page.route('**/api/columns?*', resolve));
  await page.getByRole('button', { name: 'Next' }).press('Enter');
  const request = await held;
  await page.keyboard.press('Enter');
  await request.continue();
  await page.getByRole('cell', { name: 'c150' }).waitFor();
  expect(await state(page)).toEqual(['51–100 of 120', 'Next']);
});
