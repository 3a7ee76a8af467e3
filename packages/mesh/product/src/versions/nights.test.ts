import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from '@cadastre/catalog/scan/update';
import { check } from '@cadastre/quality/check';
import { trackProgress } from '@cadastre/system/progress';
import { cadastre, mustRun, REPOSITORY, tempFolder, writeFiles } from '@cadastre/testing';
import { plainEnv } from '@cadastre/testing/checkout';
import { TestLake } from '@cadastre/testing/lake';
import { expect, onTestFinished, test, vi } from 'vitest';
import { defineProduct, z } from '../define.ts';
import { publish } from '../publish.ts';
import { DataFolder } from './data-folder.ts';
import { collectGarbage } from './gc.ts';
import { ownedProducts } from './owned.ts';
import { rollBack } from './rollback.ts';

const SHAPE = { id: z.int().meta({ unique: true }), day: z.iso.date(), total: z.number() };
const day = (n, total = 1, ids = [n * 10, n * 10 + 1]) =>
  ids.map((id) => ({ id, day: `2024-01-${String(n).padStart(2, '0')}`, total }));

function nightly(common = {}) {
  const lake = new TestLake();
  const { root } = lake.workspace;
  writeFileSync(join(root, 'cadastre.yaml'), '');
  const warnings = [];
  const night = (rows, more = {}, options = {}) => {
    const definition = {
      name: 'orders',
      owner: 'o',
      schema: z.object(SHAPE),
      partitionKey: ['day'],
      mode: 'partitions',
    };
    return publish(defineProduct({ ...definition, rows, ...common, ...more }), root, {
      warn: (text) => warnings.push(text),
      ...options,
    });
  };
  const ask = async (sql = 'SELECT count(*), sum(total) FROM orders') => {
    await build(lake.workspace);
    return (await lake.rows(sql))[0];
  };
  return { lake, root, night, ask, warnings, owned: () => ownedProducts(lake.workspace, root, ['orders'])[0] };
}

const parquetIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => path.endsWith('.parquet'))
    .sort();
const pathsOf = ({ manifest }) => manifest.survey.files.map(({ path }) => path);

async function readAll(root) {
  const { read } = await import(`${pathToFileURL(join(root, 'published/index.mjs'))}?${Math.random()}`);
  const rows = [];
  for await (const row of read()) rows.push(row);
  return rows;
}

/** Runs an action just before the next change to a history. */
function beforeCommit(action) {
  const { commit } = DataFolder.prototype;
  const spy = vi.spyOn(DataFolder.prototype, 'commit').mockImplementationOnce(async function (history) {
    await action();
    return commit.call(this, history);
  });
  onTestFinished(() => spy.mockRestore());
}

test('new rows replace their partitions, and the other files are left untouched', async () => {
  const { night, ask, lake } = nightly();
  const first = await night([...day(1), ...day(2)]);
  const untouched = () => statSync(join(first.folder, pathsOf(first)[0])).ctimeMs;
  const before = untouched();
  await night(day(3));
  const corrected = await night(day(2, 5, [20]));
  expect(corrected).toMatchObject({ version: 3, written: 1 });
  expect([await ask(), untouched()]).toEqual([[5, 9], before]);
  expect(await night(day(2, 5, [20]))).toMatchObject({ version: 3, changed: false });
  expect(parquetIn(first.folder)).toEqual(expect.arrayContaining(pathsOf(first)));
  expect(await lake.drift()).toMatchObject({ stale: [] });
  const scanned = new TestLake(first.folder);
  await scanned.scan({ name: 'folder' });
  expect(await scanned.rows('SELECT count(*), sum(total) FROM folder')).toEqual([[5, 9]]);
});

test('the same rows are appended once, in any order and after other nights', async () => {
  const { night, ask } = nightly({ mode: 'append', schema: z.object({ ...SHAPE, id: z.int() }) });
  await night(day(1));
  await night([...day(1), ...day(2)]);
  expect(await ask()).toEqual([6, 6]);
  expect(await night(day(1).reverse())).toMatchObject({ changed: false });
  expect(await night([...day(2), ...day(1)])).toMatchObject({ changed: false, version: 2 });
});

