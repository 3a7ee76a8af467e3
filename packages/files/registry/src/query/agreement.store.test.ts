import { evaluate } from '@cadastre/mql/memory';
import { orderOf } from '@cadastre/mql/plan';
import { planQuery } from '@cadastre/mql/planner';
import { FIXTURE, idOf, listed, runCases } from '@cadastre/testing/mql-cases';
import { DATASETS, FILE_COUNT, fidAt, fileQuery, metadata, size, testQuery } from '@cadastre/testing/mql-generators';
import { storeRegistry } from '@cadastre/testing/stores';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { importFrom } from '../transfer/import.ts';

const SEED = Number(process.env.SEED ?? 7);

test('every recorded case is answered', async () => {
  const registry = await storeRegistry();
  await importFrom(registry, FIXTURE);
  expect(await runCases((mql, options) => listed(registry.query(mql, options)))).toEqual({ cases: 323, wrong: [] });
});

async function generatedCatalog(registry) {
  const record = fc.record({
    metadata,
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
async function change(registry, catalog) {
  const edits = fc.sample(fc.record({ metadata, size, retired: fc.boolean() }), { seed: SEED + 1, numRuns: 30 });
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
      await registry.files.update(file.fid, { size: edit.size, retired: edit.retired, name: `renamed${i}` });
      Object.assign(file, { size: edit.size, retired: edit.retired, name: `renamed${i}` });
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

async function compare(registry, catalog, seed) {
  const queries = [...fc.sample(testQuery, { seed, numRuns: 150 }), ...fc.sample(fileQuery(), { seed, numRuns: 80 })];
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
  expect(telling).toBeGreaterThan(queries.length / 3);
}

test('generated queries give what the evaluator gives, also after updates and deletes', async () => {
  const registry = await storeRegistry();
  const catalog = await generatedCatalog(registry);
  await compare(registry, catalog, SEED);
  await change(registry, catalog);
  await compare(registry, catalog, SEED + 1);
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
