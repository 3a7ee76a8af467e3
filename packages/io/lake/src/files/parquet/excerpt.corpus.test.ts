import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { withLease } from '@cadastre/storage/cache/lease';
import { openStorage } from '@cadastre/storage/schemes';
import { corpus } from '@cadastre/testing';
import { putFolder, useStores } from '@cadastre/testing/object-stores';
import { expect, test, vi } from 'vitest';
import { parquetExcerpter } from './excerpt.ts';

// So that small files are fetched in part too.
vi.mock('@cadastre/storage/cache/excerpt', () => ({ LEAST_EXCERPTED_BYTES: 1 }));

const stores = useStores(['GCS']);

test("each column of other writers' files has the same values in an excerpt", async () => {
  const folder = corpus('parquet-testing');
  await putFolder(stores.GCS, folder, 'corpus');
  const storage = await openStorage(`${stores.GCS.url}/corpus`);
  let excerpts = 0;
  await withEngine(async (engine) => {
    for (const name of readdirSync(folder, { recursive: true }).filter((one) => one.endsWith('.parquet'))) {
      const file = await storage.stat(name);
      const columns = await engine.texts(`DESCRIBE FROM ${literal(join(folder, name))}`).catch(() => []);
      for (const index of columns.slice(0, 12).keys()) {
        const digest = (path) =>
          engine
            .texts(`SELECT hash(list(hash(#${index + 1}))) FROM read_parquet(${literal(path)})`)
            .catch(() => 'failed');
        const excerpter = parquetExcerpter(() => ({ read: [index], tested: new Map() }));
        const [path] = await withLease((lease) => storage.localPaths([file], lease, excerpter));
        expect(await digest(path), `${name}, column ${index}`).toEqual(await digest(join(folder, name)));
        excerpts += Number(statSync(path).size !== file.bytes);
      }
    }
  });
  expect(excerpts).toBeGreaterThan(100);
});