test.each([
  ['a dimension', { retention: { column: 'day', last: 2 } }],
  ['a period of the key', { partitionKey: ['day(day)'], retention: { column: 'day(day)', last: 2 } }],
])('retention by %s drops old partitions, which an event table may lose', async (_, more) => {
  const { night, ask, lake, warnings } = nightly({ ...more, tableType: 'event' });
  await night(day(1, 1, [1, 2, 3, 4]));
  await night(day(2));
  await ask();
  expect((await check(lake.catalog)).ok).toBe(true);
  await night(day(3));
  expect(await ask('SELECT count(*), min(day) FROM orders')).toEqual([4, '2024-01-02']);
  expect((await check(lake.catalog)).ok).toBe(true);
  expect(await night(day(1))).toMatchObject({ changed: false });
  expect(warnings).toEqual([expect.stringContaining('2 new rows had already expired')]);
  await expect(night(day(3, 1, [30]))).rejects.toThrow(/3 rows, down from 4.*--accept-drop/);
  await night(day(3, 1, [30]), {}, { acceptDrop: true });
  expect([await ask(), (await check(lake.catalog)).ok]).toEqual([[3, 3], true]);
});

test('a version that would fail a critical check is refused, and nothing of it is stored', async () => {
  const { night, ask, root, lake } = nightly();
  const { folder } = await night(day(1));
  const before = parquetIn(folder);
  await expect(night(day(2, 1, [11, 20]))).rejects.toThrow(
    /orders\.id: unique: .*such as 11, in day=2024-01-01, day=2024-01-02\.\nNothing was published/,
  );
  const rare = z.object({ ...SHAPE, total: z.number().nullable().meta({ null_expectation: 'rare' }) });
  await expect(night(day(2, null), { schema: rare })).rejects.toThrow('orders.total: null_rate: 2 of 4 rows null');
  const tighter = z.object({ ...SHAPE, total: z.number().min(2) });
  await expect(night(day(2, 5), { schema: tighter })).rejects.toThrow('orders.total: range');
  expect([parquetIn(folder), await ask()]).toEqual([before, [2, 2]]);

  await publish(
    defineProduct({ name: 'ids', owner: 'o', schema: z.object({ id: z.int() }), rows: [{ id: 10 }, { id: 11 }] }),
    join(root, 'ids'),
  );
  const link = { source_column: 'id', target_table: 'ids', target_column: 'id', relationship_type: 'many-to-one' };
  const { workspace } = lake;
  await expect(night(day(2), { relationships: [link] }, { workspace })).rejects.toThrow('2 orphans');
  const lenient = z.object({
    ...SHAPE,
    id: z.int().meta({ unique: true, severity: 'warning' }),
    day: z.iso.date().meta({ freshness_indicator: true }),
  });
  expect(await night(day(2, 1, [11]), { schema: lenient, freshness: { sla_minutes: 1 } })).toMatchObject({
    changed: true,
  });
});

test('a definition that the kept partitions cannot follow is refused until they are rewritten', async () => {
  const { night, ask, root, warnings } = nightly();
  await night(day(1, 1.5));
  const optional = { ...SHAPE, note: z.string().nullable() };
  await night(
    day(2).map((row) => ({ ...row, note: 'x' })),
    { schema: z.object(optional) },
  );
  expect((await readAll(root)).map(({ note }) => note)).toEqual([null, null, 'x', 'x']);

  const taxed = { schema: z.object({ ...SHAPE, vat: z.number() }) };
  const rows = day(3).map((row) => ({ ...row, vat: 1 }));
  await expect(night(rows, taxed)).rejects.toThrow(
    /the column note is gone, and the new column vat may not be null.*--rewrite --set 'vat=<SQL>'/,
  );
  await night(rows, taxed, { rewrite: true, set: { vat: 'total * 2' } });
  expect(await ask('SELECT count(*), sum(vat) FROM orders')).toEqual([6, 12]);

  const whole = { schema: z.object({ ...SHAPE, total: z.int(), vat: z.number() }) };
  await expect(night(rows, whole, { rewrite: true })).rejects.toThrow(
    'Some published values of total cannot be kept exactly as BIGINT',
  );
  const monthly = { ...taxed, partitionKey: ['month(day)'] };
  await expect(night(rows, monthly)).rejects.toThrow('the key changes from day to month(day)');
  expect(pathsOf(await night(rows, monthly, { rewrite: true }))).toHaveLength(1);
  expect([await ask(), warnings.length]).toEqual([[6, 7], 1]);

  await expect(night(day(4), { mode: undefined })).rejects.toThrow(/would replace its 6 rows.*--replace/);
  await night(day(4), { mode: undefined }, { replace: true });
  expect(await ask()).toEqual([2, 2]);
});

