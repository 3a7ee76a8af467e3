import { flawsOf, LOOKS, rowsOf, soon, tour } from '@cadastre/testing/browser';
import { RUNS } from '@cadastre/testing/lab';
import { button, downloaded, editor, labPages, query, retype, saveAs, signIn } from '@cadastre/testing/registry-pages';
import { MARKUP, shopCopies } from '@cadastre/testing/shop';
import { expect, test } from 'vitest';

const [visit, shop] = [labPages(), shopCopies()];

const PAGES = {
  query: 'Write a query',
  [query('files from lab:runs where core.run < 5')]: '4 files',
  [`${query('children(files lab:run-000.raw)')}&metadata=true`]: '9007199254740993',
  [query('files where size >')]: 'Expected a value',
  datasets: 'Raw runs',
  'dataset?did=lab:runs': `of ${RUNS}`,
  'dataset?did=mesh:clean/notes': MARKUP,
  namespaces: 'What the detector recorded',
  'namespace?name=lab': 'Raw runs',
  categories: 'Keys that every file has',
  'category?path=core': 'The number of the run',
  'named-queries': 'The first runs',
  'file?fid=merged': MARKUP,
  'file?did=lab:run-002.raw': 'retired',
  'named-queries?did=lab:range': '$last',
  [query('files from lab:runs where core.run = "7"')]: 'another type',
  'sign-in': 'Password',
  'sign-in?failed=true': 'Single sign-on failed',
};

const DIALOGS = {
  'Save query': [query('files from lab:runs\n  where core.run > $least'), 'Default of $least'],
  'Save as dataset': [`${query('files from lab:runs')}&retired=true`, '120 files'],
  'New dataset': ['namespace?name=lab', 'Description'],
  'New namespace': ['namespaces', 'Owner'],
  Delete: ['dataset?did=lab:runs', 'cannot be undone'],
};

async function prepare({ registry }) {
  const source = `# ${MARKUP}\nfiles from lab:runs\n  where core.run in $first:$last`;
  await registry.queries.save({ namespace: 'lab', name: 'range', source, parameters: { first: 0, last: null } });
  await registry.files.update('lab:run-002.raw', { retired: true, children: ['merged'] });
}

test.each(Object.keys(LOOKS))("the registry's pages show markup as text and have no flaw: %s", async (look) => {
  const { page, server } = await visit('', { server: { root: shop() }, look: LOOKS[look], user: 'ada', prepare });
  expect(await tour(page, `${server.url}/`, look, PAGES)).toEqual([]);
  const flaws = [];
  for (const [opener, [place, text]] of Object.entries(DIALOGS)) {
    await page.goto(`${server.url}/#/${place}`);
    await button(page, opener).click();
    await page.getByRole('dialog').getByText(text).waitFor();
    flaws.push(...(await flawsOf(page)));
    const folder = process.env.CADASTRE_SCREENSHOTS;
    if (folder) await page.screenshot({ path: `${folder}/${look}-dialog-${opener.replaceAll(' ', '-')}.png` });
    await page.keyboard.press('Escape');
  }
  expect(flaws).toEqual([]);
});

test('the editor highlights, completes datasets and keys, and marks mistakes in place', async () => {
  const { page } = await visit('query');
  await editor(page).pressSequentially('files from lab:r');
  await page.getByRole('option', { name: 'lab:runs' }).click();
  await editor(page).pressSequentially(' where core.r');
  await page.getByRole('option', { name: 'core.run' }).click();
  await editor(page).pressSequentially(' < 3 limt 2');
  await soon(() => page.locator('.cm-lintRange-error').allTextContents()).toEqual(['limt']);
  await page.getByRole('status').getByText('Did you mean "limit"?').waitFor();
  expect(await page.locator('.mql-keyword').allTextContents()).toEqual(['files', 'from', 'where']);
  // The editor's own styles were let through by the security policy.
  expect(await editor(page).evaluate((element) => getComputedStyle(element).whiteSpace)).toBe('break-spaces');

  await retype(page, 'files from lab:runs where size > "big"');
  await page.keyboard.press('Control+Enter');
  await soon(async () => (await page.locator('.cm-lintRange-error').allTextContents()).join('')).toContain('"big"');
  await retype(page, 'query lab:early');
  await page.keyboard.press('Control+Enter');
  await page.getByRole('heading', { name: '3 files' }).waitFor();
  await page.goBack();
  await soon(() => editor(page).textContent()).toContain('"big"');
});

