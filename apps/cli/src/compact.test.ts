import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compact } from '@cadastre/catalog/compact/compact';
import { repartition } from '@cadastre/catalog/repartition/repartition';
import { cadastre, parquet, REPOSITORY } from '@cadastre/testing';
import { killedAt } from '@cadastre/testing/killer';
import { scanned, TestLake } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';

const part = (n, more = '') =>
  parquet(`SELECT 9007199254740993 + i AS id, [i / 7] AS list${more} FROM range(${n * 10}, ${n * 10 + 10}) r(i)`);
const parts = (folder, count, from = 0, more = '') =>
  Object.fromEntries(
    Array.from({ length: count }, (_, i) => [`${folder}/part-${from + i}.parquet`, part(from + i, more)]),
  );
const ALL = 'SELECT COLUMNS(*)::VARCHAR FROM t ORDER BY ALL';
const filesIn = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .sort()
      .flatMap((path) => (statSync(join(folder, path)).isFile() ? [[path, statSync(join(folder, path)).mtimeMs]] : [])),
  );
const namesIn = (folder) => Object.keys(filesIn(folder)).map((path) => path.replace(/-m\d{12}/, '-m'));
const run = (lake, ...args) => cadastre(lake.workspace.root, ...args);

test('only the partitions with small files are rewritten, and the asset reads as before', async () => {
  const files = {
    ...parts('t/day=1', 5),
    ...parts('t/day=2', 1, 5),
    ...parts('t/day=a%2Fb', 2, 6),
    't/day=1/_SUCCESS': '',
  };
  const { lake } = await scanned({ ...files, ...parts('other', 2) }, { owner: 'ops' });
  await lake.write(parts('other', 1, 2));
  const [rows, before] = [await lake.rows(ALL), filesIn(lake.root)];
  const planned = { rows: 80, filesBefore: 8, filesAfter: 3, merged: { files: 7, partitions: ['day=1', 'day=a%2Fb'] } };
  expect((await run(lake, 'compact', 't', '--json')).json).toMatchObject({ ...planned, applied: false });
  expect(filesIn(lake.root)).toEqual(before);

  const done = await run(lake, 'compact', 't', '--apply', '--json');
  expect([done.code, done.json]).toMatchObject([0, { ...planned, applied: true }]);
  expect(namesIn(lake.path('t'))).toEqual([
    'day=1/_SUCCESS',
    'day=1/part-0-m.parquet',
    'day=2/part-5.parquet',
    'day=a%2Fb/part-6-m.parquet',
  ]);
  expect(filesIn(lake.root)['t/day=2/part-5.parquet']).toBe(before['t/day=2/part-5.parquet']);
  expect(await lake.rows(ALL)).toEqual(rows);
  expect(lake.catalog.require('t')).toMatchObject({ owner: 'ops', files: 3, rows: 80, partitionKey: ['day'] });
  expect((await lake.drift()).stale.map(({ asset }) => asset)).toEqual(['other']);
  expect((await run(lake, 'compact', 't', '--apply')).stdout).toContain('No partition has small files');

  await lake.write(parts('t/day=1', 1, 9));
  expect((await compact(lake.workspace, 't', { apply: true })).merged).toMatchObject({ files: 2 });
  expect([namesIn(lake.path('t/day=1')), await lake.rows('SELECT count(*) FROM t')]).toEqual([
    ['_SUCCESS', 'part-0-m.parquet'],
    [[90]],
  ]);
});

test('files that are large enough stay, and merged ones do not pass the size', async () => {
  const large = parquet('SELECT 9007199254740993 + i AS id, [i / 7] AS list FROM range(5000) r(i)');
  const { lake } = await scanned({ ...parts('t', 9), 't/part-99.parquet': large });
  const fileMb = (3.5 * statSync(lake.path('t/part-0.parquet')).size) / 1e6;
  await compact(lake.workspace, 't', { apply: true, fileMb });
  expect(namesIn(lake.path('t'))).toEqual([
    'part-0-m.parquet',
    'part-3-m.parquet',
    'part-6-m.parquet',
    'part-99.parquet',
  ]);
});

test('each file keeps its own columns and values, whatever types the table is read with', async () => {
  const files = { ...parts('t', 2, 0, ', 1.25::DOUBLE AS x'), ...parts('t', 2, 2, ", 2 AS x, 'new' AS note") };
  const { lake } = await scanned(files, { types: { x: 'INTEGER' } });
  const rows = await lake.rows(ALL);
  expect(await compact(lake.workspace, 't', { apply: true })).toMatchObject({ filesAfter: 2 });
  expect(await lake.rows(ALL)).toEqual(rows);
  expect(await lake.rows(`SELECT DISTINCT x FROM '${lake.path('t/part-0-*.parquet')}'`)).toEqual([[1.25]]);
});

test('a series among other tables stays one, and the others are not touched', async () => {
  const named = (name, n) => [
    `exports/${name}_2024-01-0${n}.parquet`,
    name === 'trips' ? part(n) : parquet('SELECT 1 AS a'),
  ];
  const { lake } = await scanned(Object.fromEntries([1, 2, 3].flatMap((n) => [named('trips', n), named('users', n)])));
  await compact(lake.workspace, 'trips', { apply: true });
  await lake.scan();
  expect(lake.catalog.entries.map(({ name, files, rows }) => [name, files, rows])).toEqual([
    ['trips', 1, 30],
    ['users', 3, 3],
  ]);
});