test('a kept file that is lost stops the night, until its rows are published again', async () => {
  const { night, ask } = nightly();
  const first = await night(day(1));
  rmSync(join(first.folder, pathsOf(first)[0]));
  await expect(night(day(2))).rejects.toMatchObject({ exitCode: 3, message: expect.stringContaining('lacks 1 file') });
  await night([...day(1), ...day(2)]);
  expect(await ask()).toEqual([4, 4]);
});

test('unchanged sources are not read, and whatever may change is', async () => {
  const { night, root } = nightly();
  const isRead = async (rows, more) => {
    const labels = [];
    await trackProgress(
      (label) => labels.push(label),
      'Publishing',
      () => night(rows, more),
    );
    return labels.some((label) => label.endsWith('files written'));
  };
  const save = (total) => writeFiles(root, { 'in.csv': `id,day,total\n1,2024-01-01,${total}\n` });
  for (const rows of [
    { file: 'in.csv' },
    { sql: "WITH t AS (FROM read_csv('in.csv')) SELECT * REPLACE (abs(total) AS total) FROM t" },
    { sql: "FROM 'in*.csv'" },
  ]) {
    await save(1);
    expect([
      await isRead(rows),
      await save(1).then(() => isRead(rows)),
      await save(2).then(() => isRead(rows)),
    ]).toEqual([true, false, true]);
    expect(await isRead(rows, { schema: z.object({ ...SHAPE, total: z.number().default(3) }) })).toBe(true);
  }
  const changing = ['day < current_date', 'day < today()', 'random() < 2', 'day < ago(INTERVAL 1 DAY)'].map((where) => [
    { sql: `FROM 'in.csv' WHERE ${where}` },
  ]);
  for (const args of [...changing, [{ file: 'in.csv' }, { schema: z.object(SHAPE).refine(() => true) }]])
    expect([await isRead(...args), await isRead(...args)], JSON.stringify(args[0])).toEqual([true, true]);
});

test('a step back holds until other rows come, and an append can then be made again', async () => {
  const { night, ask, owned } = nightly({ mode: 'append' });
  await night(day(1));
  await expect(rollBack(owned())).rejects.toThrow('none to go back to');
  await night(day(2, 99));
  expect(await rollBack(owned())).toMatchObject({ from: 2, to: 1 });
  expect(await night(day(2, 99))).toMatchObject({ held: true, version: 1 });
  expect(await ask()).toEqual([2, 2]);
  expect(await night(day(2))).toMatchObject({ held: false, version: 3 });
  await rollBack(owned());
  expect(await night(day(2), {}, { force: true })).toMatchObject({ version: 4, written: 0 });
  await expect(rollBack(owned(), 9)).rejects.toThrow('kept: 4, 3, 2, 1');
});

test('a tarball holds the current files alone, and gc keeps what released ones read from a location', async () => {
  const packed = async (root) =>
    JSON.parse(await mustRun(root, 'npm', ['pack', '--dry-run', '--json'], plainEnv()))[0].files.map(
      ({ path }) => path,
    );
  const setVersion = (root, version) =>
    writeFiles(root, { 'package.json': JSON.stringify({ name: 'orders', version, files: ['published'] }) });
  const own = nightly();
  await setVersion(own.root, '1.0.0');
  await own.night([...day(1), ...day(2)]);
  const last = await own.night(day(2, 5));
  expect((await packed(own.root)).filter((path) => path.startsWith('published/orders/')).sort()).toEqual(
    ['contract.json', ...pathsOf(last).map((path) => `data/${path}`), 'manifest.json'].map(
      (path) => `published/orders/${path}`,
    ),
  );
  const { files } = await collectGarbage(own.owned(), 1, false);
  expect([files.length, parquetIn(last.folder).length]).toEqual([2, 3]);
  await collectGarbage(own.owned(), 1, true);
  expect(parquetIn(last.folder)).toEqual(pathsOf(last));

  const { night, root, owned } = nightly({ location: tempFolder() });
  await setVersion(root, '1.0.0');
  await night(day(1, 1));
  vi.stubEnv('npm_lifecycle_event', 'prepack');
  const released = await night(day(1, 2)).finally(() => vi.unstubAllEnvs());
  await night(day(1, 3));
  await setVersion(root, '1.0.1');
  const bumped = await night(day(1, 4));
  await night(day(1, 5));
  const current = await night(day(1, 6));
  writeFileSync(join(current.folder, 'notes.parquet'), '');
  expect(await collectGarbage(owned(), 1, true)).toMatchObject({ kept: [2, 4, 6], dropped: [1, 3, 5] });
  expect(parquetIn(current.folder)).toEqual([...[released, bumped, current].flatMap(pathsOf).sort(), 'notes.parquet']);
});

