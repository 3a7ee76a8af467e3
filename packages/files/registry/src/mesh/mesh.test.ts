import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { forget } from '@cadastre/catalog/scan/forget';
import { scan } from '@cadastre/catalog/scan/scan';
import { refresh } from '@cadastre/catalog/scan/update';
import { PackedRecord } from '@cadastre/lake/file-index/packed-record';
import { folderWith, parquet, writeFiles } from '@cadastre/testing';
import { copiesAt } from '@cadastre/testing/lake';
import { listed } from '@cadastre/testing/mql-cases';
import { newRegistry } from '@cadastre/testing/stores';
import { Workspace } from '@cadastre/workspace/workspace';
import { expect, test, vi } from 'vitest';

const rows = (from, to) => parquet(`SELECT i AS id, 'u' || i AS email FROM range(${from}, ${to}) t(i)`);

test('each asset is a read-only dataset that follows the catalog', async () => {
  const root = await folderWith({
    'lake/orders/period=2026-06/a.parquet': rows(0, 5),
    'lake/orders/period=2026-07/a.parquet': rows(5, 12),
  });
  const [registry, workspace] = [await newRegistry({}, root), new Workspace(root)];
  const found = (mql) => listed(registry.query(mql, { metadata: true }));
  await scan(workspace, join(root, 'lake'));
  const [july, ...others] = await found('files from mesh:orders where partition.period = "2026-07"');
  expect(others).toEqual([]);
  expect(july).toMatchObject({
    name: 'lake/orders/period=2026-07/a.parquet',
    metadata: { 'file.rows': 7, 'min.id': 5, 'max.id': 11, 'min.email': 'u10' },
  });
  expect(await found(`files mesh:"${july.name}"`)).toEqual([july]);
  for (const attempt of [
    () => registry.files.update(july.fid, { size: 1 }),
    () => registry.datasets.remove('mesh:orders'),
    () => registry.files.declare([{ did: 'mesh:x', size: 1 }]),
  ]) {
    await expect(attempt()).rejects.toThrow('read-only');
  }

  await registry.namespaces.create({ name: 'lab' });
  await registry.files.declare([{ did: 'lab:report', size: 1, parents: [july.fid] }]);
  rmSync(join(root, 'lake/orders/period=2026-07'), { recursive: true });
  await writeFiles(root, {
    'lake/orders/period=2026-08/a.parquet': rows(20, 21),
    'entities/orders.yaml': JSON.stringify({
      entity: 'orders',
      description: 'Orders',
      owner: 'shop',
      classification: 'internal',
      sources: { lakehouse: { table: 'orders', table_type: 'event' } },
      lineage: { upstream: [] },
      fields: [{ name: 'email', data_type: 'VARCHAR', is_pii: true, is_nullable: false }],
    }),
  });
  await refresh(workspace);
  expect(
    (await found('files from mesh:orders order by partition.period')).map(({ metadata }) => metadata['min.id']),
  ).toEqual([0, 20]);
  expect((await registry.keys.list({ prefix: 'min.' })).items).toEqual(['min.id']);
  expect(await registry.files.get(july.fid, { provenance: true })).toMatchObject({
    retired: true,
    children: [{ name: 'report' }],
  });

  await forget(workspace, 'orders');
  expect(await found('datasets matching mesh:*')).toEqual([]);
  expect((await found('files')).map(({ name }) => name)).toEqual(['report']);
});

test('a large asset follows the catalog by the segments that changed', async () => {
  const pathOf = (day) => `lake/t/day=${day}/part-0.parquet`;
  const root = await folderWith(await copiesAt([...Array(3000).keys()].map(pathOf)));
  const [registry, workspace] = [await newRegistry({}, root), new Workspace(root)];
  const names = async (where) => (await listed(registry.query(`files from mesh:t ${where}`))).map(({ name }) => name);
  await scan(workspace, join(root, 'lake'));
  expect(await names('')).toHaveLength(3000);

  await writeFiles(root, { [pathOf(3000)]: rows(50, 51), [pathOf(301)]: rows(60, 61) });
  await refresh(workspace);
  const described = vi.spyOn(PackedRecord.prototype, 'statsAt');
  expect((await names('where min.id >= 50')).sort()).toEqual([pathOf(3000), pathOf(301)]);
  const segment = new Set(described.mock.contexts).size;
  described.mockRestore();
  expect(segment).toBeGreaterThan(1);
  expect(segment).toBeLessThan(2000);

  rmSync(join(root, 'lake/t/day=1500'), { recursive: true });
  await writeFiles(root, { [pathOf(9000)]: rows(70, 71) });
  await refresh(workspace);
  expect(await names('where partition.day in (1499, 1500, 9000) order by partition.day')).toEqual(
    [1499, 9000].map(pathOf),
  );
  expect(await registry.datasets.get('mesh:t')).toMatchObject({ file_count: 3001 });
  expect(await listed(registry.query('files'))).toHaveLength(3001);
});
