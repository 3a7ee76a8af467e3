import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { repartition } from '@cadastre/catalog/repartition/repartition';
import { folderWith, parquet, tempFolder } from '@cadastre/testing';
import { described, entity, field } from '@cadastre/testing/entities';
import { scanned } from '@cadastre/testing/lake';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { advise } from './advise.ts';

const random = (seed, values) => `(hash(hash(i, ${seed})) % ${values})::BIGINT`;
const times = (count, query) => Array.from({ length: count }, (_, n) => query(n));
const payments = (rows) =>
  `SELECT i AS id, ${random(1, 1e6)} AS account, ${random(2, 1e6)} / 100 AS amount FROM range(${rows}) r(i)`;
const RANGES = [
  ...times(8, (n) => `SELECT sum(id) FROM t WHERE account BETWEEN ${n * 1e5} AND ${n * 1e5 + 5000}`),
  ...times(8, (n) => `SELECT sum(id) FROM t WHERE amount BETWEEN ${n * 1000} AND ${n * 1000 + 50}`),
];

async function adviser(lake, queries) {
  const workload = join(await folderWith({ 'q.sql': queries.join(';\n') }), 'q.sql');
  return async (options = {}) => {
    const advice = await advise('t', { workload, ...options }, lake.workspace.root);
    return { ...advice.stores[0], warnings: advice.warnings };
  };
}

const layoutOf = ({ key, orderBy, rowGroupRows, fileRows, bloomFilters }) => ({
  key,
  orderBy,
  rowGroupRows,
  fileRows,
  bloomFilters,
});
const apply = (lake, layout) => repartition(lake.workspace, 't', layout.key, { ...layoutOf(layout), apply: true });
const total = (parts) => Object.values(parts).reduce((sum, part) => sum + part);

test('ranges of two columns get an order by both, and the real files then cost what was predicted', async () => {
  const { lake } = await scanned({ 't/0.parquet': parquet(payments(2e6)) });
  const ask = await adviser(lake, RANGES);
  const advice = await ask();
  expect(advice).toMatchObject({ verdict: 'change', key: [], contributions: { compaction: 0, key: 0 } });
  expect(advice.orderBy.join()).toMatch(/account.*amount|amount.*account/);
  expect([advice.saving / advice.present.cost > 0.6, total(advice.contributions)]).toEqual([true, advice.saving]);
  expect(advice.heldBack.queries).toBe(4);
  expect(advice.heldBack.saving / advice.heldBack.presentCost).toBeCloseTo(advice.saving / advice.present.cost, 1);

  const conditions = RANGES.map((sql) => `count(*) FILTER (${sql.split('WHERE')[1]})`);
  const [[selected]] = await lake.rows(`SELECT ${conditions.join(' + ')} FROM t`);
  expect(advice.floor / selected).toBeCloseTo(1, 1);
  expect(advice.present).toMatchObject({ rowsRead: 16 * 2e6, timesFloor: (16 * 2e6) / advice.floor });

  expect((await apply(lake, advice)).to.files).toBe(advice.files);
  const after = await ask();
  expect(after).toMatchObject({ verdict: 'keep', saving: 0, present: { orderBy: advice.orderBy } });
  expect(Math.abs(after.cost / advice.cost - 1)).toBeLessThan(0.1);
});

