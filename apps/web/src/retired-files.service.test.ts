import { cadastre } from '@cadastre/testing';
import { soon } from '@cadastre/testing/browser';
import { labPages, namesIn } from '@cadastre/testing/registry-pages';
import { expect, test } from 'vitest';

const visit = labPages();
const retire = ({ registry }) => registry.files.updateMany({ query: 'files where core.run < 2' }, { retired: true });

test('retired parents are marked, and are among the ancestors', async () => {
  const { page } = await visit('file?fid=merged', { prepare: retire });
  const marked = ['lab:run-000.raw retired', 'lab:run-001.raw retired'];
  await soon(async () => (await page.getByRole('listitem').allInnerTexts()).sort()).toEqual([
    ...marked,
    'lab:summary.csv',
  ]);
  await page.getByRole('link', { name: 'All ancestors' }).click();
  await soon(async () => (await namesIn(page)).sort()).toEqual(marked);
});

test('a count of files agrees with its link and the command line, and says how many are retired and when', async () => {
  const { page, server } = await visit('datasets', { prepare: retire });
  await page.getByText(/Counts include retired files, and are as of .* UTC/).waitFor();
  for (const [kind, key, name, field, total] of [
    ['dataset', 'did', 'lab:runs', 'file_count', 120],
    ['namespace', 'name', 'lab', 'files', 122],
  ]) {
    expect((await cadastre(server.workspace.root, kind, 'show', name, '--json')).json[field]).toBe(total);
    await page.goto(`${server.url}/#/${kind}?${key}=${name}`);
    const fact = page.getByRole('definition').filter({ hasText: `${total}, 2 of them retired` });
    expect(await fact.innerText()).toMatch(/as of .* UTC$/);
    await fact.getByRole('link').click();
    await page.getByRole('heading', { name: `${total} files` }).waitFor();
    expect(await namesIn(page)).toContain('lab:run-000.raw retired');
  }
});

test('a long list of parents leads to the rest', async () => {
  const parents = Array.from({ length: 60 }, (_, run) => `lab:run-${String(run).padStart(3, '0')}.raw`);
  const prepare = (server) => server.registry.files.update('merged', { parents }).then(() => retire(server));
  const { page } = await visit('file?fid=merged', { prepare });
  await page.getByRole('link', { name: 'All 60 parents' }).click();
  await page.getByText('1–50 of 60').waitFor();
});
