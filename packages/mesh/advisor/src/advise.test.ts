import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { repartition } from '@cadastre/catalog/repartition/repartition';
import { explain } from '@cadastre/sql/explain';
import { SqlSession } from '@cadastre/sql/session';
import { folderWith, parquet, tempFolder, writeFiles } from '@cadastre/testing';
import { scanned } from '@cadastre/testing/lake';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { advise } from './advise.ts';
import { measure } from './measure.ts';

const COLUMNS = ['a', 'b', 'c', 'd'];
const KEYS = Array.from({ length: 15 }, (_, bits) => COLUMNS.filter((_, i) => (bits >> i) & 1));
const value = fc.integer({ min: 0, max: 9 });
const filter = fc.oneof(
  value,
  fc.uniqueArray(fc.option(value), { minLength: 1, maxLength: 3 }),
  value.map((min) => ({ min, max: min + 3 })),
);
const question = fc.record({
  select: fc.subarray([...COLUMNS, 'payload'], { minLength: 1 }),
  where: fc.dictionary(fc.constantFrom(...COLUMNS, 'store'), filter),
  forEach: fc.option(fc.constantFrom(...COLUMNS, 'store'), { nil: undefined, freq: 2 }),
});
const cases = fc.record({
  rows: fc.array(fc.tuple(fc.nat(1), fc.nat(2), fc.option(fc.nat(3)), value, value), {
    minLength: 1,
    maxLength: 120,
    size: 'max',
  }),
  asked: fc.array(fc.tuple(question, fc.integer({ min: 1, max: 9 })), { minLength: 1, maxLength: 12 }),
  fileConstant: fc.constantFrom(0, 1, 5, 40),
  format: fc.constantFrom('columnar', 'row'),
});

test('the advice is never worse than brute force over plain keys, and measure agrees with its figures', async () => {
  await fc.assert(
    fc.asyncProperty(cases, async ({ rows, asked, ...pricing }) => {
      const values = rows.map((row) => `(${row.map((one) => `${one}::INT`)})`);
      const scenario = (arrangements, more = {}) =>
        JSON.stringify({
          rows: 'rows.parquet',
          ...pricing,
          ...more,
          arrangements,
          questions: Object.fromEntries(asked.map(([one], i) => [`q${i}`, one])),
          mixes: { M: Object.fromEntries(asked.map(([, times], i) => [`q${i}`, times])) },
        });
      const plain = Object.fromEntries(KEYS.map((key) => [`by ${key}`, { splitBy: 'store', key }]));
      const folder = await folderWith({
        'rows.parquet': parquet(`SELECT *, 0 AS payload FROM (VALUES ${values}) t(store, a, b, c, d)`),
        's.json': scenario(plain),
      });
      const advice = await advise(join(folder, 's.json'), { top: 1 }, folder);
      const keys = Object.fromEntries(advice.stores.map(({ name, key }) => [name, key]));
      const all = {
        ...plain,
        advised: { splitBy: 'store', keys },
        standard: { splitBy: 'store', key: advice.standard.key },
      };
      await writeFiles(folder, { 's.json': scenario(all) });
      const { advised, standard, ...forced } = (await measure(join(folder, 's.json'), undefined)).arrangements;

      expect([advice.cost, advice.standard.cost]).toEqual([advised.mixes.M.cost, standard.mixes.M.cost]);
      for (const { mixes, stores } of Object.values(forced)) {
        expect(advice.standard.cost).toBeLessThanOrEqual(mixes.M.cost);
        for (const [s, { cost, holds, cells, filesTouched }] of advice.stores.entries()) {
          const at = (constant) =>
            asked.reduce((total, [, times], i) => {
              const work = stores[s].questions[`q${i}`];
              return total + times * (work.cells + constant * work.files);
            }, 0);
          expect(cost).toBeLessThanOrEqual(at(pricing.fileConstant));
          for (const end of [holds.from, holds.to ?? 1e6])
            expect(cells + end * filesTouched).toBeLessThanOrEqual(at(end) + 1e-6);
        }
      }
    }),
    { seed: 6, numRuns: 40 },
  );
});

const EVENTS = parquet(`SELECT TIMESTAMP '2024-01-01' + to_minutes(i * 20) AS ts, (hash(i) % 5000)::BIGINT AS account,
  'k' || hash(i, 1) % 3 AS kind, i / 7 AS amount FROM range(20000) r(i)`);

async function advised(sql, options = {}, files = { 'events/0.parquet': EVENTS }) {
  const { lake } = await scanned(files);
  const workload = join(await folderWith({ 'q.sql': sql }), 'q.sql');
  const again = (more = {}) =>
    advise('events', { workload, model: 'simple', constant: 500, ...options, ...more }, lake.workspace.root);
  return { lake, again, advice: await again() };
}

const MONTH = "SELECT sum(amount) FROM events WHERE ts >= '2024-03-01' AND ts < '2024-04-01'";
const ACCOUNT = 'SELECT ts, amount FROM events WHERE account = 77';

