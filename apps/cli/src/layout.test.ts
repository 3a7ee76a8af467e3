import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Catalog } from '@cadastre/catalog/catalog';
import { repartition } from '@cadastre/catalog/repartition/repartition';
import { cadastre, folderWith, parquet, REPOSITORY } from '@cadastre/testing';
import { killedAt } from '@cadastre/testing/killer';
import { TestLake } from '@cadastre/testing/lake';
import { Workspace } from '@cadastre/workspace/workspace';
import { expect, test } from 'vitest';

async function workspace() {
  const folder = await folderWith({
    'lake/t/0.parquet': parquet('SELECT range AS id, range % 3 AS k FROM range(900)'),
  });
  await cadastre(folder, 'scan', 'lake', '--owner', 'ops');
  return folder;
}

test('advice takes the mesh of the example from 6,280 to 2,000', async () => {
  const args = ['advise', 'scenarios/metering.yaml', '--mix', 'A', '--arrangement', 'mesh'];
  const { json } = await cadastre(REPOSITORY, ...args, '--json');
  expect(json).toMatchObject({ presentCost: 6280, cost: 2000, standard: { key: ['period'], cost: 2000 } });
  expect(json).toMatchObject({ priceOfStandard: 0, priceOfFreeChoice: 4280, constantBasis: 'assumed' });
  expect(json.stores.map(({ name, key, cost, verdict }) => `${name} ${key} ${cost} ${verdict}`)).toEqual([
    'dogu period 376 keep',
    'bati period 364 change',
    'kuzey period 424 change',
    'guney period 400 keep',
    'merkez period 436 change',
  ]);
  expect((await cadastre(REPOSITORY, ...args)).stdout).toContain('The key in use is already the best');
});

test('a product is not rewritten: its line is printed', async () => {
  const { stdout, code } = await cadastre(REPOSITORY, 'repartition', 'product_kuzey', '--key', 'period', '--apply');
  expect([code, stdout]).toEqual([0, expect.stringContaining("partitionKey: ['period'],")]);
  expect(new Catalog(new Workspace(REPOSITORY)).require('product_kuzey').partitionKey).toEqual([]);
});

test('what sql answered is the workload, unless it was told not to log', async () => {
  const folder = await workspace();
  expect((await cadastre(folder, 'advise', 't')).stderr).toContain('Nothing in the query log can be priced for t');
  for (const more of [[], [], ['--no-log'], ['--explain']])
    await cadastre(folder, 'sql', 'SELECT id FROM t WHERE k = 1', ...more);
  expect((await cadastre(folder, 'advise', 't', '--model', 'simple', '--json')).json).toMatchObject({
    workload: { priced: 2 },
    stores: [{ key: ['k'], saving: 1200 }],
  });
});

test('calibrate only reads the lake, and reports then call the constant measured', async () => {
  const folder = await workspace();
  writeFileSync(
    join(folder, 's.yaml'),
    'rows: { assets: [t] }\narrangements: { a: { key: [] } }\nquestions: { q: { select: [id] } }',
  );
  const reports = [
    ['measure', 's.yaml'],
    ['advise', 's.yaml'],
    ['find', 'k=1'],
    ['sql', 'FROM t', '--explain'],
  ];
  const bases = async () => {
    const outputs = await Promise.all(reports.map((args) => cadastre(folder, ...args)));
    return [...new Set(outputs.map(({ stdout }) => /c = [\d,]+ cells \(\w+/.exec(stdout)?.[0].replaceAll(',', '')))];
  };
  expect(await bases()).toEqual(['c = 50000 cells (assumed']);
  const { constant, low, high, rounds } = (await cadastre(folder, 'calibrate', '--save', '--json')).json;
  expect([low > 0, low <= constant, constant <= high, rounds.includes(constant)]).toEqual([true, true, true, true]);
  expect(await bases()).toEqual([`c = ${constant} cells (measured`]);
  expect((await cadastre(folder, 'drift')).code).toBe(0);
  expect(readdirSync(join(folder, 'lake'), { recursive: true })).toEqual(['t', join('t', '0.parquet')]);
  expect((await cadastre(folder, 'calibrate', 'nowhere')).code).toBe(2);
});

test('the page marks break-even points, fetches nothing, and keeps names as text', async () => {
  const folder = await folderWith({
    'rows.csv': 'unit,k,v\n<script>,1,1\n<script>,2,1\nb,1,1\nb,2,1\n',
    's.yaml': `rows: rows.csv\nfileConstant: 1\nquestions: { q: { select: [v], where: { k: 1 } } }
arrangements: { '"><img src=x>': { key: [] }, split: { splitBy: unit, key: [k] } }`,
  });
  expect((await cadastre(folder, 'measure', '--html', 's.yaml')).code).toBe(0);
  const page = readFileSync(join(folder, 'measure.html'), 'utf8');
  expect(page).toContain('and split break even at c = 2</title>');
  expect(page).toMatch(/Cost per unit.*&#60;script&#62;, key: k/s);
  expect(page).not.toMatch(/<script|<img|<link|https?:|url\(/);
  await cadastre(REPOSITORY, 'measure', '--html', join(folder, 'example.html'));
  expect(readFileSync(join(folder, 'example.html'), 'utf8')).toMatch(/break even at c = 400.*After storage changes/s);
});

test('measure --json prints its value also when the report goes to a file', async () => {
  const file = join(await folderWith({}), 'report.md');
  const { json } = await cadastre(REPOSITORY, 'measure', '--json', '--format', 'markdown', '--output', file);
  expect([json.rows, readFileSync(file, 'utf8')]).toEqual([2200, expect.stringContaining('| mesh |')]);
});

test('kill -9 at any step of a repartition loses no row, and leaves one readable asset', async () => {
  const original = await workspace();
  const keysSeen = new Set();
  for (let step = 1, code = null; code === null; step++) {
    const lake = new TestLake();
    const { root } = lake.workspace;
    cpSync(original, root, { recursive: true });
    ({ code } = await killedAt(step, root, 'repartition', 't', '--key', 'k', '--apply'));
    expect([null, 0]).toContain(code);
    const isWhole = async () => {
      expect(await lake.rows('SELECT count(*), sum(id * (k + 1)) FROM t')).toEqual([[900, 809_700]]);
      expect(lake.catalog.entries).toMatchObject([{ name: 't', owner: 'ops', rows: 900 }]);
    };
    await isWhole();
    await lake.refresh();
    await isWhole();
    if (code === null) keysSeen.add(String(lake.catalog.require('t').partitionKey));
    await repartition(lake.workspace, 't', ['k'], { apply: true });
    await lake.scan();
    await isWhole();
    expect(readdirSync(lake.root).filter((name) => name.startsWith('.'))).toEqual([]);
  }
  expect([...keysSeen]).toEqual(['', 'k']);
});
