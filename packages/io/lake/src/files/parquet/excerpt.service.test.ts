import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from '@cadastre/core/collections';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { withLease } from '@cadastre/storage/cache/lease';
import { openStorage } from '@cadastre/storage/schemes';
import { folderWith, parquet, tempFolder } from '@cadastre/testing';
import { countBytes, STORE_NAMES, useStores } from '@cadastre/testing/object-stores';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parquetExcerpter } from './excerpt.ts';
import { i64Field, readStruct, readStructs, structField, structsField } from './thrift.ts';

const stores = useStores();
const COLUMN_BYTES = 400_000;

/** Eight columns that do not compress, so that their sizes are known. */
async function wideFile() {
  const columns = [...'abcdefgh'].map((name, i) => `hash(range, ${i}) AS ${name}`);
  const folder = await folderWith({ 'a.parquet': parquet(`SELECT ${columns} FROM range(${COLUMN_BYTES / 8})`) });
  return join(folder, 'a.parquet');
}

const sumOf = (path, column) =>
  withEngine((engine) => engine.texts(`SELECT sum(${column}) FROM read_parquet(${literal(path)})`));

async function setUp(store, change = (content) => content) {
  const [key, cache, source] = [`${randomUUID()}.parquet`, tempFolder(), await wideFile()];
  vi.stubEnv('CADASTRE_CACHE_DIR', cache);
  await store.put(key, change(readFileSync(source)));
  const storage = await openStorage(store.url);
  const file = await storage.stat(key);
  const excerpt = async (read, own = file) => {
    const excerpter = parquetExcerpter(() => ({ read, tested: new Map() }));
    return (await withLease((lease) => storage.localPaths([own], lease, excerpter)))[0];
  };
  return { key, cache, source, file, excerpt };
}

describe.each(STORE_NAMES)('%s', (name) => {
  test('a column is fetched once, and one that was not fetched cannot be read', async () => {
    const { source, excerpt } = await setUp(stores[name]);
    const count = countBytes(stores[name]);
    const first = await excerpt([1, 6]);
    for (const column of ['b', 'g']) expect(await sumOf(first, column)).toEqual(await sumOf(source, column));
    await expect(sumOf(first, 'a')).rejects.toThrow('Invalid');
    expect(await excerpt([6])).toBe(first);
    const second = await excerpt([0, 6]);
    for (const column of ['a', 'g']) expect(await sumOf(second, column)).toEqual(await sumOf(source, column));
    expect([count.requests, Math.round(count.bytes / COLUMN_BYTES)]).toEqual([4, 3]);
  });

  test.each([true, false])('ranges of two versions are never joined, with a stamp: %s', async (hasStamp) => {
    const { key, source, file, excerpt } = await setUp(stores[name]);
    const own = hasStamp ? file : { ...file, stamp: undefined };
    await excerpt([0], own);
    // One value of the first column changes, and the size does not.
    const content = readFileSync(source);
    content[1000] ^= 1;
    const newer = join(await folderWith({ newer: content }), 'newer');
    await stores[name].put(key, content);
    await expect(excerpt([0, 1], own)).rejects.toThrow(/cannot be read: it (changed|is no longer there)/);
    if (!hasStamp) expect(await sumOf(await excerpt([0, 1], own), 'a')).toEqual(await sumOf(newer, 'a'));
  });
});

test('a fetch that fails half way leaves nothing to be read, and an answer that breaks off is asked for again', async () => {
  const { relay, refusals } = stores.S3;
  const { source, cache, excerpt } = await setUp(stores.S3);
  let requests = 0;
  relay.intercept(() => (++requests === 3 ? refusals.denied : undefined));
  await expect(excerpt([0, 7])).rejects.toThrow('access is denied');
  expect(readdirSync(cache)).toEqual([expect.stringMatching(/\.footer$/)]);
  relay.intercept(async (_, pass) => (++requests === 5 ? { ...(await pass()), ending: 'cut' } : undefined));
  const path = await excerpt([0, 7]);
  for (const column of ['a', 'h']) expect(await sumOf(path, column)).toEqual(await sumOf(source, column));
});

test('queries that fill the cache at once, or after parts of it were evicted, each get their columns', async () => {
  const { source, cache, excerpt } = await setUp(stores.GCS);
  const wanted = [[0, 1], [0, 1], [1, 2], [3]];
  for (const evicted of [/\.footer$/, /\.excerpts$/, /\.\w{40}$/, undefined]) {
    const paths = await Promise.all(wanted.map((read) => excerpt(read)));
    for (const [i, path] of paths.entries()) {
      const columns = wanted[i].map((index) => 'abcd'[index]).join(' // 2 + ');
      expect(await sumOf(path, `${columns} // 2`)).toEqual(await sumOf(source, `${columns} // 2`));
    }
    for (const name of readdirSync(cache)) if (evicted?.test(name)) rmSync(join(cache, name));
  }
});

test('the limit of the cache counts what is fetched, and not the size of the files', async () => {
  const { cache, excerpt } = await setUp(stores.GCS);
  vi.stubEnv('CADASTRE_CACHE_MB', '1');
  onTestFinished(() => void vi.stubEnv('CADASTRE_CACHE_MB', undefined));
  for (let i = 0; i < 8; i++) {
    await excerpt([i]);
    expect(sum(readdirSync(cache), (name) => statSync(join(cache, name)).size)).toBeLessThan(1e6);
  }
  await expect(excerpt([0, 1, 2])).rejects.toThrow('the cache is limited to 1');
});

/** Changes a field of the first chunk's ColumnMetaData. */
const withChunkField = (number, value) => (content) => {
  const start = content.length - 8 - content.readUInt32LE(content.length - 8);
  const file = readStruct(content.subarray(start));
  const [group] = readStructs(file.get(4).bytes);
  const chunks = readStructs(group.get(1).bytes);
  chunks[0].set(3, structField(readStruct(chunks[0].get(3).bytes).set(number, i64Field(value))));
  const { bytes } = structField(file.set(4, structsField([group.set(1, structsField(chunks))])));
  const trailer = Buffer.from('....PAR1');
  trailer.writeUInt32LE(bytes.length);
  return Buffer.concat([content.subarray(0, start), bytes, trailer]);
};

test.each([
  ['understates its size', withChunkField(7, COLUMN_BYTES - 5000), false],
  ['has a dictionary at 0', withChunkField(11, 0), false],
  ['overlaps the next', withChunkField(7, COLUMN_BYTES + 5000), true],
])('a chunk that %s is read as DuckDB reads it', async (_, change, isWhole) => {
  const { source, file, excerpt } = await setUp(stores.GCS, change);
  const path = await excerpt([0, 5]);
  expect([await sumOf(path, 'a'), statSync(path).size === file.bytes]).toEqual([await sumOf(source, 'a'), isWhole]);
});