test.each([
  [MONTH, 'month(ts)'],
  ["SELECT amount FROM events WHERE ts::DATE = '2024-03-01'", 'day(ts)'],
  [ACCOUNT, 'bucket256(account)'],
])('for %s it is %s, and sql then plans what was predicted', async (sql, key) => {
  const { lake, advice, again } = await advised(sql, { maxFiles: 300 });
  expect(advice.stores[0]).toMatchObject({ key: [key], verdict: 'change', runsToRepay: expect.any(Number) });
  const { to } = await repartition(lake.workspace, 'events', [key], { apply: true });
  expect(advice.stores[0]).toMatchObject({ files: to.files, smallestFile: to.smallestFile, medianFile: to.medianFile });
  const session = new SqlSession(lake.catalog);
  onTestFinished(() => session.close());
  expect(explain(await session.plan(sql), 500).cost).toBe(advice.cost);
  expect((await again()).stores[0]).toMatchObject({ verdict: 'keep', saving: 0, runsToRepay: null });
});

test('statements that cannot be priced are counted and listed', async () => {
  const script = [
    ACCOUNT,
    ACCOUNT,
    'FROM events WHERE acount = 1',
    'SELEC 1',
    'DELETE FROM events',
    'FROM events WHERE account = $1',
  ]
    .concat(
      'DESCRIBE events',
      'FROM elsewhere',
      'FROM events WHERE ts > now()',
      'FROM events JOIN elsewhere USING (kind)',
    )
    .join(';\n');
  const { workload } = (await advised(script)).advice;
  expect(workload).toMatchObject({ priced: 4, elsewhere: 1, unpruned: [{ sql: 'FROM events WHERE ts > now()' }] });
  expect(workload.unpriced.map(({ place, reason }) => `${place.replace(/.*\//, '')} ${reason}`)).toEqual([
    expect.stringMatching(/^q.sql:3 .*"acount" not found/),
    expect.stringMatching(/^q.sql:4 syntax error/),
    'q.sql:5 It is not a query.',
    expect.stringMatching(/^q.sql:6 It has a parameter/),
    'q.sql:7 It reads no rows.',
  ]);
  await expect(advised('FROM elsewhere; SELEC')).rejects.toThrow(/Nothing in .*q.sql can be priced for events/);
});

test('a condition that spans two columns is pruned by a key with both', async () => {
  const { advice } = await advised("SELECT amount FROM events WHERE kind = 'k1' OR ts < '2024-02-01'", {
    constant: 10,
  });
  expect(advice.stores[0].key).toEqual(['kind', 'month(ts)']);
});

test('a sampled search says so, and its figures are those of all the rows', async () => {
  const { advice, again } = await advised(`${MONTH}; ${ACCOUNT}`, { maxFiles: 200, top: 1 });
  const sampled = await again({ sampleRows: 3000 });
  expect(advice.notes).toEqual([expect.stringContaining('over 200 files')]);
  expect(sampled.notes[0]).toMatch(/sample of [23],\d\d\d of the 20,000 rows/);
  expect(sampled.stores[0].candidates).toEqual(advice.stores[0].candidates);
});

test('many small files under the best key are to be merged', async () => {
  const files = Object.fromEntries([0, 1, 2].map((i) => [`events/${i}.parquet`, EVENTS]));
  const { advice } = await advised('SELECT sum(amount) FROM events', {}, files);
  expect(advice.stores[0]).toMatchObject({ verdict: 'compact', key: [], files: 1, saving: 1000 });
});

test('CSV is read whole, and the Parquet that replaces it is not', async () => {
  const { advice } = await advised('SELECT a FROM events', {}, { 'events/0.csv': 'a,b,c\n1,2,3\n4,5,6\n' });
  expect(advice.stores[0]).toMatchObject({ verdict: 'compact', cost: 502, present: { cost: 506 } });
});

test('a value that no row has is pointed out, because it makes its key look free', async () => {
  const { advice } = await advised("FROM events WHERE kind = 'K1'; FROM events WHERE kind = 'k1'");
  expect(advice.warnings).toEqual([expect.stringMatching(/1 query that no row can match.*'K1'/)]);
});

test('a proof writes and times each layout, and leaves nothing behind', async () => {
  const scratch = tempFolder();
  const options = { prove: true, scratch, top: 2, maxFiles: 50, compare: [['kind']] };
  const { advice, lake } = await advised(`${MONTH}; ${ACCOUNT}; FROM events JOIN elsewhere USING (kind)`, options);
  const [{ proof, candidates, present, compared }] = advice.stores;
  const expected = [...candidates, present, ...compared].map(({ key, files, cost }) => ({
    key,
    files,
    predicted: cost,
  }));
  expect(proof.trials).toMatchObject(expected.sort((a, b) => a.predicted - b.predicted));
  expect(proof.trials.every(({ measuredMs }) => measuredMs > 0)).toBe(true);
  expect(proof.notes).toEqual([]);
  expect([readdirSync(scratch), readdirSync(lake.root)]).toEqual([[], ['events']]);
});