test('a publish that another publisher or a gc overtakes at the last moment loses nothing', async () => {
  const location = tempFolder();
  const [one, other] = [nightly({ location, mode: 'append' }), nightly({ location, mode: 'append' })];
  await other.night(day(1));
  beforeCommit(() => other.night(day(2)));
  await one.night(day(3).values());
  beforeCommit(async () =>
    expect((await collectGarbage(other.owned(), 1, true)).files.join()).toContain('day=2024-01-04'),
  );
  await one.night(day(4).values());
  expect(await one.ask()).toEqual([8, 8]);
  expect((await cadastre(one.root, 'verify')).code).toBe(0);
  beforeCommit(() => other.night(day(5, 1, [99])));
  await expect(one.night(day(6, 1, [99]))).rejects.toThrow('unique');
});

test('a publish that dies before or after its one step leaves a whole version, and can be run again', async () => {
  const { night, ask } = nightly({ mode: 'append' });
  await night(day(1));
  beforeCommit(() => Promise.reject(new Error('killed')));
  await expect(night(day(2))).rejects.toThrow('killed');
  expect(await ask()).toEqual([2, 2]);
  const assetFolder = join((await night(day(1))).folder, '..');
  const manifest = readFileSync(join(assetFolder, 'manifest.json'));
  await night(day(2));
  writeFileSync(join(assetFolder, 'manifest.json'), manifest);
  expect(await ask()).toEqual([2, 2]);
  await night(day(2));
  expect(await ask()).toEqual([4, 4]);
});

test('publishers that run at once all get their rows in', async () => {
  const root = await writeFiles(tempFolder(), {
    'cadastre.yaml': '',
    'product.ts': `import { defineProduct, z } from 'cadastre';
      export default ['partitions', 'append'].map((mode) => defineProduct({ name: mode, owner: 'o', mode, partitionKey: ['pid'],
        schema: z.object({ pid: z.int(), n: z.int() }), rows: [{ pid: process.pid, n: 1 }] }));`,
  });
  const runs = await Promise.all([1, 2, 3, 4].map(() => cadastre(root, 'publish')));
  expect(runs.map(({ code, stderr }) => [code, stderr.replace(/^Waiting.*\n/gm, '')])).toEqual(Array(4).fill([0, '']));
  await cadastre(root, 'build');
  expect((await cadastre(root, 'list', '--json')).json.map(({ rows }) => rows)).toEqual([4, 4]);
});

test('a product of release 0.1 becomes the first version of its history', async () => {
  const root = tempFolder();
  cpSync(join(REPOSITORY, 'apps/cli/fixtures/formats/0.1/workspace/shops'), root, { recursive: true });
  const old = JSON.parse(readFileSync(join(root, 'published/shops/manifest.json'), 'utf8'));
  const schema = z.object(Object.fromEntries(old.survey.columns.map(({ name }) => [name, z.string()])));
  const rows = [Object.fromEntries(old.survey.columns.map(({ name }) => [name, 'new']))];
  const next = await publish(
    defineProduct({ name: 'shops', owner: 'o', schema, partitionKey: old.survey.partitionKey, mode: 'append', rows }),
    root,
  );
  expect([next.version, (await readAll(root)).length]).toEqual([2, 3]);
  const owned = () => ownedProducts(undefined, root, [])[0];
  await rollBack(owned());
  expect(await readAll(root)).toHaveLength(2);
  await rollBack(owned(), 2);
  await collectGarbage(owned(), 1, true);
  expect([existsSync(join(root, 'published/shops', old.location)), (await readAll(root)).length]).toEqual([false, 3]);
});

test('the history that release 0.2 stored opens, and remembers its batches', async () => {
  const { root, night, ask, owned } = nightly({ mode: 'append' });
  cpSync(join(REPOSITORY, 'apps/cli/fixtures/formats/0.2/nightly'), join(root, 'published/orders'), {
    recursive: true,
  });
  expect(await night(day(1))).toMatchObject({ version: 2, written: 0 });
  await night(day(3));
  expect(await ask()).toEqual([6, 6]);
  await rollBack(owned(), 1);
  expect(await ask()).toEqual([2, 2]);
});
