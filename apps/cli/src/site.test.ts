import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, writeFiles } from '@cadastre/testing';
import { SECRET, shopCopies } from '@cadastre/testing/shop';
import { expect, test } from 'vitest';

const shop = shopCopies();

function contents(folder) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'latin1')]));
}

const holding = (folder, text) =>
  Object.entries(contents(folder)).flatMap(([path, all]) => (all.includes(text) ? path : []));

test('a site holds no personal value, though the catalog and the contracts do', async () => {
  const root = shop();
  expect((await cadastre(root, 'site', 'out/public', '--json')).json).toEqual({
    folder: join(root, 'out/public'),
    assets: 7,
    stale: 2,
    warnings: [],
  });
  expect(holding(join(root, '.cadastre'), SECRET).length).toBeGreaterThan(2);
  for (const text of [SECRET, root, 'MQL query']) expect(holding(join(root, 'out'), text)).toEqual([]);
  expect(holding(join(root, 'out'), 'Where receipts go')).not.toEqual([]);
});

test('it replaces an earlier site and nothing else, and keeps that site if it fails', async () => {
  const root = shop();
  await writeFiles(root, { 'public/CNAME': 'catalog.example', 'blog/index.html': 'mine' });
  expect((await cadastre(root, 'site', 'public', '--no-drift', '--json')).json.stale).toBe(0);
  await writeFiles(root, { 'public/static/old.js': '', 'scenario.yaml': 'rows: 1' });
  expect(await cadastre(root, 'site', 'public')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('The Measure page is empty'),
  });
  expect(readdirSync(join(root, 'public'))).toEqual(['CNAME', 'index.html', 'static']);
  expect(existsSync(join(root, 'public/static/old.js'))).toBe(false);

  const before = contents(join(root, 'public'));
  await writeFiles(root, { 'entities/visits.yaml': 'fields: [' });
  const refusals = {
    public: 'entities/visits.yaml',
    'new/site': 'entities/visits.yaml',
    blog: 'blog/index.html is not from an earlier site',
    'scenario.yaml': 'cannot be written',
    's3://bucket/site': 'is not a folder',
  };
  for (const [folder, message] of Object.entries(refusals)) {
    expect(await cadastre(root, 'site', folder)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
  expect(contents(join(root, 'public'))).toEqual(before);
  expect([existsSync(join(root, 'new')), contents(join(root, 'blog'))]).toEqual([false, { 'index.html': 'mine' }]);
});
