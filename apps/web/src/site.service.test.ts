import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, folderWith, parquet, writeFiles } from '@cadastre/testing';
import { rowsOf, sharedBrowser, soon, tour } from '@cadastre/testing/browser';
import { SHOP_PAGES, shopCopies } from '@cadastre/testing/shop';
import files from '@fastify/static';
import { fastify } from 'fastify';
import { expect, onTestFinished, test } from 'vitest';

const [open, shop] = [sharedBrowser(), shopCopies()];

/** Writes the site, and serves it as plain files below a path. */
async function published(root) {
  expect((await cadastre(root, 'site', 'public')).code).toBe(0);
  const host = fastify({ forceCloseConnections: true }).register(files, {
    root: join(root, 'public'),
    prefix: '/team/catalog/',
  });
  const base = `${await host.listen({ host: '127.0.0.1', port: 0 })}/team/catalog/`;
  onTestFinished(() => host.close());
  return { base, page: await open(base) };
}

test("the static site has the catalog's pages under any path, and none of the registry's", async () => {
  const { base, page } = await published(shop());
  const places = {
    ...SHOP_PAGES,
    'table?name=shop_database': 'A table outside the catalog',
    query: 'There is nothing at this address.',
  };
  expect(await tour(page, base, 'site', places)).toEqual([]);
  const links = await page.getByRole('banner').getByRole('link').allTextContents();
  expect(links.join()).toBe(
    'Cadastre,Overview,Glossary,Lineage,Relationships,Needs attention,Freshness,Checks,Find,Measure',
  );
  await page.getByRole('link', { name: 'Overview', exact: true }).click();
  await page.getByRole('searchbox').fill('euros');
  await soon(async () => (await rowsOf(page, 'Assets')).map(([first]) => first)).toEqual([
    expect.stringMatching(/^orders .* column total$/),
  ]);
});

test('it pages many assets, and prunes by hash bucket as the command does', async () => {
  const tables = Array.from({ length: 60 }, (_, i) => [`lake/t${100 + i}/part.parquet`, parquet('SELECT 1 AS n')]);
  const root = await folderWith({
    ...Object.fromEntries(tables),
    'rows/users/part.parquet': parquet("SELECT 'user' || range AS login, range AS n FROM range(400)"),
  });
  await cadastre(root, 'scan', 'lake');
  await cadastre(root, 'scan', 'rows');
  expect((await cadastre(root, 'repartition', 'users', '--key', 'bucket8(login)', '--apply')).code).toBe(0);
  const { answers } = (await cadastre(root, 'find', 'login=user77', '--all', '--json')).json;
  expect(answers[0].cells).toBeLessThan(200);

  const { base, page } = await published(root);
  await page.goto(base);
  await page.getByRole('button', { name: 'Next' }).click();
  await page.getByRole('link', { name: 't159' }).click();
  await page.getByText('lake/t159').waitFor();
  await page.goto(`${base}#/find?where=login%3Duser77`);
  await soon(async () => (await rowsOf(page, 'Answers')).map((row) => Number(row.at(-1).replace(',', '')))).toEqual(
    answers.map(({ cost }) => cost),
  );
});

test('a tab that stays open while the site is written again asks for a reload, and shows no other table', async () => {
  const names = Array.from({ length: 21 }, (_, i) => `t${100 + i}`);
  const root = await folderWith(Object.fromEntries(names.map((name) => [`lake/${name}/a.csv`, `${name}\n1\n`])));
  await cadastre(root, 'scan', 'lake');
  const { base, page } = await published(root);
  const openAfter = async (change, name) => {
    await page.goto(base);
    const link = page.getByRole('link', { name });
    await link.waitFor();
    await change();
    await cadastre(root, 'refresh');
    await cadastre(root, 'site', 'public');
    await link.click();
    await page.getByRole('alert').getByText('This site has been written again').waitFor();
    await page.getByRole('button', { name: 'Reload' }).click();
    await soon(async () => (await rowsOf(page, 'Columns')).map(([column]) => column)).toEqual([
      `${name} values withheld`,
    ]);
  };
  await openAfter(() => writeFiles(root, { 'lake/a/a.csv': 'a\n1\n' }), 't105');
  // The file that held the last table is then gone.
  await openAfter(() => ['a', 't100'].map((name) => rmSync(join(root, 'lake', name), { recursive: true })), 't120');
});
