import { join } from 'node:path';
import { scan } from '@cadastre/catalog/scan/scan';
import { tempFolder } from '@cadastre/testing';
import { TestLake } from '@cadastre/testing/lake';
import { putFolder, STORE_NAMES, useStores } from '@cadastre/testing/object-stores';
import { ORDER_TABLES } from '@cadastre/testing/order-tables';
import { expect, test } from 'vitest';

const stores = useStores();

test.each(STORE_NAMES)('Delta and Iceberg tables with deletes are read on %s', async (name) => {
  const { url } = stores[name];
  // Writers name their files by other schemes than the one that is stored.
  const written = url.replace('s3:', 's3a:').replace('abfss:', 'wasbs:').replace('.dfs.', '.blob.');
  const folder = tempFolder();
  for (const [format, write] of Object.entries(ORDER_TABLES))
    await write(join(folder, format), `${written}/tables/${format}`);
  await putFolder(stores[name], folder, 'tables');
  const lake = new TestLake();
  expect(await scan(lake.workspace, `${url}/tables`)).toMatchObject({
    failed: 0,
    assets: [{ rows: 16 }, { rows: 16 }],
  });
  for (const format of Object.keys(ORDER_TABLES))
    expect(await lake.rows(`SELECT count(*), sum(amount) FROM ${format}`)).toEqual([[16, 72]]);
  expect(await lake.drift()).toMatchObject({ entries: 2, stale: [], unchecked: [] });
});
