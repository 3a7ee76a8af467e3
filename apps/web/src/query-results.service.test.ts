import { readFileSync } from 'node:fs';
import { scan } from '@cadastre/catalog/scan/scan';
import { cadastre, folderWith, parquet } from '@cadastre/testing';
import { soon } from '@cadastre/testing/browser';
import { listed } from '@cadastre/testing/mql-cases';
import {
  button,
  downloaded,
  holdBack,
  labPages,
  namesIn,
  query,
  retype,
  saveAs,
} from '@cadastre/testing/registry-pages';
import { expect, test } from 'vitest';

const visit = labPages();
const AS_OF = /as of \d{4}-\d\d-\d\d \d\d:\d\d UTC/;

test('one seed serves the pages, a reload, the download and the dataset of a random result', async () => {
  const { page, server } = await visit(query('filter randomize()(files) limit 70'), { user: 'ada' });
  await page.getByText('1–50 of 70').waitFor();
  const first = await namesIn(page);
  await button(page, 'Next').click();
  await page.getByText('51–70 of 70').waitFor();
  await page.reload();
  await page.getByText('51–70 of 70').waitFor();
  const seen = [...first, ...(await namesIn(page))];
  expect(new Set(seen).size).toBe(70);
  await button(page, 'First').click();
  await soon(() => namesIn(page)).toEqual(first);
  expect((await downloaded(page, 'JSON Lines')).map((line) => `lab:${JSON.parse(line).name}`)).toEqual(seen);

  const namesOf = async (mql) => (await listed(server.registry.query(mql))).map(({ name }) => `lab:${name}`);
  const [seed] = /\d+/.exec(/seed \d+/.exec(await page.getByText('Shuffled with').innerText())[0]);
  expect(await namesOf(`filter randomize(seed = ${seed})(files) limit 70`)).toEqual(seen);
  const dialog = await saveAs(page, 'Save as dataset', 'lab', 'picked');
  await button(dialog, 'Close').click();
  expect((await namesOf('files from lab:picked')).sort()).toEqual(seen.toSorted());

  await button(page, 'Run').click();
  await page.getByText(new RegExp(`seed (?!${seed}\\.)`)).waitFor();
  expect(await namesIn(page)).not.toEqual(first);
});

test('a download goes on through Next and through other pages', async () => {
  const { page } = await visit(query('files from lab:runs'));
  const release = await holdBack(page, '**/api/query/stream');
  await button(page, 'Download CSV').click();
  await button(page, 'Next').click();
  await page.getByText('51–100 of 120').waitFor();
  await page.getByRole('button', { name: 'Stop downloading' }).waitFor();
  await page.getByRole('link', { name: 'Namespaces' }).click();
  await page.getByText('What the detector recorded').waitFor();
  const [file] = await Promise.all([page.waitForEvent('download'), release()]);
  expect(
    readFileSync(await file.path(), 'utf8')
      .trimEnd()
      .split('\n'),
  ).toHaveLength(121);
});

test('a count says when it was taken, or why it failed', async () => {
  const { page } = await visit('query');
  const json = { error: { reason: 'timeout', message: 'It took too long.' } };
  await page.route('**/api/query/count', (route) => route.fulfill({ status: 408, json }), { times: 1 });
  await retype(page, 'files from lab:runs');
  await button(page, 'Run').click();
  await page.getByRole('alert').getByText('The result could not be counted. It took too long.').waitFor();
  expect(await namesIn(page)).toHaveLength(50);
  await button(page, 'Try again').click();
  expect(await page.getByRole('region', { name: '120 files' }).innerText()).toMatch(AS_OF);
});

test('a negative limit is marked as a mistake', async () => {
  const { page } = await visit(query('files limit -1'));
  await page.getByRole('status').getByText('A limit cannot be negative').waitFor();
});

test("a lake's partitions: wrong types get the command line's warning, and queried keys lead", async () => {
  const wide = parquet(`SELECT ${Array.from({ length: 30 }, (_, i) => `${i} AS c${i}`)}`);
  const root = await folderWith({
    'lake/t/year=2024/day=2024-01-31/a.parquet': wide,
    'lake/t/year=2023/day=__HIVE_DEFAULT_PARTITION__/a.parquet': wide,
  });
  const prepare = ({ workspace }) => scan(workspace, `${root}/lake`);
  const { page, server } = await visit('query', { server: { root }, prepare });
  for (const [condition, advice] of [
    ['partition.year = "2024"', /another type.*as a number, without quotes, such as 202[34]\./],
    ['partition.day = date("2024-01-31")', /date\(\).*as text, in quotes, such as "2024-01-31"\./],
    ['partition.day = null', /write: partition.day is null/],
  ]) {
    const mql = `files from mesh:t where ${condition}`;
    await page.goto(`${server.url}/#/${query(mql)}`);
    const warning = await page.getByText(advice).innerText();
    for (const mode of ['--count', '--keys'])
      expect((await cadastre(root, 'query', mql, mode)).stderr).toContain(warning);
  }
  const mql = 'files from mesh:t where partition.day is null and min.c9 = 9';
  await page.goto(`${server.url}/#/${query(mql)}&metadata=true`);
  await soon(() => namesIn(page)).toEqual([expect.stringContaining('year=2023')]);
  expect((await page.getByRole('columnheader').allInnerTexts()).slice(0, 10)).toEqual(
    'File partition.day min.c9 Size Creator Created file.asset file.rows partition.year max.c0'.split(' '),
  );
});