test('merged files follow the order and the sizes that the table was written with', async () => {
  const { lake } = await scanned({ 't/0.parquet': parquet('SELECT hash(i) AS id FROM range(400) r(i)') });
  const { to } = await repartition(lake.workspace, 't', [], { orderBy: ['id'], fileRows: 100, apply: true });
  expect((await compact(lake.workspace, 't')).merged.files).toBe(0);
  const late = new TestLake(to.location);
  await late.write(
    Object.fromEntries(
      [7, 8].map((n) => [`part-${n}.parquet`, parquet(`SELECT hash(i, ${n}) AS id FROM range(20) r(i)`)]),
    ),
  );
  expect(await compact(lake.workspace, 't', { apply: true })).toMatchObject({ filesAfter: 5, merged: { files: 2 } });
  const merged = `SELECT id::VARCHAR FROM '${to.location}/part-7-*.parquet'`;
  expect(await lake.rows(merged)).toEqual(await lake.rows(`${merged} ORDER BY id`));
});

test('files that a merged one could not stand for stay, with the reason and exit code 1', async () => {
  const int96 = readFileSync(join(REPOSITORY, 'packages/io/lake/fixtures/int96_whole/part-0.parquet'));
  const { lake } = await scanned({
    't/part-0.parquet': int96,
    't/part-1.parquet': int96,
    'text/1.csv': 'a\n1\n',
    'text/2.csv': 'a\n2\n',
  });
  const before = filesIn(lake.root);
  expect(await run(lake, 'compact', 't', '--apply')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/2 small files in . cannot be merged in place/),
  });
  expect(await run(lake, 'compact', 'text', '--apply')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cadastre repartition text'),
  });
  expect(filesIn(lake.root)).toEqual(before);
});

test('kill -9 at any step leaves each row once, and the next run finishes', async () => {
  const { lake: original } = await scanned(parts('t/k=1', 3));
  const rows = await original.rows(ALL);
  const states = new Set();
  for (let step = 1, code = null; code === null; step++) {
    const lake = new TestLake();
    cpSync(original.workspace.root, lake.workspace.root, { recursive: true });
    ({ code } = await killedAt(step, lake.workspace.root, 'compact', 't', '--apply'));
    expect([null, 0]).toContain(code);
    states.add(namesIn(lake.path('t/k=1')).filter((name) => name.endsWith('.parquet')).length);
    for (const next of [
      () => {},
      () => lake.refresh(),
      () => lake.refresh(),
      () => compact(lake.workspace, 't', { apply: true }),
    ]) {
      await next();
      expect(await lake.rows(ALL)).toEqual(rows);
    }
    expect(namesIn(lake.path('t/k=1'))).toEqual(['part-0-m.parquet']);
    expect((await lake.drift()).stale).toEqual([]);
  }
  expect([...states]).toEqual([3, 4, 2, 1]);
});

/** A lake as a run leaves it that is killed once its merged file is in place. */
async function halfDone() {
  const { lake } = await scanned(parts('t', 2));
  const { files } = lake.catalog.surveyOf(lake.catalog.require('t'));
  const journal = {
    by: 'another',
    at: new Date().toISOString(),
    merged: 'part-0-m000000000001.parquet',
    replaces: files,
  };
  writeFileSync(lake.path('t/_cadastre-compaction.json'), JSON.stringify(journal));
  const commit = () => lake.write({ [`t/${journal.merged}`]: parquet(`FROM '${lake.path('t/part-?.parquet')}'`) });
  return { lake, commit };
}

test('a small file that is written again after it was merged is neither removed nor counted in silence', async () => {
  const { lake, commit } = await halfDone();
  await commit();
  await lake.write({ 't/part-1.parquet': part(77) });
  for (const args of [
    ['sql', 'FROM t'],
    ['compact', 't', '--apply'],
  ])
    expect(await run(lake, ...args)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/part-1.parquet.*changed after its rows went into/s),
    });
  expect(namesIn(lake.path('t'))).toContain('part-1.parquet');
});

test('a folder that another workspace is compacting is left to it', async () => {
  const { lake } = await halfDone();
  expect(await run(lake, 'compact', 't', '--apply')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('Another workspace is compacting'),
  });
  expect(await lake.rows('SELECT count(*) FROM t')).toEqual([[20]]);
});

test('runs that overlap, in one workspace and in two, merge each file once', async () => {
  const { lake } = await scanned({ ...parts('t/k=1', 4), ...parts('t/k=2', 4, 4) });
  const other = new TestLake(lake.root);
  await other.scan();
  await Promise.all([lake, lake, other].map((one) => run(one, 'compact', 't', '--apply')));
  await run(lake, 'compact', 't', '--apply');
  expect([namesIn(lake.path('t')).length, await lake.rows('SELECT count(*), count(DISTINCT id) FROM t')]).toEqual([
    2,
    [[80, 80]],
  ]);
});
