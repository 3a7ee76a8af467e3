import { join } from 'node:path';
import { tempFolder } from '@cadastre/testing';
import { listed } from '@cadastre/testing/mql-cases';
import { expect, onTestFinished, test } from 'vitest';
import { read } from './database.ts';
import { openDuckDB } from './duckdb.ts';

test('a stream that fails after its first rows throws, and a complete one does not', async () => {
  const database = await openDuckDB(join(tempFolder(), 'test.duckdb'));
  onTestFinished(() => database.close());
  const upTo = (count) =>
    read(database, (session) =>
      listed(session.stream(`SELECT if(i < 900000, i, error('late')) FROM range(${count}) t(i)`)),
    );
  expect((await upTo(5000)).flat()).toHaveLength(5000);
  await expect(upTo(1_000_000)).rejects.toThrow('its result is incomplete');
});
