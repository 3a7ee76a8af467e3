import { rmSync } from 'node:fs';
import { parquet } from '@cadastre/testing';
import { scanned } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';

const ids = (...values) => parquet(`SELECT unnest([${values}]) AS id`);
const SPARSE = { 't/side=east/month=1/0.parquet': ids(1, 3), 't/side=west/month=2/0.parquet': ids(7) };

test('coverage is joint', async () => {
  const { lake } = await scanned(SPARSE);
  expect(await lake.find('side=east month=1')).toMatchObject({
    asset: 't',
    entriesLookedAt: 1,
    answers: [{ files: 1, cells: 6 }],
  });
  expect(await lake.find('side=east month=2')).toMatchObject({
    asset: null,
    nearest: [{ asset: 't', lacks: ['side=east with month=2'] }],
  });
});

test.each([
  ['side=east', 't'],
  ['side=east,west', 't'],
  ['side=east,north', null],
  ['side=east,west month=1,2', null],
  ['month=1..12', 't'],
  ['month>=2 month<=3', 't'],
  ['month=3..', null],
  ['SIDE=east', 't'],
  ['side=null', null],
])('%s finds %s', async (filters, asset) => {
  const { lake } = await scanned(SPARSE);
  expect((await lake.find(filters)).asset).toBe(asset);
});

test('bounds rule a value out, and reading settles the rest', async () => {
  const { lake } = await scanned(SPARSE);
  expect(await lake.find('id=99')).toMatchObject({ asset: null, settledByReading: [] });
  expect(await lake.find('id=2')).toMatchObject({ asset: null, settledByReading: ['t'], fellBack: false });
  expect(await lake.find('id=3')).toMatchObject({ asset: 't', settledByReading: ['t'] });
});

test('a long list of days is settled by reading', async () => {
  const rows = parquet(
    "SELECT TIMESTAMP '2024-01-01 12:00' + to_days(range::INT) AS ts FROM range(30) WHERE range <> 24",
  );
  const { lake } = await scanned({ 't/0.parquet': rows });
  const days = (count) => Array.from({ length: count }, (_, i) => `2024-01-${String(i + 1).padStart(2, '0')}`);
  expect(await lake.find(`ts=${days(24)}`)).toMatchObject({ asset: 't', settledByReading: ['t'] });
  const { asset, nearest } = await lake.find(`ts=${days(26)}`);
  expect([asset, nearest[0].lacks]).toEqual([null, ['ts=2024-01-25']]);
});

test('what is lacking is named, with the likely column', async () => {
  const { lake } = await scanned(SPARSE);
  expect((await lake.find('sied=east')).nearest[0].lacks).toEqual(['the column sied (it has side)']);
  expect((await lake.find('side=east', { columns: ['total'] })).nearest[0].lacks).toEqual(['the column total']);
});

const COPIES = { 'a/k=1/0.parquet': ids(1, 2, 3), 'a/k=2/0.parquet': ids(4), 'b/k=1/0.parquet': ids(1) };

test('a wrong entry makes the search fall back to storage', async () => {
  const { lake } = await scanned(COPIES);
  rmSync(lake.path('a/k=1'), { recursive: true });
  expect(await lake.find('k=1')).toMatchObject({
    asset: 'b',
    fellBack: true,
    entriesLookedAt: 1,
    filesLookedAt: 2,
    stale: [{ asset: 'a', degree: 'coverage' }],
  });
});

test('a partition that the catalog has not seen yet is found', async () => {
  const { lake } = await scanned(COPIES);
  await lake.write({ 'b/k=3/0.parquet': ids(1) });
  expect(await lake.find('k=3')).toMatchObject({ asset: 'b', fellBack: true });
});

test('all ranks by cost, and other subjects are pointed out', async () => {
  const { lake } = await scanned(COPIES);
  expect(await lake.find('k=1')).toMatchObject({ asset: 'a', otherSubjects: [{ asset: 'b' }] });
  expect((await lake.find('k=1', { all: true, fileConstant: 10 })).answers).toMatchObject([
    { asset: 'b', cost: 12 },
    { asset: 'a', cost: 16 },
  ]);
  expect(await lake.find('k=1', { subject: 'b' })).toMatchObject({ asset: 'b', otherSubjects: [] });
});

test('an open dimension needs all that the subject holds, which may take several assets', async () => {
  const { lake } = await scanned(
    { 'e/side=east/k=1/0.parquet': ids(1), 'w/side=west/k=1/0.parquet': ids(2) },
    { subject: 'sales' },
  );
  expect(await lake.find('k=1')).toMatchObject({
    asset: null,
    together: [{ assets: ['e', 'w'], files: 2, overlap: false }],
  });
  rmSync(lake.path('w'), { recursive: true });
  expect((await lake.find('side=east,west')).together).toEqual([]);
});

test('only the asset that is picked is looked at in storage', async () => {
  const { lake } = await scanned(COPIES);
  await lake.write({ 'b/k=1/0.parquet': 'damaged, and never opened' });
  expect(await lake.find('k=1')).toMatchObject({ asset: 'a', stale: [], unchecked: [] });
});
