import { join } from 'node:path';
import { tempFolder } from '@cadastre/testing';
import { listed } from '@cadastre/testing/mql-cases';
import { expect, onTestFinished, test } from 'vitest';
import { read, streamBytes } from './database.ts';
import { openDuckDB } from './duckdb.ts';

async function newDatabase() {
  const database = await openDuckDB(join(tempFolder(), 'test.duckdb'));
  onTestFinished(() => database.close());
  return database;
}

test('a stream that fails after its first rows throws, and a complete one does not', async () => {
  const database = await newDatabase();
  const upTo = (count) =>
    read(database, (session) =>
      listed(session.stream(`SELECT if(i < 900000, i, error('late')) FROM range(${count}) t(i)`)),
    );
  expect((await upTo(5000)).flat()).toHaveLength(5000);
  await expect(upTo(1_000_000)).rejects.toThrow('its result is incomplete');
});

test('a stream of bytes is the text of its rows, whether short, long, repeated or sorted', async () => {
  const database = await newDatabase();
  const bytesOf = (sql) => read(database, async (session) => Buffer.concat(await listed(streamBytes(session, sql))));
  const texts = "SELECT repeat('é' || i, i % 9) AS text FROM range(5000) t(i)";
  for (const sql of [texts, `${texts} ORDER BY text`, "SELECT 'the same long text' FROM range(3000)"]) {
    const rows = await read(database, (session) => session.rows(sql));
    expect(String(await bytesOf(sql))).toBe(rows.join(''));
  }
  await expect(bytesOf('SELECT NULL::TEXT')).rejects.toThrow('A null has no bytes');
});

test('a statement that runs again sees new rows and columns, though it first found that none could match', async () => {
  const database = await newDatabase();
  const write = (sql) => database.write((transaction) => transaction.run(sql));
  const found = () =>
    read(database, async (session) => [
      await session.rows('SELECT *, $1::TEXT FROM t WHERE n > 10', ['x']),
      (await listed(session.stream('FROM t WHERE n > 10'))).flat(),
    ]);
  await write('CREATE TABLE t AS SELECT 1 AS n');
  expect(await found()).toEqual([[], []]);
  await write('INSERT INTO t VALUES (20)');
  expect(await found()).toEqual([[[20, 'x']], [[20]]]);
  await write('ALTER TABLE t ADD COLUMN m INTEGER DEFAULT 3');
  expect(await found()).toEqual([[[20, 3, 'x']], [[20, 3]]]);
});