test('on a whole sample, a simulated layout reads the rows that its real files do', async () => {
  const select = `SELECT nullif(${random(1, 40)}, 7) AS a, 'v' || ${random(2, 9000)} AS b, ${random(3, 500)} / 4 AS c,
    DATE '2024-01-01' + (i // 200)::INT AS day, i AS id FROM range(24576) r(i)`;
  const conditions = [
    ...['a < 3', 'a IS NULL', 'a IN (20, 21, 39) OR c BETWEEN 1 AND 2', "b LIKE 'v12%'", 'c > 120', 'NOT a > 1'],
    ...["day >= '2024-03-01' AND a >= 35", "b BETWEEN 'v5' AND 'v51' AND c < 9"],
  ];
  const layouts = fc.record({
    key: fc.constantFrom([], ['month(day)']),
    orderBy: fc.shuffledSubarray(['a', 'b', 'c', 'day'], { maxLength: 2 }),
    fileRows: fc.constantFrom(undefined, 4096),
  });
  const check = async (drawn) => {
    const layout = { ...drawn, rowGroupRows: 2048 };
    const { lake } = await scanned({ 't/0.parquet': parquet(select) });
    const ask = await adviser(
      lake,
      conditions.map((where) => `SELECT max(id) FROM t WHERE ${where}`),
    );
    const [simulated] = (await ask({ compare: [layout], top: 1 })).compared;
    await apply(lake, layout);
    const { present } = await ask({ top: 1 });
    expect([simulated.files, simulated.filesTouched]).toEqual([present.files, present.filesTouched]);
    // The writer ends a row group after a whole batch, which a partition's first one may not be.
    expect(Math.abs(simulated.rowsRead / present.rowsRead - 1)).toBeLessThanOrEqual(
      layout.key.length || layout.fileRows ? 0.2 : 0,
    );
  };
  await fc.assert(fc.asyncProperty(layouts, check), { seed: 3, numRuns: 8 });
});

test('on a time series in order, only the simple model credits a key with what the bounds give', async () => {
  const select = `SELECT TIMESTAMP '2024-01-01' + to_seconds(i * 30) AS ts, ${random(1, 1e6)} AS value FROM range(1000000) r(i)`;
  const { lake } = await scanned({ 't/0.parquet': parquet(select) });
  const ask = await adviser(lake, ["SELECT sum(value) FROM t WHERE ts >= '2024-02-01' AND ts < '2024-05-01'"]);
  const [refined, simple] = [await ask({ compare: [['month(ts)']] }), await ask({ model: 'simple' })];
  expect([simple.key, simple.saving / simple.present.cost > 0.5]).toEqual([['month(ts)'], true]);
  expect([refined.key, refined.compared[0].saving / refined.present.cost < 0.15]).toEqual([[], true]);
});

test('what merging small files saves is not credited to a key', async () => {
  const part = (n) => parquet(`SELECT i AS id, 'k' || i % 4 AS kind FROM range(${n * 50}, ${n * 50 + 50}) r(i)`);
  const { lake } = await scanned(Object.fromEntries(times(150, (n) => [`t/part-${n}.parquet`, part(n)])));
  const advice = await (await adviser(lake, ["SELECT sum(id) FROM t WHERE kind = 'k1'"]))({ compare: [['kind']] });
  expect(advice).toMatchObject({ verdict: 'compact', key: [], files: 1, compacted: { cost: advice.cost } });
  expect(advice.contributions).toEqual({ compaction: advice.saving, key: 0, order: 0, sizes: 0, bloomFilters: 0 });
  expect(advice.compared[0].saving / advice.present.cost).toBeGreaterThan(0.9);
});

test('text is parsed whole, so Parquet is advised for it', async () => {
  const { lake } = await scanned({ 't/0.csv': `a,b,c\n${times(20_000, (n) => `${n},x${n},y`).join('\n')}\n` });
  expect(await (await adviser(lake, ['SELECT sum(a) FROM t']))()).toMatchObject({ verdict: 'compact', key: [] });
});

test('a column costs what its stored size does', async () => {
  const select =
    'SELECT md5(i::VARCHAR) AS short, repeat(md5(i::VARCHAR), 9) AS long, i % 2 AS flag FROM range(200000) r(i)';
  const { lake } = await scanned({ 't/0.parquet': parquet(select) });
  const cellsOf = async (column) => (await (await adviser(lake, [`SELECT max(${column}) FROM t`]))()).present.cells;
  const [flag, short, long] = [await cellsOf('flag'), await cellsOf('short'), await cellsOf('long')];
  // A plain value has four bytes for its length.
  expect((long - flag) / (short - flag)).toBeCloseTo((9 * 32 + 4) / (32 + 4), 0);
});

