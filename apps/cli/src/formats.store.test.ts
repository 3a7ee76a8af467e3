import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Catalog } from '@cadastre/catalog/catalog';
import { segmentIds } from '@cadastre/catalog/state/surveys';
import { loggedStatements } from '@cadastre/sql/query-log';
import {
  BIN,
  cadastre,
  folderWith,
  mustRun,
  parquet,
  REPOSITORY,
  start,
  tempFolder,
  writeFiles,
} from '@cadastre/testing';
import { manifestText, model } from '@cadastre/testing/dbt';
import { pastRuns } from '@cadastre/testing/history';
import { call } from '@cadastre/testing/http';
import { copiesAt } from '@cadastre/testing/lake';
import { listed } from '@cadastre/testing/mql-cases';
import { startPostgres } from '@cadastre/testing/postgres';
import { startServer } from '@cadastre/testing/server';
import { lowerThresholds, newRegistry } from '@cadastre/testing/stores';
import pg from 'pg';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { openRegistry, parseJson, Workspace } from './index.ts';

// Each folder is what one release stored, as tools/testing/src/store-formats.ts wrote it. None changes once it is out.
const FORMATS = join(REPOSITORY, 'apps/cli/fixtures/formats');

/** A copy of a stored folder, with its state in place. */
function copyOf(path) {
  const root = tempFolder();
  cpSync(join(FORMATS, path), root, { recursive: true });
  renameSync(join(root, 'state'), join(root, '.cadastre'));
  return root;
}

/** A copy of the stored workspace. On PostgreSQL its state is the stored dump, and nothing is on disk. */
async function opened(stored, { withState }) {
  const root = tempFolder();
  cpSync(join(stored, 'workspace'), root, { recursive: true });
  const isShared = process.env.CADASTRE_TEST_STORE === 'postgres';
  const database = isShared ? await startPostgres() : undefined;
  if (isShared) writeFileSync(join(root, 'cadastre.yaml'), `database: ${database}\n`, { flag: 'a' });
  if (isShared || !withState) rmSync(join(root, 'state'), { recursive: true });
  else renameSync(join(root, 'state'), join(root, '.cadastre'));
  for (const name of readdirSync(root, { recursive: true }).filter((path) => path.endsWith('.duckdb.gz'))) {
    writeFileSync(join(root, name.slice(0, -3)), gunzipSync(readFileSync(join(root, name))));
  }
  if (isShared && withState) {
    const client = new pg.Client(database);
    await client.connect();
    await client.query(gunzipSync(readFileSync(join(stored, 'postgres.sql.gz'))).toString());
    await client.end();
  }
  const run = async (...args) => {
    const outcome = await start(root, process.execPath, [BIN, ...args, '--json']).done;
    expect(outcome.code, `${args.join(' ')}: ${outcome.stderr}`).toBe(0);
    return parseJson(outcome.stdout);
  };
  return { root, run };
}

async function expectWhole({ root, run }, stored) {
  expect((await run('list')).map(({ name, rows }) => [name, rows])).toEqual([
    ['orders', 4],
    ['shops', 2],
  ]);
  expect(await run('sql', 'SELECT sum(total)::INT AS total FROM orders JOIN shops USING (shop)')).toEqual([
    { total: 100 },
  ]);
  expect(await pastRuns(new Workspace(root))).toMatchObject([{ passed: 17, failed: 0 }]);
  const kept = ({ type }) => type !== 'audit' && type !== 'cadastre-registry';
  const records = readFileSync(join(stored, 'export.jsonl'), 'utf8').trim().split('\n').map(parseJson);
  expect((await run('export')).filter(kept)).toMatchObject(records.filter(kept));
  expect(await run('query', 'children(query lab:seeded) where core.tags[any] = b')).toMatchObject([
    { name: 'reco.root' },
  ]);
  await run('file', 'declare', 'lab:later', '--size', '1', '--set', 'core.run=9', '--parent', 'lab:reco.root');
  expect(await run('query', 'ancestors(files where core.run = 9)', '--count')).toMatchObject({ count: 2 });
  const registry = await openRegistry(new Workspace(root));
  try {
    expect(await registry.identities.checkPassword('keeper', 'stored password')).toBe(true);
    expect((await registry.audit()).items.map(({ action }) => action)).toContain('categories.create');
  } finally {
    await registry.close();
  }
}

test.each(readdirSync(FORMATS))('what %s stored opens whole, and takes writes', async (version) => {
  const stored = join(FORMATS, version);
  await expectWhole(await opened(stored, { withState: true }), stored);
});

test.each(readdirSync(FORMATS))('the backup and the export of %s load', async (version) => {
  const stored = join(FORMATS, version);
  const workspace = await opened(stored, { withState: false });
  await workspace.run('restore', join(stored, 'backup.gz'));
  expect((await workspace.run('import', join(stored, 'export.jsonl'))).added).toEqual({});
  await expectWhole(workspace, stored);
});

