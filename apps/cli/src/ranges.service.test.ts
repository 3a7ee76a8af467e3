import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Catalog } from '@cadastre/catalog/catalog';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { confinedQuery } from '@cadastre/sql/confined/query';
import { rowObjects } from '@cadastre/sql/session';
import { BIN, start, tempFolder, writeFiles } from '@cadastre/testing';
import { entity, field } from '@cadastre/testing/entities';
import { writeIceberg } from '@cadastre/testing/iceberg';
import { countBytes, putFolder, STORE_NAMES, useStores } from '@cadastre/testing/object-stores';
import { productSource } from '@cadastre/testing/teams';
import { Workspace } from '@cadastre/workspace/workspace';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { openCadastre } from './library/open.ts';

const stores = useStores();

const [ROWS, GROUP_ROWS] = [16_384, 4096];
const NAMES = Array.from({ length: 40 }, (_, i) => `c${i}`);
/** No column compresses much. `c0` rises, so that its bounds tell the row groups apart. */
const VALUES = NAMES.map((name, i) => `(${i ? '' : 'range * 2 ** 40 +'} (hash(range, ${i}) >> 24))::BIGINT AS ${name}`);
const SELECT = `SELECT ${VALUES} FROM range(${ROWS})`;
const QUESTION = 'SELECT max(c7) AS a, sum(c31 % 1000)::BIGINT AS b FROM wide';

const folder = mkdtempSync(join(tmpdir(), 'cadastre-ranges-'));
const source = join(folder, 'wide.parquet');
const ask = (sql) => withEngine((engine) => engine.texts(sql.replaceAll('wide', literal(source))));
beforeAll(() =>
  withEngine((engine) => engine.run(`COPY (${SELECT}) TO ${literal(source)} (ROW_GROUP_SIZE ${GROUP_ROWS})`)),
);
afterAll(() => rmSync(folder, { recursive: true }));

const TABLES = {
  hive: (root) => cpSync(source, join(root, 'k=1/a.parquet')),
  async delta(root) {
    cpSync(source, join(root, 'a.parquet'));
    const schemaString = JSON.stringify({ fields: NAMES.map((name) => ({ name, type: 'long' })) });
    const actions = [
      { protocol: { minReaderVersion: 1 } },
      { metaData: { schemaString, partitionColumns: [] } },
      { add: { path: 'a.parquet', size: statSync(source).size, partitionValues: {} } },
    ];
    await writeFiles(root, {
      [`_delta_log/${'0'.repeat(20)}.json`]: actions.map((one) => JSON.stringify(one)).join('\n'),
    });
  },
  iceberg: (root, location, deletes = []) =>
    writeIceberg(root, {
      location,
      fields: NAMES.map((name, i) => ({ id: i + 1, name, type: 'long' })),
      files: [{ path: 'data/a.parquet', select: SELECT }, ...deletes],
    }),
  'with deletes': (root, location) =>
    TABLES.iceberg(root, location, [
      { path: 'data/a.puffin', vector: ['data/a.parquet', [0, 9000]] },
      { path: 'data/keys.parquet', sequence: 2, deletes: [32], select: `SELECT c31 FROM (${SELECT}) LIMIT 1 OFFSET 5` },
    ]),
};

async function workspaceWith(files = {}) {
  const root = await writeFiles(tempFolder(), { 'cadastre.yaml': '{}\n', ...files });
  const cadastre = await openCadastre(root);
  onTestFinished(() => cadastre.close());
  return { root, cadastre };
}

async function scanned(store, format = 'hive', files = {}) {
  const [table, prefix] = [tempFolder(), `${randomUUID()}/wide`];
  await TABLES[format](table, `${store.url}/${prefix}`);
  await putFolder(store, table, prefix);
  const workspace = await workspaceWith(files);
  await workspace.cadastre.scan(`${store.url}/${prefix}`);
  return workspace;
}

/** Runs work on an empty cache. It has to fetch these columns' chunks, and at most half as much again. */
async function fetching(store, columns, work, groups = 'true') {
  vi.stubEnv('CADASTRE_CACHE_DIR', tempFolder());
  const count = countBytes(store);
  const result = await work();
  const [[chunks]] = await ask(
    `SELECT sum(total_compressed_size) FROM parquet_metadata(wide) WHERE path_in_schema IN (${columns.map(literal)}) AND ${groups}`,
  );
  expect(count.bytes / Number(chunks)).toBeGreaterThan(0.9);
  expect(count.bytes / Number(chunks)).toBeLessThan(1.5);
  return result;
}