test('look-ups of several columns get Bloom filters, since no order serves them all', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const select = `SELECT ${names.map((name) => `md5('${name}' || i) AS ${name}`)} FROM range(500000) r(i)`;
  const { lake } = await scanned({ 't/0.parquet': parquet(select) });
  const [row] = await lake.rows('FROM t LIMIT 1 OFFSET 1234');
  const ask = await adviser(
    lake,
    names.map((name, i) => `SELECT count(*) FROM t WHERE ${name} = '${row[i]}'`),
  );
  const advice = await ask();
  expect([advice.floor, advice.bloomFilters.length > 0, advice.contributions.bloomFilters > 0]).toEqual([
    4,
    true,
    true,
  ]);
  await apply(lake, advice);
  const after = await ask();
  expect([after.verdict, after.rowsRead < advice.present.rowsRead / 10]).toEqual(['keep', true]);
});

test('a query that is held back has no say in the layout, and its saving is told apart', async () => {
  const { lake } = await scanned({ 't/0.parquet': parquet(payments(1e6)) });
  const adviceWith = async (third) =>
    (await adviser(lake, RANGES.slice(0, 4).with(2, `SELECT sum(id) FROM t WHERE ${third}`)))();
  const [alike, unlike] = [await adviceWith('account BETWEEN 9 AND 5000'), await adviceWith('account > 9')];
  expect(layoutOf(unlike)).toEqual(layoutOf(alike));
  expect([alike.heldBack.saving > 0, unlike.heldBack.saving <= 0]).toEqual([true, true]);
});

test('a rare value is counted in all rows, so only one that no row has is pointed out', async () => {
  const { lake } = await scanned({ 't/0.parquet': parquet(payments(200_000)) });
  const advice = await (
    await adviser(lake, ['FROM t WHERE id = 77', 'FROM t WHERE id BETWEEN 5 AND 9', 'FROM t WHERE id = -1'])
  )();
  expect([advice.floor, advice.warnings]).toEqual([6, [expect.stringMatching(/1 query that no row can match.*-1/)]]);
});

test('a logged look-up of a personal value is priced as one, and no value is given out', async () => {
  const select = `SELECT 'secret-' || md5(i::VARCHAR) AS email, ${random(1, 1e6)} AS n FROM range(400000) r(i)`;
  const lake = await described(
    { 't/0.parquet': parquet(select) },
    entity('t', [field('email', 'VARCHAR', { is_pii: true }), field('n', 'BIGINT')]),
  );
  const advice = await (await adviser(lake, ["SELECT n FROM t WHERE email = '?'"]))({ prove: true, top: 1 });
  expect(advice).toMatchObject({ verdict: 'change', floor: 1, warnings: [] });
  expect([advice.key.includes('email'), JSON.stringify(advice).includes('secret')]).toEqual([false, false]);
});

test('a proof times the layouts of the advice, also on the queries that were held back', async () => {
  const { lake } = await scanned({
    't/0.parquet': parquet(payments(150_000)),
    't/1.parquet': parquet(payments(150_000)),
  });
  const [scratch, rival] = [tempFolder(), { key: [], orderBy: ['zorder(account, amount)'], rowGroupRows: 16_384 }];
  const advice = await (await adviser(lake, RANGES.slice(0, 4)))({ prove: true, top: 2, scratch, compare: [rival] });
  const { trials, notes } = advice.proof;
  const priced = [advice.present, advice.compacted, ...advice.candidates, ...advice.compared];
  const identity = (one, cost) => JSON.stringify([layoutOf(one), cost]);
  expect(new Set(trials.map((one) => identity(one, one.predicted)))).toEqual(
    new Set(priced.map((one) => identity(one, one.cost))),
  );
  expect(trials.filter(({ advised }) => advised).map(layoutOf)).toEqual([layoutOf(advice)]);
  expect(trials.every(({ heldBackMs, measuredMs }) => heldBackMs > 0 && heldBackMs < measuredMs)).toBe(true);
  expect([notes, readdirSync(scratch), readdirSync(lake.root)]).toEqual([[], [], ['t']]);
});
