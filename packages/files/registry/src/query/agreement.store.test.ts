import { jsonText } from '@cadastre/core/json';
import { evaluate } from '@cadastre/mql/memory';
import { orderOf } from '@cadastre/mql/plan';
import { planQuery } from '@cadastre/mql/planner';
import { FIXTURE, idOf, listed, runCases } from '@cadastre/testing/mql-cases';
import {
  DATASETS,
  FILE_COUNT,
  fidAt,
  fileQuery,
  metadata,
  size,
  testQuery,
  uniformMetadata,
} from '@cadastre/testing/mql-generators';
import { lowerThresholds, storeRegistry } from '@cadastre/testing/stores';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { importFrom } from '../transfer/import.ts';

const SEED = Number(process.env.SEED ?? 7);

test('every recorded case is answered', async () => {
  const registry = await storeRegistry();
  await importFrom(registry, FIXTURE);
  expect(await runCases((mql, options) => listed(registry.query(mql, options)))).toEqual({ cases: 323, wrong: [] });
});

async function generatedCatalog(registry, values = metadata) {
  const record = fc.record({
    metadata: values,
    size,
    creator: fc.constantFrom(null, 'a', 'Ü'),
    created_timestamp: fc.nat(3),
    retired: fc.nat(7).map((n) => n === 0),
    earlier: fc.array(fc.nat(), { maxLength: 2 }),
    datasets: fc.subarray(DATASETS),
  });
  const files = fc.sample(record, { seed: SEED, numRuns: FILE_COUNT }).map(({ earlier, ...file }, i) => ({
    ...file,
    fid: fidAt(i),
    namespace: 'n',
    name: `${'abc'[i % 3]}${i}`,
    parents: i ? earlier.map((n) => fidAt(n % i)) : [],
  }));
  const datasets = DATASETS.map((did) => ({ namespace: did[0], name: did[2] }));
  const dataset_children = [
    { parent: 'n:a', child: 'n:b' },
    { parent: 'n:b', child: 'm:a' },
  ];
  for (const name of ['n', 'm']) await registry.namespaces.create({ name });
  await registry.files.declare(files.map(({ retired, datasets, ...file }) => file));
  for (const [i, dataset] of datasets.entries()) {
    await registry.datasets.create(dataset, { files: files.filter((file) => file.datasets.includes(DATASETS[i])) });
  }
  for (const { parent, child } of dataset_children) await registry.datasets.addSubset(parent, child);
  await registry.files.updateMany({ files: files.filter(({ retired }) => retired) }, { retired: true });
  return { files, datasets, dataset_children };
}

/** Makes the same changes to the store and to the records in memory. */
async function change(registry, catalog, values = metadata, seed = SEED + 1) {
  const edits = fc.sample(fc.record({ metadata: values, size, retired: fc.boolean() }), { seed, numRuns: 30 });
  for (const [i, edit] of edits.entries()) {
    const file = catalog.files[(i * 7) % catalog.files.length];
    if (i % 5 === 0) {
      await registry.files.remove({ files: [file.fid] });
      catalog.files = catalog.files.filter((other) => other !== file);
      for (const other of catalog.files) other.parents = other.parents.filter((fid) => fid !== file.fid);
    } else if (i % 5 === 1) {
      await registry.files.update(file.fid, { metadata: edit.metadata, replace: true });
      file.metadata = edit.metadata;
    } else if (i % 5 === 2) {
      await registry.files.update(file.fid, { size: edit.size, retired: edit.retired, name: `renamed${seed}_${i}` });
      Object.assign(file, { size: edit.size, retired: edit.retired, name: `renamed${seed}_${i}` });
    } else if (i % 5 === 3) {
      await registry.files.update(file.fid, { metadata: edit.metadata, unset: ['k.b'] });
      file.metadata = { ...file.metadata, ...edit.metadata };
      delete file.metadata['k.b'];
    } else {
      await registry.datasets.removeFiles('n:a', { files: [file.fid] });
      file.datasets = file.datasets.filter((did) => did !== 'n:a');
    }
  }
}

async function compare(registry, catalog, seed, { tests = 150, sets = 80, tellingShare = 1 / 3 } = {}) {
  const queries = [
    ...fc.sample(testQuery, { seed, numRuns: tests }),
    ...fc.sample(fileQuery(), { seed, numRuns: sets }),
  ];
  let telling = 0;
  for (const [i, mql] of queries.entries()) {
    const options = { includeRetired: i % 4 === 0 };
    const expected = await evaluate(mql, catalog, options);
    const arranged = orderOf((await planQuery(mql)).files)
      ? (files) => files.map(idOf)
      : (files) => files.map(idOf).sort();
    expect(arranged(await listed(registry.query(mql, options))), mql).toEqual(arranged(expected));
    const { count, total_size } = await registry.count(mql, options);
    expect([count, BigInt(total_size)], mql).toEqual([
      expected.length,
      expected.reduce((sum, file) => sum + BigInt(file.size), 0n),
    ]);
    if (i % 5 === 0) {
      const paged = [];
      for (let cursor; cursor !== null; ) {
        const { items, next } = await registry.page(mql, { ...options, limit: 25, cursor });
        paged.push(...items);
        cursor = next;
      }
      expect(arranged(paged), mql).toEqual(arranged(expected));
    }
    if (expected.length > 0 && expected.length < 60) telling++;
  }
  expect(telling).toBeGreaterThan(queries.length * tellingShare);
  for (const key of ['k.a', 'k.b', 'plain']) {
    const values = catalog.files.map((file) => file.metadata[key]).filter((value) => value !== undefined);
    expect((await registry.keys.range(key)).count, key).toBe(values.length);
    const scalars = (all) => new Set(all.filter((value) => typeof value !== 'object').map(jsonText));
    expect(scalars((await registry.keys.values(key)).items), key).toEqual(scalars(values));
  }
}