test('deleted rows, and a join with a text file, cost no more columns', async () => {
  const { root, cadastre } = await scanned(stores.S3, 'with deletes', { 'days.csv': 'n\n1\n' });
  await cadastre.scan(join(root, 'days.csv'));
  const sql = 'SELECT count(c7 + n) AS n FROM (FROM wide, days)';
  expect(await fetching(stores.S3, ['c7', 'c31'], () => cadastre.sql(sql))).toEqual([{ n: BigInt(ROWS - 3) }]);
});

test('a damaged chunk is traced to its file with no more bytes, and other columns can still be read', async () => {
  const [[place]] = await ask("SELECT min(data_page_offset) FROM parquet_metadata(wide) WHERE path_in_schema = 'c7'");
  const url = `${randomUUID()}/wide`;
  await stores.S3.put(`${url}/k=1/bad.parquet`, readFileSync(source).fill(255, Number(place), Number(place) + 9));
  const rules = [{ name: 'odd', sql: 'FROM wide WHERE c7 % 7 > 6' }];
  const { cadastre } = await workspaceWith({ 'entities/wide.yaml': entity('wide', [field('k', 'BIGINT')], { rules }) });
  await cadastre.scan(`${stores.S3.url}/${url}`);
  const { message } = await fetching(stores.S3, ['c7', 'c31'], () => cadastre.sql(QUESTION).catch((error) => error));
  expect(message).toContain('bad.parquet: its data is damaged');
  await expect(cadastre.check()).rejects.toThrow('bad.parquet: its data is damaged');
  expect(await cadastre.sql('SELECT min(c31 // 2 ** 40) >= 0 AS ok FROM wide')).toEqual([{ ok: true }]);
});

const textsOf = (rows) => rows.map((row) => Object.values(row).map(String));

test.each([...STORE_NAMES.map((name) => [name, 'hive']), ['S3', 'delta'], ['S3', 'iceberg']])(
  'on %s, a query of a %s table fetches its two columns, and only once',
  async (name, format) => {
    const { cadastre } = await scanned(stores[name], format);
    const rows = await fetching(stores[name], ['c7', 'c31'], () => cadastre.sql(QUESTION));
    expect(textsOf(rows)).toEqual(await ask(QUESTION));
    const again = countBytes(stores[name]);
    expect([await cadastre.sql(QUESTION), again.requests]).toEqual([rows, 0]);
  },
);

const started = (root, sql, cache) =>
  start(root, process.execPath, [BIN, 'sql', sql, '--json'], { CADASTRE_CACHE_DIR: cache });

test('a query that is killed between two ranges leaves nothing that the next one would misread', async () => {
  const [{ root }, cache] = [await scanned(stores.S3), tempFolder()];
  const killed = started(root, QUESTION, cache);
  let ranges = 0;
  // The footer and some chunks arrive, and then one never does.
  stores.S3.relay.intercept(async ({ headers }, pass) => {
    if (!headers.range || ++ranges !== 6) return undefined;
    setTimeout(() => killed.child.kill('SIGKILL'), 300);
    return { ...(await pass()), ending: 'stall' };
  });
  expect(await killed.done).toMatchObject({ code: null, stdout: '' });
  expect(readdirSync(cache, { recursive: true }).filter((path) => path.endsWith('draft'))).toHaveLength(1);
  expect(textsOf((await started(root, QUESTION, cache).done).json)).toEqual(await ask(QUESTION));
});

test('processes that fill one cache at once each get their own answer', async () => {
  const [{ root }, cache] = [await scanned(stores.S3), tempFolder()];
  const queries = [QUESTION, QUESTION, 'SELECT min(c7) AS a, max(c8) AS b FROM wide'];
  const gate = new EventEmitter();
  const allAsked = once(gate, 'open');
  let waiting = 0;
  // No process gets a footer until all have asked, so they go on to write side by side.
  stores.S3.relay.intercept(async ({ headers }) => {
    if (headers.range && ++waiting === queries.length) gate.emit('open');
    if (headers.range) await allAsked;
  });
  const outcomes = await Promise.all(queries.map((sql) => started(root, sql, cache).done));
  expect(outcomes.map(({ json }) => textsOf(json))).toEqual(await Promise.all(queries.map(ask)));
});

