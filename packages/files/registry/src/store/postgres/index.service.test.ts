import { startPostgres } from '@cadastre/testing/postgres';
import { newRegistry } from '@cadastre/testing/stores';
import pg from 'pg';
import { expect, test } from 'vitest';

test('a range over an indexed key is read through its index', async () => {
  const database = await startPostgres();
  const registry = await newRegistry({ database });
  await registry.namespaces.create({ name: 'lab' });
  await registry.files.declare(
    Array.from({ length: 20_000 }, (_, i) => ({ did: `lab:f${i}`, size: 1, metadata: { 'core.time': i } })),
  );
  await registry.categories.create({ path: 'core', definitions: { time: { indexed: true } } });
  const client = new pg.Client({ connectionString: database, options: '-c search_path=cadastre_registry' });
  await client.connect();
  try {
    for (const range of ['in 9000:9500', '>= 9000 and core.time < 9500 and not other = 1', '> 19500']) {
      const [{ sql, parameters }] = (await registry.explain(`files where core.time ${range}`)).statements;
      expect(JSON.stringify((await client.query(`EXPLAIN ${sql}`, parameters)).rows), range).toMatch(
        /Index Scan on key_/,
      );
    }
  } finally {
    await client.end();
  }
});
