import { rmSync, writeFileSync } from 'node:fs';
import { jsonText } from '@cadastre/core/json';
import { parquet } from '@cadastre/testing';
import { scanned } from '@cadastre/testing/lake';
import { expect, onTestFinished, test } from 'vitest';
import { explain, warningsOf } from './explain.ts';
import { SqlSession } from './session.ts';

const part = (k) =>
  parquet(`SELECT ${k}0 + range AS id, 'n${k}' AS name, TIMESTAMP '2024-01-0${k} 12:00' AS "at" FROM range(3)`);
const FILES = Object.fromEntries([1, 2, 3].map((k) => [`t/k=${k}/0.parquet`, part(k)]));

function sessionOn(lake) {
  const session = new SqlSession(lake.catalog);
  onTestFinished(() => session.close());
  return session;
}

test('a long chain of ORs on the key gives its rows', async () => {
  const session = sessionOn((await scanned(FILES)).lake);
  const chain = Array.from({ length: 50 }, (_, i) => `(K = ${i + 2} AND id = ${i + 2}1)`).join(' OR ');
  expect(await session.all(`SELECT * EXCLUDE ("at") FROM t WHERE ${chain} ORDER BY id`)).toEqual([
    { id: 21n, name: 'n2', k: 2n },
    { id: 31n, name: 'n3', k: 3n },
  ]);
});

test('the plan has only the files that a statement can need', async () => {
  const session = sessionOn((await scanned(FILES)).lake);
  const expected = {
    'FROM t WHERE k = 1': 1,
    'FROM T x WHERE 2 <= x.K': 2,
    'FROM t WHERE k NOT IN (1, 2)': 1,
    'FROM t WHERE k IN (1, NULL)': 1,
    'FROM t WHERE id IN (11, 15, 32)': 2,
    'FROM t WHERE NOT (k = 1 OR id > 25)': 1,
    'FROM t WHERE id BETWEEN 21 AND 22': 1,
    "FROM t WHERE name LIKE 'n2%'": 1,
    'FROM t WHERE "at" >= DATE \'2024-01-03\'': 1,
    'FROM t WHERE "at" < TIMESTAMP \'2024-01-02 12:00:00\'': 1,
    'FROM t WHERE "at" < TIMESTAMPTZ \'2024-01-02 13:00:00+02\'': 1,
    'FROM t WHERE id IS NULL': 0,
    'FROM t a JOIN t b ON b.k = 2 WHERE a.k = 1': 2,
    'WITH w AS (FROM t WHERE k = 1) FROM w WHERE id IN (SELECT id FROM t WHERE k = 3)': 2,
    'FROM t WHERE k + 0 = 1': 3,
    'FROM (SELECT 1 AS k) a JOIN (SELECT 1 AS k) b USING (k), t WHERE k = 1': 3,
    'FROM t WHERE k = 1 OR length(name) = 1': 3,
    'FROM t a LEFT JOIN t b ON a.id = b.id + 10 WHERE a.k = 2 AND b.id IS NULL': 3,
  };
  const touched = {};
  for (const sql of Object.keys(expected)) touched[sql] = explain(await session.plan(sql), 0).filesTouched;
  expect(touched).toEqual(expected);
});

test('the cost counts selected columns, not those that are only filtered on', async () => {
  const session = sessionOn((await scanned(FILES)).lake);
  expect(explain(await session.plan('SELECT id, name FROM t WHERE k < 3'), 100)).toMatchObject({
    filesTouched: 2,
    layoutsTouched: 1,
    cells: 12,
    cost: 212,
  });
});

test('a union is one address for several layouts', async () => {
  const { lake } = await scanned({
    ...FILES,
    't_flat/part-0.parquet': parquet("SELECT 4 AS k, 40.5::DOUBLE AS id, 'x' AS extra"),
  });
  writeFileSync(lake.workspace.configFile, 'unions: { everything: [t*], broken: [t, t_flatt] }\n');
  expect(await lake.rows('SELECT id, extra FROM everything WHERE k > 2 AND id > 31 ORDER BY id')).toEqual([
    [32, null],
    [40.5, 'x'],
  ]);
  expect(explain(await sessionOn(lake).plan('FROM everything WHERE k = 4'), 0)).toMatchObject({
    filesTouched: 1,
    layoutsTouched: 1,
  });
  await expect(lake.sql('FROM broken')).rejects.toThrow(
    'unions.broken: Unknown asset "t_flatt". Did you mean "t_flat"?',
  );
});

test.each([
  ['a new partition', (lake) => lake.write({ 't/k=4/0.parquet': part(4) }), 'k = 4', 3],
  [
    'a changed file that its old bounds would prune',
    (lake) => lake.write({ 't/k=1/0.parquet': part(9) }),
    'id >= 90',
    3,
  ],
  ['a removed file', (lake) => rmSync(lake.path('t/k=1/0.parquet')), 'k <= 2', 3],
])('%s is seen, said and answered from storage', async (_, change, filter, rows) => {
  const { lake } = await scanned(FILES);
  await change(lake);
  const session = sessionOn(lake);
  expect(warningsOf(await session.plan(`FROM t WHERE ${filter}`))).toEqual([expect.stringContaining('is stale')]);
  expect(await session.all(`FROM t WHERE ${filter}`)).toHaveLength(rows);
});

test('folders that cannot match are not listed again, and trusting the catalog lists none', async () => {
  const { lake } = await scanned(FILES);
  await lake.write({ 't/k=3/1.parquet': part(3) });
  const session = sessionOn(lake);
  expect(warningsOf(await session.plan('FROM t WHERE k = 1'))).toEqual([]);
  expect(await session.all('FROM t WHERE k = 3', { trustCatalog: true })).toHaveLength(3);
});

test.each([
  ['DROP VIEW t', 'read-only'],
  ["COPY t TO 'x.csv'", 'read-only'],
  ['FROM t; FROM t', 'one statement'],
  ["FROM query_table(lower('T'))", 'hides which assets'],
  ['SELECT 1\nFROM t WHERE WHERE', 'line 2, column 14'],
  ['FROM tt', 'Unknown asset "tt"'],
  ['SELECT nmae FROM t', '"name"'],
  ["SELECT CASE WHEN range < 3000000 THEN 1 ELSE error('late') END FROM range(3000001)", 'late'],
])('%j is refused', async (sql, message) => {
  const session = sessionOn((await scanned(FILES)).lake);
  const run = async () => {
    for await (const _ of (await session.stream(await session.plan(sql))).batches);
  };
  await expect(run()).rejects.toMatchObject({ exitCode: 2, message: expect.stringContaining(message) });
});

test('values come out whole', async () => {
  const { lake } = await scanned(FILES);
  const rows =
    await lake.sql(`SELECT 9007199254740993 AS a, -0.10::DECIMAL(3,2) AS b, 0.1::FLOAT AS c, 'nan'::DOUBLE AS d,
    TIMESTAMPTZ '2024-01-01 02:00:00.000001+02' AS e, [{x: 9007199254740995}] AS f`);
  expect(jsonText(rows)).toBe(
    '[{"a":9007199254740993,"b":-0.10,"c":0.1,"d":"NaN","e":"2024-01-01 00:00:00.000001+00","f":[{"x":9007199254740995}]}]',
  );
  expect(await lake.rows('SHOW TABLES')).toEqual([['t']]);
});
