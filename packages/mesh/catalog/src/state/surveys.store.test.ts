import { readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { parquet, writeFiles } from '@cadastre/testing';
import { copiesAt, TestLake } from '@cadastre/testing/lake';
import { startPostgres } from '@cadastre/testing/postgres';
import { expect, test } from 'vitest';
import { openCatalog } from '../open.ts';
import { damagedCatalogFiles } from './damage.ts';
import { dumpCatalog, loadCatalog } from './dump.ts';
import { collectGarbage } from './old-surveys.ts';
import { documentFile, documentIds, segmentIds } from './surveys.ts';

const FILES = 4000;
const pathOf = (day) => `t/day=${day}/part-0.parquet`;

async function emptyLake(root, database) {
  const lake = new TestLake(root);
  const address = process.env.CADASTRE_TEST_STORE === 'postgres' && (database ?? (await startPostgres()));
  if (address) writeFileSync(lake.workspace.configFile, `database: ${address}\n`);
  return Object.assign(lake, { address });
}

async function largeLake() {
  const lake = await emptyLake();
  await lake.write(await copiesAt(Array.from({ length: FILES }, (_, day) => pathOf(day))));
  expect(await lake.scan()).toMatchObject({ seen: FILES, catalogued: FILES, filesOpened: FILES });
  return lake;
}

const documents = (lake) => readdirSync(lake.workspace.statePath('surveys'));
const segments = (lake) => segmentIds(lake.workspace, lake.catalog.require('t'));
function age(lake) {
  const longAgo = new Date(Date.now() - 3_600_000);
  for (const name of documents(lake)) utimesSync(lake.workspace.statePath('surveys', name), longAgo, longAgo);
}
const recordsOf = async ({ workspace }) => {
  const catalog = await openCatalog(workspace);
  return fileIndexOf(catalog.surveyOf(catalog.require('t'))).all();
};

test('a refresh writes the segment that changed, and ends as a first scan would', async () => {
  const lake = await largeLake();
  expect(segments(lake).length).toBeGreaterThan(2);
  const changes = [
    // With a new column, and first in path order, it renumbers every other file's schema.
    () => lake.write({ [pathOf(-1)]: parquet("SELECT 1 AS id, 'a' AS email, 2.5 AS extra") }),
    () => lake.write({ [pathOf(2500)]: parquet("SELECT 77 AS id, 'b' AS email") }),
    () => rmSync(lake.path('t/day=3100'), { recursive: true }),
  ];
  const drifts = [];
  for (const change of changes) {
    const before = documents(lake);
    await change();
    drifts.push((await lake.drift()).stale[0].files);
    expect((await lake.refresh()).filesOpened).toBeLessThan(2);
    expect(documents(lake).length - before.length).toBe(2);
  }
  expect(drifts).toEqual([
    { added: ['day=-1/part-0.parquet'], removed: [], changed: [] },
    { added: [], removed: [], changed: ['day=2500/part-0.parquet'] },
    { added: [], removed: ['day=3100/part-0.parquet'], changed: [] },
  ]);
  const fresh = new TestLake(lake.root);
  expect((await fresh.scan()).assets[0].survey).toBe(lake.catalog.require('t').survey);
  expect(await lake.rows('SELECT day, id, extra::DOUBLE FROM t WHERE id > 9 OR extra > 0 ORDER BY day')).toEqual([
    [-1, 1, 2.5],
    [2500, 77, null],
  ]);

  age(lake);
  await lake.refresh();
  const needed = documentIds(lake.workspace, lake.catalog.entries).map((id) => `${id}.json`);
  expect(documents(lake).sort()).toEqual(needed.sort());
  const everyFile = 'SELECT count(DISTINCT day), count(*) FILTER (day % 10 = id) FROM t';
  expect(await lake.rows(everyFile)).toEqual([[FILES, FILES - 2]]);
});

test('a query of one partition loads its segment alone, and a damaged segment is named', async () => {
  const lake = await largeLake();
  const fileOf = (id) => documentFile(lake.workspace, id);
  const others = segments(lake).filter((id) => !readFileSync(fileOf(id), 'utf8').includes('"day=2503/'));
  expect(others).toHaveLength(segments(lake).length - 1);
  for (const id of others)
    writeFileSync(fileOf(id), readFileSync(fileOf(id), 'utf8').replace('["1","1",0]', '["2","2",0]'));
  expect(await lake.rows('SELECT id FROM t WHERE day = 2503')).toEqual([[3]]);
  await expect(lake.rows('SELECT count(*) FROM t WHERE id = 1')).rejects.toThrow(
    /\w{40}\.json is damaged.*cadastre build/,
  );
  expect(damagedCatalogFiles(lake.workspace)).toEqual(others.map(fileOf));
});

test('the segments of a survey that a later release wrote are not taken for garbage', async () => {
  const lake = await largeLake();
  const [before, file] = [documents(lake), documentFile(lake.workspace, lake.catalog.require('t').survey)];
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), formatVersion: 999 }));
  expect(() => segments(lake)).toThrow(/upgrade/i);
  age(lake);
  collectGarbage(lake.workspace, lake.catalog, lake.catalog);
  expect(documents(lake)).toEqual(before);
});

test('segments go into a backup and to other machines, and a backup that lacks one is refused', async () => {
  const lake = await largeLake();
  const lines = [];
  for await (const line of dumpCatalog(lake.workspace)) lines.push(line);
  const restored = await emptyLake(lake.root);
  await expect(loadCatalog(restored.workspace, lines.slice(0, -1))).rejects.toThrow('damaged or cut short');
  expect(await loadCatalog(restored.workspace, lines)).toBe(1);
  const records = await recordsOf(lake);
  expect(await recordsOf(restored)).toEqual(records);
  expect(await recordsOf(lake.address ? await emptyLake(lake.root, lake.address) : lake)).toEqual(records);
});

test('no segment keeps the bounds of a column that is marked as personal', async () => {
  const lake = await largeLake();
  const stored = () => documents(lake).map((name) => readFileSync(lake.workspace.statePath('surveys', name), 'utf8'));
  expect(stored().join()).toContain('user3@example.org');
  const entity = {
    entity: 't',
    description: 'Users',
    owner: 'shop',
    classification: 'internal',
    sources: { lakehouse: { table: 't', table_type: 'event' } },
    lineage: { upstream: [] },
    fields: [{ name: 'email', data_type: 'VARCHAR', is_pii: true, is_nullable: false }],
  };
  await writeFiles(lake.workspace.root, { 'entities/t.yaml': JSON.stringify(entity) });
  await lake.refresh();
  expect(stored().join()).not.toContain('@example.org');
  expect(await lake.rows("SELECT count(*) FROM t WHERE email = 'user3@example.org' AND day < 100")).toEqual([[10]]);
});