test('a result is paged and downloaded whole, with every digit', async () => {
  const { page } = await visit(`${query('files where namespace = lab')}&metadata=true`);
  const seen = [];
  for (const range of ['1–50', '51–100', '101–122']) {
    await page.getByText(`${range} of 122`).waitFor();
    seen.push(...(await rowsOf(page, 'Result')).map(([name]) => name));
    if (seen.length < 122) await button(page, 'Next').click();
  }
  expect(new Set(seen).size).toBe(122);
  await button(page, 'Previous').click();
  await soon(async () => (await rowsOf(page, 'Result'))[0]?.[0]).toBe(seen[50]);

  const [lines, [head, ...rows]] = [await downloaded(page, 'JSON Lines'), await downloaded(page, 'CSV')];
  expect(lines.map((line) => `lab:${JSON.parse(line).name}`).sort()).toEqual(seen.toSorted());
  expect([head.split(',').at(-1), rows.length]).toEqual(['metadata', 122]);
  for (const all of [lines, rows])
    expect(all.find((line) => line.includes('merged.root'))).toContain('9007199254740993');
});

test('a download that fails part of the way saves nothing', async () => {
  const { page } = await visit(query('files from lab:runs'));
  const body = '{"kind":"files","warnings":[]}\n{"name":"one"}\n{"error":{"reason":"timeout","message":"Too slow."}}\n';
  await page.route('**/api/query/stream', (route) => route.fulfill({ body }));
  const saved = [];
  page.on('download', (file) => saved.push(file));
  await button(page, 'Download CSV').click();
  await page.getByRole('alert').getByText('nothing was saved').waitFor();
  expect(saved).toEqual([]);
});

test('a file leads to its relatives', async () => {
  const { page } = await visit('file?did=lab:run-000.raw');
  await page.getByRole('link', { name: 'lab:merged.root' }).click();
  await soon(() => rowsOf(page, 'Metadata')).toContainEqual(['beam.energy', '120.0']);
  await page.getByRole('link', { name: 'All ancestors' }).click();
  await soon(async () => (await rowsOf(page, 'Result')).map(([name]) => name).sort()).toEqual([
    'lab:run-000.raw',
    'lab:run-001.raw',
  ]);
});

test("only a namespace's owner can save a query or a dataset, after signing in", async () => {
  const source = 'files from lab:runs where core.run >= 110';
  const { page, server } = await visit(query(source));
  const dialog = page.getByRole('dialog');
  const save = (kind, name) => saveAs(page, kind, 'lab', name);
  await button(page, 'Save query').click();
  await dialog.getByRole('link', { name: 'Sign in' }).click();
  await signIn(page, 'bob', 'a wrong one');
  await page.getByRole('alert').waitFor();
  await signIn(page, 'bob');
  await save('Save query', 'late');
  await dialog.getByRole('alert').waitFor();
  expect(await flawsOf(page)).toEqual([]);
  expect(await server.registry.queries.get('lab:late')).toBeUndefined();
  await page.keyboard.press('Escape');

  await button(page, 'Sign out').click();
  await page.getByRole('link', { name: 'Sign in' }).click();
  await signIn(page, 'ada');
  await save('Save query', 'late');
  await button(dialog, 'Close').click();
  expect(await server.registry.queries.get('lab:late')).toMatchObject({ source, creator: 'ada' });
  await save('Save as dataset', 'last-ten');
  await dialog.getByRole('link', { name: 'lab:last-ten' }).click();
  await soon(async () => (await rowsOf(page, 'Files')).length).toBe(10);
});
