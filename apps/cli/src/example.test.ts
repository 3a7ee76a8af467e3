import { once } from 'node:events';
import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, mustRun, REPOSITORY, start, tempFolder } from '@cadastre/testing';
import { expect, onTestFinished, test } from 'vitest';

const run = async (...args) => (await cadastre(REPOSITORY, ...args, '--json')).json;
const FULL = ['subscriber', 'period', 'region', 'type', 'm3'];

test('the example publishes 12 assets in 119 files', async () => {
  const assets = (await run('list')).filter(({ subject }) => subject === 'consumption');
  expect(
    assets.map(({ name, owner, partitionKey, files, rows }) =>
      [name, owner, partitionKey.join(), files, rows].join('|'),
    ),
  ).toEqual([
    'central_warehouse|central team|period|6|1200',
    'mart_bati|bati reporting|period|11|341',
    'mart_dogu|dogu reporting|period|11|374',
    'mart_guney|guney reporting|period|11|440',
    'mart_kuzey|kuzey reporting|period|11|506',
    'mart_merkez|merkez reporting|period|11|539',
    'mart_tariff|tariff team|period|11|1122',
    'product_bati|west unit|period,type|22|341',
    'product_dogu|east unit|period|11|374',
    'product_guney|south unit|period|11|440',
    'product_kuzey|north unit||1|506',
    'product_merkez|central unit|type|2|539',
  ]);
  for (const { name, columns } of assets) {
    expect(columns.map((column) => column.name)).toEqual(
      /^mart_(?!tariff)/.test(name) ? FULL.filter((one) => one !== 'type') : FULL,
    );
  }
  expect(await run('sql', 'SELECT count(*) AS n, sum(m3) AS m3 FROM mesh')).toEqual([{ n: 2200, m3: 58454 }]);
});

test('measure gives the figures of the cost model', async () => {
  const { rows, fileConstant, arrangements, sweep, breakEven, rankings } = await run('measure');
  const line = ({ decidingParties, layoutsTouched, addresses, files, costs, mixes: { A, B } }) =>
    [
      decidingParties,
      layoutsTouched,
      addresses,
      files,
      costs.local,
      costs.countrywide,
      costs.subscriber,
      `${A.cells}+${A.files}c`,
      `${B.cells}+${B.files}c`,
    ].join(' ');
  expect([rows, fileConstant]).toEqual([2200, 120]);
  expect(line(arrangements.central)).toBe('1 1 1 11 2600 520 5720 2400+6c 6800+17c');
  expect(line(arrangements.fabric)).toBe('1 5 1 55 1000 1000 11000 800+10c 5200+65c');
  expect(line(arrangements.mesh)).toBe('5 5 5 47 3140 3140 10040 4600+14c 9000+61c');
  expect(
    arrangements.mesh.stores.map(({ label, questions: { local } }) => `${label} ${local.files} ${local.cost}`),
  ).toEqual(['east 1 188', 'west 2 302', 'north 1 1132', 'south 1 200', 'central 2 1318']);
  expect(sweep).toHaveLength(24);
  expect(sweep).toContainEqual({ constant: 60, mix: 'A', arrangement: 'central', cost: 2760 });
  expect(breakEven.map(({ mix, between, exact }) => `${mix} ${between} ${exact}`)).toEqual([
    'A central,fabric 400',
    'B central,fabric 100/3',
    'B fabric,mesh 950',
  ]);
  expect(rankings).toMatchObject([
    { between: ['central', 'fabric'], holds: null, flipsWithConstant: ['A'], flipsWithMix: [60, 120, 240] },
    { between: ['central', 'mesh'], holds: 'central' },
    { between: ['fabric', 'mesh'], holds: 'fabric' },
  ]);
});

test('measure gives the figures of the search study, and leaves the real files alone', async () => {
  const { search, workspace } = await run('measure');
  const lines = ({ tasks }) =>
    tasks.map((task) => `${task.withoutCatalog} ${task.withCatalog} ${task.fellBack} ${task.finds}`);
  expect(search.fresh).toMatchObject({ withoutCatalog: 295, withCatalog: 29 });
  expect(lines(search.fresh)).toEqual([
    '72 7 false mart_tariff',
    '39 4 false mart_guney',
    '6 1 false central_warehouse',
    '61 6 false mart_merkez',
    '117 11 false product_kuzey',
  ]);
  expect(search.changed).toMatchObject({ withoutCatalog: 406, withCatalog: 251 });
  expect(lines(search.changed)).toEqual([
    '122 129 true product_kuzey',
    '100 104 true product_guney',
    '6 1 false central_warehouse',
    '56 6 false mart_merkez',
    '122 11 false product_kuzey',
  ]);
  expect(search.changed.stale).toEqual([
    { asset: 'mart_guney', degree: 'coverage' },
    { asset: 'mart_tariff', degree: 'absent' },
    { asset: 'product_kuzey', degree: 'estimate' },
  ]);
  expect(search.changed.differences).toContainEqual({
    asset: 'product_kuzey',
    degree: 'estimate',
    what: 'files',
    entry: '1',
    storage: '22',
  });
  expect(workspace.stale).toEqual({ absent: 0, diverged: 0, schema: 0, coverage: 0, estimate: 0 });
});

