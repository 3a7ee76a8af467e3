import { Engine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { scanned } from '@cadastre/testing/lake';
import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, onTestFinished, test } from 'vitest';
import { explain } from './explain.ts';
import { SqlSession } from './session.ts';

const LONG = 'p'.repeat(15);
const VALUES = {
  n: [null, -1n, 0n, 5n, 9007199254740992n, 9007199254740993n],
  x: [null, Number.NaN, -0, 0.1, 2.5, Infinity],
  s: [null, '', 'a', '\uffee', '😀', `${LONG}pa`, `${LONG}pz`, `${LONG}éé`],
};
const LITERALS = {
  k: ['1', '2', "'02'", '1.5', 'NULL'],
  c: ["''", "'a'", "'NULL'", "'b'"],
  n: ['-1', '5', '9007199254740992', '9007199254740993', '2.5', '9007199254740992e0', "'5'"],
  x: ['0', '0.1', '2.5', '3e0', "'nan'", "'inf'::DOUBLE"],
  s: [...VALUES.s.map(literal), `'${LONG}pm'`, `'${LONG}q'`],
};

const rowOf = fc.record(
  Object.fromEntries(Object.entries(VALUES).map(([name, values]) => [name, fc.constantFrom(...values)])),
);
const PARTITIONS = [1, 2, null].flatMap((k) => ['', 'a', 'NULL', null].map((c) => ({ k, c })));

/** The same rows as files from a writer that cuts text bounds short and leaves NaN out of bounds, and as a plain table. */
async function twins(seed) {
  const contents = fc.sample(fc.array(rowOf, { minLength: 1, maxLength: 3 }), { seed, numRuns: PARTITIONS.length });
  const files = {};
  const tuples = [];
  for (const [i, { k, c }] of PARTITIONS.entries()) {
    const types = i % 5 === 4 ? { x: 'DOUBLE', s: 'STRING' } : { n: 'INT64', x: 'DOUBLE', s: 'STRING' };
    const columnData = Object.entries(types).map(([name, type]) => ({
      name,
      type,
      data: contents[i].map((row) => row[name]),
    }));
    const marker = '__HIVE_DEFAULT_PARTITION__';
    files[`t/k=${k ?? marker}/c=${c ?? marker}/0.parquet`] = new Uint8Array(
      parquetWriteBuffer({ columnData, rowGroupSize: 2 }),
    );
    for (const { n, x, s } of contents[i])
      tuples.push(`(${[k, c, types.n ? n : null, x, s].map((v) => literal(v === null ? null : String(v)))})`);
  }
  const { lake } = await scanned(files);
  const [session, oracle] = [new SqlSession(lake.catalog), new Engine()];
  onTestFinished(() => Promise.all([session.close(), oracle.close()]));
  await oracle.run(
    `CREATE TABLE t (k BIGINT, c VARCHAR, n BIGINT, x DOUBLE, s VARCHAR); INSERT INTO t VALUES ${tuples}`,
  );
  return { session, oracle, survey: lake.catalog.surveyOf(lake.catalog.require('t')) };
}

function conditions(...prefixes) {
  const leaf = fc.constantFrom(...Object.keys(LITERALS)).chain((name) => {
    const value = fc.constantFrom(...LITERALS[name]);
    const op = fc.constantFrom('=', '<>', '<', '<=', '>', '>=');
    const not = fc.constantFrom('', 'NOT');
    return fc
      .tuple(fc.constantFrom(...prefixes), fc.nat(4), op, not, value, value)
      .map(([prefix, form, op, not, a, b]) => {
        const column = prefix + name;
        return [
          `${column} ${op} ${a}`,
          `${a} ${op} ${column}`,
          `${column} IS ${not} NULL`,
          `${column} ${not} IN (${a}, ${b})`,
          `${column} ${not} BETWEEN ${a} AND ${b}`,
        ][form];
      });
  });
  return fc.letrec((tie) => ({
    any: fc.oneof(
      { maxDepth: 2 },
      leaf,
      tie('any').map((inner) => `NOT (${inner})`),
      fc.tuple(tie('any'), fc.constantFrom('AND', 'OR'), tie('any')).map(([a, joint, b]) => `(${a}) ${joint} (${b})`),
    ),
  })).any;
}

const [plain, both] = [conditions(''), conditions('a.', 'b.')];
const statements = fc.oneof(
  plain.map((where) => `FROM t WHERE ${where}`),
  plain.map((where) => `FROM t WHERE ${where}`),
  fc
    .tuple(fc.constantFrom('', 'LEFT', 'RIGHT', 'FULL'), both, both)
    .map(([kind, on, where]) => `FROM t a ${kind} JOIN t b ON a.k = b.k AND (${on}) WHERE ${where}`),
  fc
    .tuple(fc.constantFrom('LEFT', 'FULL'), plain)
    .map(([kind, where]) => `FROM (SELECT 1 AS k UNION SELECT 7) ${kind} JOIN t USING (k) WHERE ${where}`),
  fc
    .tuple(plain, fc.constantFrom('', 'NOT'), plain)
    .map(([outer, not, inner]) => `FROM t WHERE (${outer}) AND n ${not} IN (SELECT n FROM t WHERE ${inner})`),
  fc
    .tuple(conditions('a.'), both)
    .map(([outer, inner]) => `FROM t a WHERE (${outer}) AND NOT EXISTS (FROM t b WHERE b.c = a.c AND (${inner}))`),
  fc
    .tuple(plain, plain)
    .map(
      ([inner, outer]) =>
        `FROM (WITH t AS (SELECT * REPLACE (k + 1 AS k) FROM t WHERE ${inner}) FROM t WHERE ${outer})`,
    ),
);

test.each([1, 2, 3])('pruned and unpruned answers agree, on lake %i', async (seed) => {
  const { session, oracle, survey } = await twins(seed);
  const bounds = survey.files.flatMap(({ stats }) => stats.flatMap((one) => one?.slice(0, 2) ?? []));
  expect(bounds.some((bound) => bound?.startsWith(LONG) && !VALUES.s.includes(bound))).toBe(true);
  let pruned = 0;
  await fc.assert(
    fc.asyncProperty(statements, async (body) => {
      const sql = `SELECT count(*)::VARCHAR AS n ${body}`;
      const [[expected]] = await oracle.texts(sql);
      expect(await session.all(sql)).toEqual([{ n: expected }]);
      pruned += Number(explain(await session.plan(sql), 0).filesTouched < PARTITIONS.length);
    }),
    { seed, numRuns: 120 },
  );
  expect(pruned).toBeGreaterThan(20);
});
