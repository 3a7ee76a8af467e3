import { soon } from '@cadastre/testing/browser';
import {
  button,
  downloaded,
  editorText,
  holdBack,
  labPages,
  namesIn,
  query,
  retype,
  saveAs,
} from '@cadastre/testing/registry-pages';
import { expect, test } from 'vitest';

const visit = labPages();
const asAda = (place, prepare) => visit(place, { user: 'ada', prepare });
const first = (count) => `files from lab:runs where core.run < ${count}`;

test('saving and downloading take the query in the editor, not the one that ran', async () => {
  const { page, server } = await asAda(query('files from lab:runs'));
  await page.getByRole('heading', { name: '120 files' }).waitFor();
  await retype(page, first(18));
  await page.getByText('before your edit').waitFor();
  await button(page, 'Save query').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByText(/It gives 18 files, as of .* UTC/).waitFor();
  expect(await dialog.locator('pre').innerText()).toBe(first(18));
  await button(dialog, 'Cancel').click();

  await retype(page, first(17));
  await button(await saveAs(page, 'Save query', 'lab', 'some'), 'Close').click();
  expect((await server.registry.queries.get('lab:some')).source).toBe(first(17));
  await retype(page, first(7));
  await button(await saveAs(page, 'Save as dataset', 'lab', 'some'), 'Close').click();
  expect((await server.registry.datasets.get('lab:some')).file_count).toBe(7);
  await retype(page, first(4));
  expect(await downloaded(page, 'JSON Lines')).toHaveLength(4);
  await page.getByRole('heading', { name: '4 files' }).waitFor();
});

test('"Include retired files" is saved with a query and with a dataset', async () => {
  const retire = ({ registry }) => registry.files.update('lab:run-000.raw', { retired: true });
  const { page, server } = await asAda(`${query(first(5))}&retired=true`, retire);
  for (const opener of ['Save query', 'Save as dataset'])
    await button(await saveAs(page, opener, 'lab', 'five'), 'Close').click();
  expect((await server.registry.count('query lab:five')).count).toBe(5);
  expect((await server.registry.datasets.get('lab:five')).file_count).toBe(5);
});

test('Cancel during a save leaves nothing, or says that it came too late', async () => {
  const { page, server } = await asAda(query(first(5)));
  const dialog = page.getByRole('dialog');
  const cancelled = async (url, start, cancel, outcome) => {
    const release = await holdBack(page, url);
    await start();
    await button(dialog, 'Saving…').waitFor();
    await cancel();
    await dialog.getByText('Cancelling…').waitFor();
    release();
    await dialog.getByText(outcome).waitFor();
    await page.keyboard.press('Escape');
  };
  const [press, escaped] = [() => button(dialog, 'Cancel').click(), () => page.keyboard.press('Escape')];
  const nothing = 'Cancelled. Nothing was saved.';
  await cancelled('**/api/named-queries', () => saveAs(page, 'Save query', 'lab', 'x'), press, nothing);
  await cancelled('**/api/datasets', () => saveAs(page, 'Save as dataset', 'lab', 'x'), escaped, nothing);
  expect(await server.registry.namespaces.counts('lab')).toMatchObject({ datasets: 1, queries: 1 });
  const replace = async () => button(await saveAs(page, 'Save query', 'lab', 'early'), 'Replace it').click();
  await cancelled(/replace=true/, replace, press, 'It was too late to cancel. Saved as lab:early.');
  expect((await server.registry.queries.get('lab:early')).source).toBe(first(5));
});

test('a taken name can be replaced, and a missing namespace created', async () => {
  const { page, server } = await asAda(query(first(5)));
  const dialog = await saveAs(page, 'Save as dataset', 'lab', 'runs');
  await button(dialog, 'Replace its files').waitFor();
  expect((await server.registry.datasets.get('lab:runs')).file_count).toBe(120);
  await button(dialog, 'Replace its files').click();
  await button(dialog, 'Close').click();
  expect(await server.registry.datasets.get('lab:runs')).toMatchObject({ file_count: 5, description: 'Raw runs' });

  await saveAs(page, 'Save query', 'mine', 'five');
  await button(dialog, 'Create the namespace mine and save').click();
  await dialog.getByRole('link', { name: 'mine:five' }).waitFor();
  expect((await server.registry.namespaces.get('mine')).owner_user).toBe('ada');
});

test('owners create and delete namespaces, datasets and named queries, and others are not offered to', async () => {
  const { page, server } = await visit('namespace?name=lab', { user: 'bob' });
  const dialog = page.getByRole('dialog');
  await page.getByText('Raw runs').waitFor();
  await button(page, 'Sign out').waitFor();
  expect(await page.getByRole('main').getByRole('button').count()).toBe(0);

  await page.goto(`${server.url}/#/namespaces`);
  await button(page, 'New namespace').click();
  await dialog.getByLabel('Name').fill('bobs');
  await button(dialog, 'Create').click();
  await page.getByRole('heading', { name: 'bobs', exact: true }).waitFor();
  await button(await saveAs(page, 'New dataset', 'bobs', 'empty'), 'Close').click();
  await soon(() => namesIn(page, 'Datasets')).toEqual(['bobs:empty']);
  await server.registry.queries.save({ namespace: 'bobs', name: 'all', source: 'files' });

  const remove = async (place) => {
    await page.goto(`${server.url}/#/${place}`);
    await button(page, 'Delete').click();
    await button(dialog, 'Delete').click();
  };
  await remove('namespace?name=bobs');
  await dialog.getByRole('alert').getByText('1 dataset and 1 named query').waitFor();
  for (const [place, list, left] of [
    ['dataset?did=bobs:empty', 'Datasets', ['lab:runs']],
    ['named-queries?did=bobs:all', 'Named queries', ['lab:early']],
    ['namespace?name=bobs', 'Namespaces', ['lab']],
  ]) {
    await remove(place);
    await soon(async () => (await namesIn(page, list)).filter((name) => name !== 'mesh')).toEqual(left);
  }
});

test('a named query shows its whole source, asks for its parameters, and keeps them when it is edited', async () => {
  const source = `# ${'A long note. '.repeat(30)}\nfiles from lab:runs\n  where core.run in $first:$last`;
  const range = { namespace: 'lab', name: 'range', source, parameters: { first: 2, last: null } };
  const { page, server } = await asAda('named-queries', ({ registry }) => registry.queries.save(range));
  expect(await page.locator('.mql', { hasText: '$last' }).innerText()).toBe(source);
  await page.getByRole('link', { name: 'lab:range' }).click();
  expect(await page.locator('pre').innerText()).toBe(source);
  await button(page, 'Run').click();
  expect(await page.evaluate(() => [document.activeElement.name, location.hash.split('?')[0]])).toEqual([
    'last',
    '#/named-queries',
  ]);
  await page.keyboard.type('9\n');
  await page.getByRole('heading', { name: '8 files' }).waitFor();
  expect(await editorText(page)).toBe('query lab:range(last = 9)');

  await page.goBack();
  await page.getByRole('link', { name: 'Open in the editor' }).click();
  await retype(page, `${source} and core.tier = $tier`);
  await button(page, 'Save query').click();
  await page.getByLabel('Default of $tier').fill('raw');
  await page.keyboard.press('Enter');
  await button(page, 'Replace it').click();
  await button(page, 'Close').waitFor();
  expect((await server.registry.queries.get('lab:range')).parameters).toEqual({ first: 2, last: null, tier: 'raw' });
});