/** The embedded registry of a stored file. */
function registryFrom(path) {
  const root = tempFolder();
  mkdirSync(join(root, '.cadastre'));
  writeFileSync(join(root, '.cadastre/registry.duckdb'), gunzipSync(readFileSync(join(FORMATS, path))));
  return newRegistry({}, root);
}

const LAST_BATCH = { source: 'unfinished', position: 10, lines: [], last: true };

const sqlOf = async (registry, mql) => (await registry.explain(mql)).statements[0].sql;

test('the frequent keys of a registry of 0.1 get columns when it is opened', async () => {
  lowerThresholds();
  const registry = await registryFrom('0.1/workspace/state/registry.duckdb.gz');
  await expect.poll(() => sqlOf(registry, 'files where core.run > 0'), { timeout: 30_000 }).not.toContain('pairs');
  const records = readFileSync(join(FORMATS, '0.1/export.jsonl'), 'utf8').trim().split('\n').map(parseJson);
  const files = records.filter(({ fid, metadata }) => fid && metadata['core.run'] !== undefined);
  expect(files).not.toEqual([]);
  for (const { fid, metadata } of files) {
    const mql = `fids ${fid} where core.run = ${metadata['core.run']}`;
    expect(await listed(registry.query(mql, { metadata: true }))).toMatchObject([{ metadata }]);
  }
});

test('the columns, the intake and the unfinished import that 0.2 stored are read', async () => {
  const registry = await registryFrom('0.2/columns/registry.duckdb.gz');
  expect(await listed(registry.query('children(fids n0)'))).toMatchObject([{ name: 'n1199' }]);
  expect(await sqlOf(registry, 'files where tier = raw and gain > 1 and good = true')).not.toContain('pairs');
  const tests = ['run >= 0', 'run = seven', 'tier = raw', 'gain < 1', 'good = true', 'runs = 9', 'rare present'];
  const counts = () =>
    Promise.all(tests.map(async (one) => (await registry.count(`files from lab:all where ${one}`)).count));
  expect(await counts()).toEqual([1199, 1, 600, 4, 400, 2, 1]);
  expect((await registry.transfer.load(LAST_BATCH)).added).toEqual({ file: 10 });
  expect(await counts()).toEqual([1209, 1, 605, 4, 404, 2, 1]);
});

test('the lineage that 0.2 stored opens, from its store and from its backup', async () => {
  const stored = join(FORMATS, '0.2');
  const [kept, restored] = [await opened(stored, { withState: true }), await opened(stored, { withState: false })];
  await restored.run('restore', join(stored, 'backup.gz'));
  for (const { run } of [kept, restored]) {
    expect(await run('lineage', 'shop.sums')).toMatchObject({
      upstream: ['postgres://db:5432/shop.public.orders'],
      jobs: [{ id: 'job:etl/sum', outputs: ['hive://store/shop.sums'], lastRun: { state: 'COMPLETE' } }],
      columns: [{ fromColumn: 'total', toColumn: 'amount' }],
    });
  }
});

test('an import that 0.2 left unfinished goes on, and its checks go on from their history', async () => {
  const { root } = await opened(join(FORMATS, '0.2'), { withState: true });
  const registry = await openRegistry(new Workspace(root));
  expect((await registry.transfer.load(LAST_BATCH).finally(() => registry.close())).added).toEqual({ file: 10 });
  rmSync(join(root, 'lake/orders/day=2024-01-02'), { recursive: true });
  const { json } = await cadastre(root, 'check', '--json');
  expect(json.checks.filter(({ status }) => status === 'failed')).toMatchObject([
    { kind: 'row_count_drop', observed: 2, threshold: 4 },
  ]);
  expect(await pastRuns(new Workspace(root))).toHaveLength(2);
});

test('advice takes the query log and the calibration that 0.2 stored', async () => {
  const root = copyOf('0.2/workspace');
  const { calibration } = parse(readFileSync(join(root, 'cadastre.yaml'), 'utf8'));
  expect(loggedStatements(new Workspace(root))).toMatchObject([
    { sql: "SELECT sum(total) FROM orders WHERE shop = 'a'" },
  ]);
  expect((await cadastre(root, 'advise', 'orders', '--log', '--json')).json).toMatchObject({
    fileConstant: calibration.constant,
    constantBasis: 'measured',
  });
});

test('an Iceberg table keeps the ids that 0.2 served, and its stored metadata is retired in time', async () => {
  const root = copyOf('0.2/workspace');
  const [path] = globSync('.cadastre/iceberg/*/metadata/*.json', { cwd: root, absolute: true });
  const before = parseJson(readFileSync(path, 'utf8'));
  const { url } = await startServer({ root });
  const { metadata } = (await call(`${url}/iceberg/v1/namespaces/mesh/tables/shops`)).json;
  for (const key of ['table-uuid', 'schemas', 'refs']) expect(metadata[key]).toEqual(before[key]);
  // The workspace has moved, so the table has new files.
  const { retired } = JSON.parse(readFileSync(join(path, '../../retired.json'), 'utf8'));
  expect(Object.keys(retired)).toEqual([`metadata/${basename(path)}`]);
});

