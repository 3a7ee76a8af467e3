import { randomUUID } from 'node:crypto';
import { appendFileSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { scan } from '@cadastre/catalog/scan/scan';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { REPOSITORY, tempFolder, writeFiles } from '@cadastre/testing';
import { Dice } from '@cadastre/testing/dice';
import { generatedQuery } from '@cadastre/testing/generated-queries';
import { generatedTable } from '@cadastre/testing/generated-tables';
import { writeIceberg } from '@cadastre/testing/iceberg';
import { TestLake } from '@cadastre/testing/lake';
import { countBytes, putFolder, useStores } from '@cadastre/testing/object-stores';
import { ORDER_TABLES } from '@cadastre/testing/order-tables';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SqlSession } from './session.ts';

// So that small files are fetched in part too.
vi.mock('@cadastre/storage/cache/excerpt', () => ({ LEAST_EXCERPTED_BYTES: 1 }));

const stores = useStores(['GCS']);
const SEEDS = Array.from({ length: Number(process.env.CADASTRE_SEEDS ?? 2) }, (_, i) => i + 1);

const textOf = (row) => JSON.stringify(row, (_, value) => (typeof value === 'bigint' ? `${value}n` : value));

/**
 * Writes a lake to disk and to a bucket. It gives a function that asks both, each in one long session, and that is false
 * if both refuse the statement.
 */
async function twins(write, settings = '') {
  const [prefix, sessions] = [randomUUID(), []];
  const url = `${stores.GCS.url}/${prefix}`;
  for (const isRemote of [false, true]) {
    const [folder, lake] = [tempFolder(), new TestLake()];
    await write(folder, isRemote ? url : folder);
    if (isRemote) await putFolder(stores.GCS, folder, prefix);
    await scan(lake.workspace, isRemote ? url : folder);
    appendFileSync(lake.workspace.configFile, settings);
    const session = new SqlSession(lake.catalog);
    onTestFinished(() => session.close());
    sessions.push(session);
  }
  const agree = async (sql) => {
    const [local, remote] = await Promise.all(
      sessions.map((session) => session.all(sql).then((rows) => rows.map(textOf).sort(), String)),
    );
    // On disk a statement can fail for a value in a row group that a remote copy leaves out.
    if (Array.isArray(local)) expect(remote, sql).toEqual(local);
    return Array.isArray(local);
  };
  return Object.assign(agree, { local: sessions[0] });
}

test.each(SEEDS)('generated queries give the same from a bucket as from disk, on lake %i', async (seed) => {
  const dice = new Dice(seed);
  const tables = [generatedTable(dice, 't', 'parquet', 0), generatedTable(dice, 'v', 'parquet', 5)];
  const files = Object.assign({}, ...tables.map((table) => table.files));
  const agree = await twins((folder) => writeFiles(folder, files), 'unions: { tv: [t, v] }\n');
  const seen = stores.GCS.relay.intercept();
  let answered = 0;
  for (let i = 0; i < 40; i++)
    answered += Number(await agree(generatedQuery(dice, [...tables, { ...tables[0], name: 'tv' }])));
  expect(answered).toBeGreaterThan(25);
  expect(seen.filter(({ url }) => url.includes('alt=media')).every(({ headers }) => headers.range)).toBe(true);
});

const ROWS = `SELECT range AS id, range % 7 AS few, 'text ' || range % 50 AS word, md5(range::VARCHAR) AS "a ""b""",
  {x: range, y: [range, NULL], z: {w: range::VARCHAR}} AS nest, MAP {range % 3: range} AS pairs,
  CASE WHEN range BETWEEN 2048 AND 4095 THEN NULL WHEN range = 5000 THEN 'NaN'::DOUBLE ELSE range / 2 END AS half
  FROM range(8192)`;

/** Four row groups, with dictionaries and bloom filters. */
const writeGroups = (path, options = '') =>
  withEngine((engine) => engine.run(`COPY (${ROWS}) TO ${literal(path)} (ROW_GROUP_SIZE 2048 ${options})`));

