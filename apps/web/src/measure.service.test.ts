import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, folderWith } from '@cadastre/testing';
import { LOOKS, rowsOf, sharedBrowser, soon, tour } from '@cadastre/testing/browser';
import { startServer } from '@cadastre/testing/server';
import { Team } from '@cadastre/testing/teams';
import files from '@fastify/static';
import { fastify } from 'fastify';
import { expect, onTestFinished, test } from 'vitest';

const open = sharedBrowser();

const readings = (from, to) =>
  Array.from({ length: to - from }, (_, i) => `m${from + i},${['north', 'south'][i % 2]},${(i % 3) + 1},${i}\n`).join(
    '',
  );

function scenario({ rows = 'readings.csv', month = 2, more = '' } = {}) {
  return `rows: ${rows}
fileConstant: 10
questions:
  one_month_of_readings: { select: [litres], where: { month: ${month} } }
arrangements:
  one_file_for_everything: { key: [] }
  partitioned_by_month: { key: [month] }
  each_region_decides: { splitBy: region, keys: { north: [month], south: [] } }
  ${more}\n`;
}

const workspace = (options, rows = 60) =>
  folderWith({
    'cadastre.yaml': 'scenario: scenario.yaml\n',
    'scenario.yaml': scenario(options),
    'readings.csv': `meter,region,month,litres\n${readings(0, rows)}`,
  });

const served = async (root) => `${(await startServer({ root })).url}/`;

async function published(root) {
  expect((await cadastre(root, 'site', 'public')).code).toBe(0);
  const host = fastify({ forceCloseConnections: true }).register(files, { root: join(root, 'public') });
  onTestFinished(() => host.close());
  return `${await host.listen({ host: '127.0.0.1', port: 0 })}/`;
}

async function visit(base, look = LOOKS.light) {
  const page = await open(base, look);
  await page.goto(`${base}#/measure`);
  return page;
}

const measured = async (root) => (await cadastre(root, 'measure', '--json')).json;
const costsIn = ({ arrangements }) => Object.values(arrangements).map(({ mixes }) => mixes.all.cost);
const costsOn = async (page) =>
  (await page.locator('output').allTextContents()).map((text) => Number(text.replaceAll(',', '')));

/** Loads the page, changes storage, and loads it again. */
async function expectNewCosts(root, change) {
  const base = await served(root);
  const timeOf = async () => (await (await fetch(`${base}api/measure/layouts`)).json()).measuredAt;
  const [page, before] = [await visit(base), costsIn(await measured(root))];
  await soon(() => costsOn(page)).toEqual(before);
  const first = await timeOf();
  expect(await timeOf(), 'nothing has changed, so nothing is read again').toBe(first);

  await change();
  const after = costsIn(await measured(root));
  expect(after).not.toEqual(before);
  await page.reload();
  await soon(() => costsOn(page)).toEqual(after);
  const second = await timeOf();
  expect(second > first).toBe(true);
  await page.getByText(`Measured at ${second.slice(0, 16).replace('T', ' ')} UTC`).waitFor();
}

test("a reload gives new costs once the scenario's CSV has grown", async () => {
  const root = await workspace();
  await expectNewCosts(root, () => appendFileSync(join(root, 'readings.csv'), readings(60, 90)));
});

test('and once a product is published again, before the catalog is built', async () => {
  const team = new Team('water', { scenario: 'scenario.yaml' });
  const publish = (version, length) =>
    team.publish(
      version,
      'region: z.string(), month: z.int(), litres: z.int()',
      `rows: () => Array.from({ length: ${length} }, (_, i) => ({ region: i % 2 ? 'south' : 'north', month: i % 3, litres: i }))`,
    );
  await publish('1.0.0', 30);
  appendFileSync(join(team.root, 'scenario.yaml'), scenario({ rows: '{ assets: [water] }' }));
  expect((await cadastre(team.root, 'build')).code).toBe(0);
  await expectNewCosts(team.root, () => publish('1.0.1', 90));
});

const HOSTS = [
  ['server', served],
  ['static site', published],
];

test.each(HOSTS)("a question that matches no file has the command's warning, and no winner: %s", async (_, host) => {
  const root = await workspace({ month: 13 });
  const { warnings } = await measured(root);
  expect(warnings).toEqual([expect.stringContaining('touches no file of partitioned_by_month')]);
  const page = await visit(await host(root));
  await soon(() => page.locator('.notice').allTextContents()).toEqual(warnings);
  expect(await page.getByText('cheapest').count()).toBe(0);
});

test.each(HOSTS)(
  'an arrangement with too many stores for advice keeps its cost, and says why: %s',
  async (name, host) => {
    const root = await workspace({ more: 'by_meter: { splitBy: meter, key: [] }' }, 1001);
    const base = await host(root);
    const page = await visit(base);
    const costs = costsIn(await measured(root));
    await soon(() => costsOn(page)).toEqual(costs);
    expect(await page.locator('.notice').allTextContents()).toEqual([
      expect.stringContaining(
        'No other keys were tried for by_meter. by_meter has 1,001 stores, and the limit is 1,000.',
      ),
    ]);
    expect(new Set((await rowsOf(page, 'Keys')).map(([arrangement]) => arrangement)).size).toBe(3);
    expect(await page.getByRole('region', { name: 'by_meter' }).innerText()).toMatch(/by a full scan\s+1,001/);
    expect(await tour(page, base, `stores-${name}`, { measure: 'cheapest' })).toEqual([]);
  },
);

test('the slider has one logarithmic range, whatever constant is typed', async () => {
  const page = await visit(await served(await workspace()));
  const [slider, typed] = [page.getByRole('slider'), page.getByRole('spinbutton', { name: 'Constant' })];
  const state = () => slider.evaluate(({ min, max, value }) => [min, max, value]);
  await typed.fill('50000');
  await soon(state).toEqual(['1', '8', '4.7']);
  await slider.fill('3');
  await soon(() => typed.inputValue()).toBe('1000');
  await slider.press('End');
  await soon(() => typed.inputValue()).toBe('100000000');
  await slider.press('Home');
  for (const constant of ['11', '13', '14', '16']) {
    await slider.press('ArrowRight');
    await soon(() => typed.inputValue()).toBe(constant);
  }
  expect(await state()).toEqual(['1', '8', '1.2']);
});

test('no table is cut off on a phone', async () => {
  const base = await served(await workspace());
  const page = await visit(base, LOOKS.narrow);
  expect(await tour(page, base, 'phone', { measure: 'one_month_of_readings' })).toEqual([]);
  const hidden = await page
    .locator('.scroller')
    .evaluateAll((all) => all.map((one) => one.scrollWidth - one.clientWidth));
  expect(hidden).toEqual([0, 0]);
});

test('a static site whose scenario could not be evaluated does not say that it has none', async () => {
  const page = await visit(await published(await workspace({ rows: 'missing.csv' })));
  await page.getByRole('alert').getByText('The scenario could not be evaluated when this site was written.').waitFor();
});
