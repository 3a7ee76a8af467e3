import { FIXTURE, listed } from '@cadastre/testing/mql-cases';
import { startPostgres } from '@cadastre/testing/postgres';
import { newRegistry } from '@cadastre/testing/stores';
import pg from 'pg';
import { expect, test } from 'vitest';
import { importFrom } from '../transfer/import.ts';

test('files are joined to a table of run conditions', async () => {
  const database = await startPostgres();
  const client = new pg.Client(database);
  await client.connect();
  await client.query(`CREATE TABLE "Run conditions" (run int PRIMARY KEY, field real, seed bigint);
    INSERT INTO "Run conditions" VALUES (5141, 0.5, 9223372036854775807), (5142, 0.25, 1)`);
  await client.end();
  const join = { database, table: 'Run conditions', on: { run: 'core.runs' } };
  const registry = await newRegistry({ filters: { runs: join, broken: { ...join, table: 'nosuch' } } });
  await importFrom(registry, FIXTURE);
  const countOf = async (mql) => (await registry.count(mql)).count;
  expect(await countOf('filter runs()(files) where runs.field = 0.5')).toBe(23);
  expect(await countOf('filter runs()(files)')).toBe(394);
  expect(await countOf('filter runs(required = true)(files)')).toBe(
    await countOf('files where core.runs in (5141, 5142)'),
  );
  const [file] = await listed(registry.query('filter runs()(fids f001)', { metadata: true }));
  expect(file.metadata['runs.seed']).toBe(9223372036854775807n);
  await expect(countOf('filter broken()(files)')).rejects.toThrow(/The filter broken failed: .*nosuch/);
});
