import { readFileSync, writeFileSync } from 'node:fs';
import { cadastre, parquet, writeFiles } from '@cadastre/testing';
import { scanned } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';
import { documentFile } from '../state/surveys.ts';

const FILES = { 'places.csv': 'code,day\nNA,01/02/2024\n', 'visits.csv': 'zone,seen\nNA,01/02/2024\n' };
const BOTH = 'SELECT code, day, zone, seen FROM places, visits';

test("a table's options add to its lake's, and hold for drift, refresh and publish", async () => {
  const { lake } = await scanned(FILES, { dateOrder: 'dmy' });
  await lake.scan({ nulls: ['NA'] }, 'visits.csv');
  const rows = [['NA', '2024-02-01', null, '2024-02-01']];
  expect(await lake.rows(BOTH)).toEqual(rows);
  expect((await lake.drift()).stale).toEqual([]);
  expect(await lake.refresh()).toMatchObject({ updated: [], filesOpened: 0 });

  const { root } = lake.workspace;
  await writeFiles(root, {
    'copy/product.ts': `import { defineProduct, z } from 'cadastre';
      export default defineProduct({ name: 'copy', owner: 'o', rows: { file: '../lake/visits.csv' },
        schema: z.object({ zone: z.string().nullable(), seen: z.iso.date() }) });`,
  });
  expect(await cadastre(root, 'publish', 'copy')).toMatchObject({ code: 0 });
  await lake.refresh();
  expect(await lake.rows('FROM copy')).toEqual([[null, '2024-02-01']]);
});

test('an option that is changed in cadastre.yaml has unchanged files read again', async () => {
  const { lake } = await scanned(FILES, { dateOrder: 'dmy' });
  await lake.scan({}, 'visits.csv');
  const { configFile } = lake.workspace;
  writeFileSync(configFile, readFileSync(configFile, 'utf8').replace('dmy', 'mdy'));
  expect((await cadastre(lake.workspace.root, 'build')).code).toBe(0);
  expect(await lake.rows(BOTH)).toEqual([['NA', '2024-01-02', 'NA', '2024-01-02']]);
});

test.each([
  [['--date-order', 'dym'], '--date-order: "dym" is not allowed'],
  [['--type', 'code=WORDS'], '--type: Unknown type "WORDS"'],
  [['--type', 'cod=VARCHAR'], '--type: Unknown column "cod". Did you mean "code"?'],
  [['--encoding', 'klingon'], '--encoding: Give an encoding'],
])('scan %j is refused, and not remembered', async (flags, message) => {
  const { lake } = await scanned(FILES);
  const before = readFileSync(lake.workspace.configFile, 'utf8');
  expect(await cadastre(lake.workspace.root, 'scan', 'lake', ...flags)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
  expect(readFileSync(lake.workspace.configFile, 'utf8')).toBe(before);
});

test('no row is read by a survey that earlier readers made', async () => {
  const { lake, report } = await scanned({
    't/part-0.parquet': parquet('SELECT [1] AS v'),
    't/part-1.parquet': parquet('SELECT [2::BIGINT] AS v'),
  });
  // As the first release stored this table.
  for (const file of [
    documentFile(lake.workspace, report.assets[0].survey),
    lake.workspace.statePath('catalog.json'),
  ]) {
    const text = readFileSync(file, 'utf8').replace(/"readWith": ?"\w+",|,\s*"readWith": ?"\w+"/, '');
    writeFileSync(file, text.replace(/"BIGINT\[\]"/, '"JSON"'));
  }
  expect(lake.catalog.require('t').columns).toEqual([{ name: 'v', type: 'JSON' }]);
  const { stdout } = await cadastre(
    lake.workspace.root,
    'sql',
    'SELECT sum(v[1]) AS n FROM t',
    '--trust-catalog',
    '--json',
  );
  expect(JSON.parse(stdout)).toEqual([{ n: 3 }]);
  expect((await lake.drift()).stale).toMatchObject([{ asset: 't', degree: 'schema' }]);
  expect(await lake.refresh()).toMatchObject({ filesOpened: 2 });
  expect(lake.catalog.require('t').columns).toEqual([{ name: 'v', type: 'BIGINT[]' }]);
});

test('check fails a table with unread files that has no contract', async () => {
  const { lake } = await scanned({ 't/part-0.csv': 'n\n1\n', 't/part-1.orc': 'ORC' });
  for (const args of [['t'], ['--all']]) {
    expect(await cadastre(lake.workspace.root, 'check', ...args)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('part-1.orc'),
    });
  }
});