const SHAPES = [
  'SELECT count(*) FROM t',
  'SELECT few FROM t WHERE id = 2047 OR id = 6144',
  "SELECT id FROM t WHERE word = 'text 7' AND id > 8000",
  "SELECT count(*) FROM t WHERE word = 'text 7x'",
  'SELECT count(*), min(id) FROM t WHERE half IS NULL',
  'SELECT id FROM t WHERE half > 4095',
  'SELECT id FROM t WHERE id = 2047.5 OR id < -1',
  'SELECT nest.z.w, pairs[1] FROM t WHERE id BETWEEN 4090 AND 4100',
  'SELECT "A ""B""".upper() FROM t WHERE id < 3',
  'SELECT a.few, b.word FROM t a JOIN t b ON a.id + 8000 = b.id WHERE a.id < 5',
  'SELECT id FROM t ORDER BY half DESC, id LIMIT 2 OFFSET 1',
  "SELECT max(COLUMNS('^(half|few)$')) FROM t",
  'SELECT #4 FROM t WHERE id = 9',
  'SELECT c FROM t x(a, b, c) WHERE a = 9',
  'SELECT count(*) FROM (FROM t UNION ALL FROM t)',
  'WITH x AS MATERIALIZED (SELECT * EXCLUDE (id) FROM t) SELECT count(*) FROM x',
  'WITH x AS (FROM t) SELECT max(a.word), min(b.half) FROM x a JOIN x b USING (id)',
  "SELECT sum(half) FROM query('FROM t WHERE id < 9')",
  'SELECT u FROM t, unnest(nest.y) v(u) WHERE id = 7000',
  'PIVOT (SELECT few, id FROM t) ON few IN (1, 2) USING sum(id)',
  'DESCRIBE t',
  '-- a remark\n(SELECT x.* EXCLUDE (nest, word) FROM t x WHERE id = 3000) ; -- and one more',
  'SELECT column_name, max FROM (SUMMARIZE SELECT id, word FROM t)',
  'SELECT * FROM t WHERE id = 4096',
  'SELECT t FROM t WHERE id = 1',
  'SELECT to_json(x) FROM (FROM t WHERE id = 8191) x',
  'SELECT count(*) FROM t a NATURAL JOIN t b WHERE a.id < 100',
  'SELECT count(*) FROM (SELECT DISTINCT * FROM t)',
];

test.each(['', ", COMPRESSION uncompressed, PARQUET_VERSION 'V2'"])(
  'every way to reach a column reads its values, with the options "%s"',
  async (options) => {
    const agree = await twins((folder) => writeGroups(join(folder, 't.parquet'), options));
    const dice = new Dice(options.length);
    // The order decides which excerpts are made from which. The last few fetch the whole file.
    const shuffled = SHAPES.slice(0, -2).map((sql) => [dice.below(1000), sql]);
    for (const sql of [...shuffled.sort(([a], [b]) => a - b).map(([, sql]) => sql), ...SHAPES.slice(-2)])
      expect(await agree(sql), sql).toBe(true);
  },
);

test('a mistake in a statement fetches no column', async () => {
  const agree = await twins((folder) => writeGroups(join(folder, 't.parquet')));
  const count = countBytes(stores.GCS);
  expect(await agree('SELECT *, missing FROM t')).toBe(false);
  expect(count.bytes).toBeLessThan(10_000);
});

test("other writers' files, and columns that need a copy to be exact, read the same", async () => {
  const agree = await twins((folder) =>
    cpSync(join(REPOSITORY, 'packages/io/lake/fixtures'), folder, { recursive: true }),
  );
  const columns = await agree.local.all('SELECT table_name, column_name FROM information_schema.columns');
  let answered = 0;
  for (const { table_name: table, column_name: column } of columns)
    answered += Number(await agree(`SELECT "${column.replaceAll('"', '""')}"::VARCHAR FROM "${table}"`));
  expect(answered).toBeGreaterThan(40);
});

test.each(Object.keys(ORDER_TABLES))('deleted rows stay deleted in a %s table', async (format) => {
  const agree = await twins((folder, url) => ORDER_TABLES[format](join(folder, 't'), `${url}/t`));
  for (const select of ['count(*)', 'amount', 'placed, region', '*'])
    for (const where of ['amount > 4', 'true'])
      expect(await agree(`SELECT ${select} FROM t WHERE ${where}`)).toBe(true);
});

test('fields are chosen by their ids, and deletes hold in files of many row groups', async () => {
  // The table's `a` is the files' `b`, and the other way round.
  const rows = (first) => `SELECT ${first} + range AS a, -range AS b, range % 5 AS k FROM range(250000)`;
  const ids = '{a: 2, b: 1, k: 3}';
  const agree = await twins((folder, url) =>
    writeIceberg(join(folder, 't'), {
      location: `${url}/t`,
      fields: ['a', 'b', 'key'].map((name, i) => ({ id: i + 1, name, type: 'long' })),
      files: [
        { path: 'data/0.parquet', select: rows(0), ids },
        { path: 'data/1.parquet', select: rows(250_000), ids },
        { path: 'data/1.puffin', vector: ['data/1.parquet', [1, 249_998]] },
        { path: 'data/keys.parquet', sequence: 2, deletes: [3], select: 'SELECT 2::BIGINT AS key' },
      ],
    }),
  );
  for (const where of ['a < -249990', 'b < 10', 'b BETWEEN 249990 AND 250010', 'b > 499990'])
    for (const select of ['count(*)', 'a', 'b'])
      expect(await agree(`SELECT ${select} FROM t WHERE ${where}`)).toBe(true);
});