test('the five unit products answer countrywide together', async () => {
  const { asset, together } = await run('find', 'period=2026-02');
  expect(asset).toBeNull();
  expect(together[0]).toMatchObject({
    assets: ['product_bati', 'product_dogu', 'product_guney', 'product_kuzey', 'product_merkez'],
    overlap: false,
  });
});

async function builtCopy() {
  const copy = tempFolder();
  for (const path of ['cadastre.yaml', 'scenarios', 'packages'])
    cpSync(join(REPOSITORY, path), join(copy, path), { recursive: true });
  for (const path of ['node_modules', 'bin']) symlinkSync(join(REPOSITORY, path), join(copy, path), 'junction');
  await cadastre(copy, 'build');
  return copy;
}

/** Runs a step of `npm start`, counted from the last. */
function startStep(folder, place) {
  const { scripts } = JSON.parse(readFileSync(join(REPOSITORY, 'package.json'), 'utf8'));
  const PATH = `${join(folder, 'node_modules/.bin')}:${process.env.PATH}`;
  return mustRun(folder, 'sh', ['-c', scripts.start.split(' && ').at(place)], { PATH });
}

test('npm start ends with one screen of figures, and with commands that work as printed', async () => {
  const copy = await builtCopy();
  const summary = await startStep(copy, -1);
  const lines = summary.split('\n');
  expect(lines.length).toBeLessThanOrEqual(24);
  expect(lines.filter(({ length }) => length > 80)).toEqual([]);
  expect(summary).toContain('Published 12 data products from 6 packages.\nThe catalog has 12 assets in 119 files.');
  expect(summary).toMatch(
    /2,200 rows .* 120 per file.*\n.* local +countrywide +subscriber\n +central +11 +2,600 +520 +5,720\n/,
  );
  expect(summary).toContain('5 searches for an asset take 29 look-ups with the catalog, and 295 without.');

  const [serve, ...others] = lines.slice(lines.indexOf('Try next:') + 1, -1);
  const printed = [];
  for (const line of others) printed.push(await mustRun(copy, 'sh', ['-c', line]));
  expect(printed).toEqual(['west unit', 'answers', '58454', 'Usage:'].map((text) => expect.stringContaining(text)));
  const { child, done } = start(copy, 'sh', ['-c', `exec ${serve}`]);
  onTestFinished(() => child.kill() && done);
  const [url] = /http:\S+\d/.exec(await Promise.race([once(child.stdout, 'data'), done.then(({ stderr }) => stderr)]));
  expect(await (await fetch(url)).text()).toContain('<title>');
});

test("editing one unit's key changes the report, and stale entries are counted", async () => {
  const copy = await builtCopy();
  const product = join(copy, 'packages/units/unit-north/src/product.ts');
  writeFileSync(product, readFileSync(product, 'utf8').replace('partitionKey: []', "partitionKey: ['period']"));
  await mustRun(copy, process.execPath, [join(REPOSITORY, 'bin/cadastre.js'), 'publish', 'packages/units/unit-north']);
  rmSync(join(copy, 'packages/units/warehouse/published/mart_tariff'), { recursive: true });
  const { code, json } = await cadastre(copy, 'measure', '--json');
  expect(code).toBe(0);
  expect(json.arrangements.mesh.costs.local).toBe(3140 - 1132 + 212);
  expect(json.workspace.stale).toEqual({ absent: 1, diverged: 0, schema: 0, coverage: 0, estimate: 1 });
  expect(await startStep(copy, -1)).toMatch(/mesh +57 +2,220 +2,220 /);
});

test.each([
  ['table', /mesh +5 +5 +5 +47 +3,140 +3,140 +10,040/],
  ['markdown', /\| mesh \| 4,600 \+ 14c \| 6,280 \|/],
  ['csv', /^mix,mesh,,A,120,cost,6280$/m],
])('the report comes as %s', async (format, line) => {
  expect((await cadastre(REPOSITORY, 'measure', '--format', format)).stdout).toMatch(line);
});