test("a product's inputs, a rewritten table's old files and a dbt lock that 0.2 stored are read", async () => {
  const root = copyOf('0.2/pipeline');
  const run = async (...args) => (await cadastre(root, ...args, '--json')).json;
  expect(await run('drift')).toMatchObject({ entries: 2, stale: [], behind: [] });
  expect((await run('lineage', 'totals')).columns).toMatchObject([{ fromColumn: 'cents', toColumn: 'total' }]);

  await writeFiles(root, {
    'lake/sales/part-1.parquet': parquet("SELECT 'c' AS shop, 3 AS cents"),
    'lake/sales.by-shop/shop=c/part-0.parquet': parquet('SELECT 3 AS cents'),
    'manifest.json': manifestText([model('users', { description: 'Reworded', columns: { id: { name: 'id' } } })]),
  });
  await run('refresh');
  const { behind, stale } = await run('drift');
  expect(behind).toMatchObject([{ asset: 'totals', input: 'sales' }]);
  expect(JSON.stringify(stale)).toContain('part-1.parquet');
  expect(JSON.stringify(stale)).not.toContain('part-0.parquet');
  // Without the lock, the entity file's description would be taken for a person's, and kept.
  await run('contract', 'import', 'manifest.json');
  expect(parse(readFileSync(join(root, 'entities/users.yaml'), 'utf8')).description).toBe('Reworded');
});

test('what the runs of 0.2 measured of a table comes back from its backup, and still shows a doubled table', async () => {
  const stored = join(FORMATS, '0.2/measurements');
  const root = await folderWith({ 'cadastre.yaml': 'lakes: [lake]\n', 'lake/shops/a.csv': `id\n${'1\n'.repeat(200)}` });
  await cadastre(root, 'restore', join(stored, 'backup.gz'));
  const { json } = await cadastre(root, 'check', '--now', '2024-01-17', '--json');
  expect(json.checks[0]).toMatchObject({
    kind: 'table_size',
    status: 'failed',
    observed: 200,
    expected: { min: 66, max: 150 },
  });
});

test('the surveys that 0.2 stored of Delta and Iceberg tables still leave their deleted rows out', async () => {
  const root = copyOf('0.2/tables');
  for (const table of ['delta', 'iceberg']) {
    const sql = `SELECT count(*)::INT AS n, sum(amount)::INT AS total FROM ${table}`;
    expect((await cadastre(root, 'sql', sql, '--trust-catalog', '--json')).json).toEqual([{ n: 16, total: 72 }]);
  }
  expect(await cadastre(root, 'drift', '--json')).toMatchObject({ code: 0, json: { entries: 2 } });
});

test.each(readdirSync(FORMATS))(
  'a table of many files that %s stored opens whole, and a refresh indexes it',
  async (version) => {
    const root = copyOf(join(version, 'large'));
    if (process.env.CADASTRE_TEST_STORE === 'postgres')
      writeFileSync(join(root, 'cadastre.yaml'), `database: ${await startPostgres()}\n`, { flag: 'a' });
    const run = async (...args) => parseJson(await mustRun(root, process.execPath, [BIN, ...args, '--json']));
    const sevens = () => run('query', 'files from mesh:t where min.id = 7 and partition.day >= 100', '--count');
    expect(await run('list')).toMatchObject([{ name: 't', files: 120 }]);
    expect(await sevens()).toMatchObject({ count: 2 });

    await writeFiles(root, await copiesAt([...Array(130).keys()].map((day) => `lake/t/day=${day}/part-0.parquet`)));
    expect(await run('sql', 'SELECT count(*) AS n FROM t WHERE id = 7')).toEqual([{ n: 13 }]);
    await run('refresh');
    const workspace = new Workspace(root);
    expect(segmentIds(workspace, new Catalog(workspace).require('t'))).toHaveLength(1);
    expect(await sevens()).toMatchObject({ count: 3 });
  },
);

test("the advice that 0.2 stored shows on the asset's page", async () => {
  const { url } = await startServer({ root: (await opened(join(FORMATS, '0.2'), { withState: true })).root });
  const { advice } = (await call(`${url}/api/asset?name=orders`)).json;
  // Advice is kept on the machine that gave it, also beside a shared database.
  if (process.env.CADASTRE_TEST_STORE === 'postgres') expect(advice).toBeNull();
  else expect(advice).toMatchObject({ workload: 'the query log', queries: 1, present: { key: ['day'] } });
});