/** The tables in which the embedded store looks for a key's values. */
async function expectKeptIn(registry, key, tables) {
  if (registry.store !== 'duckdb') return;
  const found = async () => {
    const [{ sql }] = (await registry.explain(`files where ${key} present`)).statements;
    return [/key_\d/.test(sql) ? 'column' : [], sql.includes('pairs') ? 'pairs' : []].flat();
  };
  await expect.poll(found, { timeout: 30_000, message: key }).toEqual(tables);
}

const FEWER = { tests: 100, sets: 25, tellingShare: 1 / 5 };

test('generated queries give what the evaluator gives, also after updates and deletes', async () => {
  const registry = await storeRegistry();
  const catalog = await generatedCatalog(registry);
  await compare(registry, catalog, SEED);
  await change(registry, catalog);
  await compare(registry, catalog, SEED + 1);
});

test.each([0, 1])('keys in columns give what the evaluator gives, also once other types come (%i)', async (i) => {
  lowerThresholds();
  const registry = await storeRegistry();
  const catalog = await generatedCatalog(registry, uniformMetadata[i]);
  await change(registry, catalog, uniformMetadata[i]);
  for (const key of ['k.a', 'k.b', 'plain']) await expectKeptIn(registry, key, ['column']);
  await compare(registry, catalog, SEED + 2 + i, FEWER);
  await change(registry, catalog, metadata, SEED + 2);
  await expectKeptIn(registry, 'k.a', ['column', 'pairs']);
  await compare(registry, catalog, SEED + 4 + i, FEWER);
});

test('keys of mixed types give what the evaluator gives, when only some have a column', async () => {
  lowerThresholds({ columns: 2 });
  const registry = await storeRegistry();
  const catalog = await generatedCatalog(registry);
  await change(registry, catalog);
  await expectKeptIn(registry, 'plain', ['column', 'pairs']);
  await expectKeptIn(registry, 'k.a', ['pairs']);
  await compare(registry, catalog, SEED + 6, FEWER);
});

test('a key is found all the while that it becomes frequent, and is forgotten with its last file', async () => {
  lowerThresholds({ column: { values: 40, shareOfFiles: 0, shareOfKey: 0 }, movedAtOnce: 50 });
  const registry = await storeRegistry();
  await registry.namespaces.create({ name: 'n' });
  const keys = Array.from({ length: 8 }, (_, i) => `late.k${i}`);
  const filesOf = (first, count) =>
    Array.from({ length: count }, (_, i) => ({
      did: `n:f${first + i}`,
      size: 1,
      metadata: Object.fromEntries(keys.map((key) => [key, first + i])),
    }));
  await registry.files.declare(filesOf(0, 30));
  await expectKeptIn(registry, 'late.k7', ['pairs']);
  let isMoved = false;
  const readers = keys.map(async (key, i) => {
    const mql = `files where ${key} < 30`;
    do expect(i % 2 ? (await registry.count(mql)).count : (await listed(registry.query(mql))).length).toBe(30);
    while (!isMoved);
  });
  const writer = registry.files.declare(filesOf(30, 60)).then(() => expectKeptIn(registry, 'late.k7', ['column']));
  await Promise.all([...readers, writer.finally(() => (isMoved = true))]);
  await registry.files.remove({ query: 'files where late.k0 > 0' });
  expect((await registry.keys.list()).items).toEqual(keys);
  await registry.files.remove({ files: ['n:f0'] });
  expect((await registry.keys.list()).items).toEqual([]);
});

test('a test after a limit never changes which files the limit takes', async () => {
  const registry = await storeRegistry();
  const catalog = await generatedCatalog(registry);
  // The fault that this guards against is a race, so one try would often pass.
  for (let i = 0; i < 40; i++) {
    const mql = `files ordered limit ${1 + (i % 4)} where plain != 10000000000000000000000001 order by k.b limit 30`;
    expect((await registry.count(mql)).count, mql).toBe((await evaluate(mql, catalog)).length);
  }
});

test('queries at the limits run', async () => {
  const registry = await storeRegistry();
  await importFrom(registry, FIXTURE);
  const many = (count, item, glue) => Array.from({ length: count }, (_, i) => item(i)).join(glue);
  const countOf = async (mql) => (await registry.count(mql)).count;
  const all = await countOf('files where core.event_count >= 0');
  expect(await countOf(`files where core.event_count in (${many(20_000, String, ',')})`)).toBe(all);
  expect(await countOf(`files where ${many(990, (i) => `core.event_count = ${i}`, ' or ')}`)).toBe(
    await countOf('files where core.event_count < 990'),
  );
  expect(await countOf(`files where ${many(990, (i) => `core.event_count != ${-1 - i}`, ' and ')}`)).toBe(all);
  expect(await countOf(`fids ${many(50_000, (i) => `f${String(i).padStart(3, '0')}`, ',')}`)).toBe(400);
  expect(await countOf(`files${many(450, (i) => ` - fids f${String(i + 11).padStart(3, '0')}`, '')}`)).toBe(9);
  expect(await countOf(`${many(24, () => 'parents(children(', '')}fids f001${many(48, () => ')', '')}`)).toBe(1);
  await registry.files.update('f400', { metadata: { 'x.text': `${'a'.repeat(50_000)}!` } });
  expect(await countOf('fids f400 where x.text ~ "^(a+)+$" or x.text ~ "^(a|aa|a?)*(a{1,200})b"')).toBe(0);
});
