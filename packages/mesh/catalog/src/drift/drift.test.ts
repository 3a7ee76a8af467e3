import { renameSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { parquet } from '@cadastre/testing';
import { scanned } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';
import { standings } from '../state/verifications.ts';

const row = (id) => parquet(`SELECT ${id} AS id`);
const FILES = { 'sales/t/k=1/0.parquet': row(1), 'sales/t/k=2/0.parquet': row(2), 'u/part-0.parquet': row(3) };
const remove = (path) => rmSync(path, { recursive: true });

test.each([
  ['absent', (lake) => remove(lake.path('sales/t')), { what: 'files', entry: '2', storage: 'nothing' }],
  [
    'schema',
    (lake) => lake.write({ 'sales/t/k=3/0.parquet': parquet("SELECT 1 AS id, 'x' AS more") }),
    { what: 'column more', entry: 'none', storage: 'VARCHAR' },
  ],
  [
    'coverage',
    (lake) => remove(lake.path('sales/t/k=2')),
    { what: 'k', entry: '2 values', storage: '1 value, without 2' },
  ],
  ['estimate', (lake) => lake.write({ 'sales/t/k=1/1.parquet': row(4) }), { what: 'files', entry: '2', storage: '3' }],
  ['estimate', (lake) => lake.write({ 'sales/t/k=1/0.parquet': row(9) }), { what: 'content' }],
])('drift gives the worst degree, %s, and refresh mends it', async (degree, change, difference) => {
  const { lake } = await scanned(FILES);
  await change(lake);
  const { stale } = await lake.drift();
  expect(stale).toMatchObject([{ asset: 't', degree }]);
  expect(stale[0].differences[0]).toMatchObject(difference);
  await lake.refresh();
  expect((await lake.drift()).stale).toEqual([]);
});

test('a file that was only touched is no drift', async () => {
  const { lake } = await scanned(FILES);
  utimesSync(lake.path('u/part-0.parquet'), 1, 1);
  expect((await lake.drift()).stale).toEqual([]);
});

test('refresh opens only the files that changed, and finds new tables', async () => {
  const { lake } = await scanned(FILES);
  expect(await lake.refresh()).toMatchObject({ filesOpened: 0, updated: [] });
  await lake.write({ 'sales/t/k=3/0.parquet': row(3), 'v/part-0.parquet': row(1) });
  expect(await lake.refresh()).toMatchObject({ filesOpened: 2, added: ['v'], updated: ['t'] });
});

test('a lake root that is gone is unchecked, and refresh removes nothing', async () => {
  const { lake } = await scanned(FILES);
  renameSync(lake.root, `${lake.root}.away`);
  expect(await lake.drift()).toMatchObject({ stale: [], unchecked: [{ asset: 't' }, { asset: 'u' }] });
  expect(await lake.refresh()).toMatchObject({ removed: [], unchecked: [{ asset: 't' }, { asset: 'u' }] });
  expect(lake.catalog.require('t')).toMatchObject({ rows: 2, error: expect.stringContaining('is not there') });
  renameSync(`${lake.root}.away`, lake.root);
  await lake.refresh();
  expect(lake.catalog.require('t').error).toBeUndefined();
});

test.each(['sales', 'sales/t', 'sales/t/k=2'])(
  'when %s cannot be listed, only the complete part of the scan may remove',
  async (path) => {
    const { lake } = await scanned(FILES);
    remove(lake.path(path));
    symlinkSync(lake.path('unmounted'), lake.path(path));
    remove(lake.path('u'));
    expect(await lake.drift()).toMatchObject({
      stale: [{ asset: 'u', degree: 'absent' }],
      unchecked: [{ asset: 't' }],
    });
    expect(await lake.refresh()).toMatchObject({ removed: ['u'], unchecked: [{ asset: 't' }] });
    expect(lake.catalog.require('t').files).toBe(2);
  },
);

test('a file that stops being readable leaves the last good entry, with the error attached', async () => {
  const { lake } = await scanned({ ...FILES, 'sales/t/k=3/0.parquet': parquet("SELECT 1 AS id, 'x' AS only_here") });
  await lake.write({ 'sales/t/k=3/0.parquet': 'PAR1 half written' });
  expect((await lake.refresh()).refused).toMatchObject([{ asset: 't' }]);
  expect(lake.catalog.require('t')).toMatchObject({
    files: 3,
    columns: [{ name: 'id' }, { name: 'only_here' }, { name: 'k' }],
    error: expect.stringContaining('k=3/0.parquet'),
  });
});

test('when a parent folder goes, all its tables are absent and are removed', async () => {
  const { lake } = await scanned({ ...FILES, 'sales/w/part-0.parquet': row(1) });
  remove(lake.path('sales'));
  expect((await lake.drift()).stale).toMatchObject([
    { asset: 't', degree: 'absent' },
    { asset: 'w', degree: 'absent' },
  ]);
  expect((await lake.refresh()).removed).toEqual(['t', 'w']);
});

test('an entry shows when it was last seen to be true', async () => {
  const { lake } = await scanned(FILES);
  const standing = (name) => standings(lake.workspace)(lake.catalog.require(name));
  const first = standing('t').verifiedAt;
  await lake.write({ 'sales/t/k=3/0.parquet': row(3) });
  await lake.drift();
  expect(standing('t')).toEqual({ verifiedAt: first, status: 'coverage', comparedAt: expect.any(String) });
  expect(standing('t').comparedAt > first).toBe(true);
  expect(standing('u').verifiedAt > first).toBe(true);
});