test('a star costs only the columns that are used of it', async () => {
  const { cadastre } = await scanned(stores.S3);
  for (const sql of [
    'WITH w AS (SELECT * FROM wide) SELECT max(c7), min(c31) FROM w',
    "SELECT max(COLUMNS('^c(7|31)$')) FROM wide",
    'SELECT max(c7 + c31 + range) FROM wide, range(2)',
  ])
    expect(textsOf(await fetching(stores.S3, ['c7', 'c31'], () => cadastre.sql(sql)))).toEqual(await ask(sql));
});

test.each(['hive', 'delta'])('the row groups of a %s table that bounds rule out are not fetched', async (format) => {
  const { cadastre } = await scanned(stores.S3, format);
  const sql = `SELECT ${NAMES} FROM wide WHERE c0 BETWEEN ${5000n * 2n ** 40n} AND ${5002n * 2n ** 40n}`;
  expect(textsOf(await fetching(stores.S3, NAMES, () => cadastre.sql(sql), 'row_group_id = 1'))).toEqual(
    await ask(sql),
  );
});

test("an agent's query fetches its columns", async () => {
  const { root } = await scanned(stores.S3);
  const policy = await PrivacyPolicy.now(new Catalog(new Workspace(root)), 'member');
  const rows = await fetching(stores.S3, ['c7', 'c31'], () => confinedQuery(policy, QUESTION, rowObjects));
  expect(textsOf(rows)).toEqual(await ask(QUESTION));
});

test('checks and rules fetch the columns that they test, and a rule that fails shows whole rows', async () => {
  const fields = [field('k', 'BIGINT'), ...NAMES.map((name) => field(name, 'BIGINT'))];
  const described = (sql) => ({
    'entities/wide.yaml': entity('wide', fields, { unique_keys: [['c7']], rules: [{ name: 'odd', sql }] }),
  });
  const { root, cadastre } = await scanned(stores.S3, 'hive', described('FROM wide WHERE c31 % 7 > 6'));
  const failures = ({ checks }) => checks.filter(({ status }) => status !== 'passed');
  expect(failures(await fetching(stores.S3, ['c7', 'c31'], () => cadastre.check()))).toEqual([]);
  await writeFiles(root, described('FROM wide WHERE c31 % 7 > 5'));
  const [[count]] = await ask('SELECT count(*) FROM wide WHERE c31 % 7 > 5');
  const [failure] = failures(await cadastre.check());
  expect([failure.observed, failure.samples[0]]).toEqual([Number(count), expect.stringContaining('c3')]);
});

test('find fetches the columns of its question', async () => {
  const { cadastre } = await scanned(stores.S3);
  const found = await fetching(stores.S3, ['c7', 'c31'], () => cadastre.find(['c7>=5000000000', 'c31>=5000000000']));
  const [[rows]] = await ask('SELECT count(*) FROM wide WHERE c7 >= 5000000000 AND c31 >= 5000000000');
  expect(JSON.stringify(found)).toContain(`:${rows}`);
});

test("advise samples the workload's columns", async () => {
  const { root, cadastre } = await scanned(stores.S3, 'hive', {
    'log.sql': 'SELECT sum(c31) FROM wide WHERE c7 BETWEEN 1000000000 AND 9000000000;',
  });
  await fetching(stores.S3, ['c7', 'c31'], () => cadastre.advise('wide', { workload: join(root, 'log.sql') }));
});

test("a product fetches the columns that its SQL reads, and so does a query of a product's files", async () => {
  const location = `${stores.S3.url}/${randomUUID()}`;
  const product = (name, names, more) => ({
    [`${name}/package.json`]: JSON.stringify({ name, version: '1.0.0' }),
    [`${name}/product.ts`]: productSource(name, names.map((one) => `${one}: z.bigint()`).join(), more),
  });
  const { root, cadastre } = await workspaceWith({
    'cadastre.yaml': `packages: [wide, narrow]\nlocations: [${location}]\n`,
    ...product('wide', NAMES, `location: '${location}', rows: { file: ${JSON.stringify(source)} }`),
    ...product('narrow', ['a', 'b'], `inputs: ['wide'], rows: { sql: '${QUESTION}' }`),
  });
  await cadastre.publish(join(root, 'wide'));
  await fetching(stores.S3, ['c7', 'c31'], () => cadastre.publish(join(root, 'narrow')));
  await cadastre.build();
  const rows = await fetching(stores.S3, ['c7', 'c31'], () => cadastre.sql(QUESTION));
  expect([textsOf(rows), await cadastre.sql('FROM narrow')]).toEqual([await ask(QUESTION), rows]);
});
