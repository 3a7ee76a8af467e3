import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { parseJson } from '@cadastre/core/json';
import { folderWith, tempFolder } from '@cadastre/testing';
import { FIXTURE, listed, runCases } from '@cadastre/testing/mql-cases';
import { lowerThresholds, newRegistry, storeRegistry } from '@cadastre/testing/stores';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BATCH, Batches, importFrom } from './import.ts';

const exported = async (registry) => (await listed(registry.transfer.export())).flat();
const withoutAudit = (lines) => lines.map(parseJson).filter(({ type }) => type !== 'audit');
const record = (i, more) => JSON.stringify({ namespace: 'lab', name: `f${i}`, size: i, metadata: { n: i }, ...more });

function saved(content, name = 'input.jsonl') {
  const path = join(tempFolder(), name);
  writeFileSync(path, content);
  return path;
}

function batchesOf(records) {
  const before = BATCH.records;
  onTestFinished(() => void Object.assign(BATCH, { records: before }));
  BATCH.records = records;
}

/** Leaves the first two batches of an input in the registry. */
async function cutOff(registry, path) {
  const onProgress = (records) => {
    if (records === 2 * BATCH.records) throw new Error('cut off');
  };
  await expect(importFrom(registry, path, { onProgress })).rejects.toThrow('cut off');
}

const numbered = (count, more = () => ({})) =>
  Array.from({ length: count }, (_, i) => record(i, { fid: `id${i}`, ...more(i) }));

test('export and import lose nothing, from DuckDB to this store and back', async () => {
  const [first, second, third] = [await newRegistry(), await storeRegistry(), await newRegistry()];
  await importFrom(first, FIXTURE);
  await first.users.create({ name: 'keeper', password: 'a long password', admin: true });
  await first.roles.create({ name: 'prod', members: ['keeper'] });
  await first.categories.create({ path: 'x', definitions: { v: { type: 'int', indexed: true } } });
  await first.as('keeper').files.update('f400', { retired: true, metadata: { huge: 1e300, 'tab\t': '\\N' } });
  const original = await exported(first);
  await importFrom(second, saved(original.join('\n')));
  await importFrom(third, saved(gzipSync((await exported(second)).join('\n')), 'again.jsonl.gz'));
  const last = await exported(third);
  expect(withoutAudit(last)).toEqual(withoutAudit(original));
  expect((await third.audit({ user: 'keeper' })).items).toEqual((await first.audit({ user: 'keeper' })).items);
  expect(await third.identities.checkPassword('keeper', 'a long password')).toBe(true);
  expect(await importFrom(third, saved(original.join('\n')))).toMatchObject({ added: {}, warnings: [] });
});

test('an import that is cut off shows nothing, and repeating it adds nothing', async () => {
  batchesOf(1500);
  const registry = await storeRegistry();
  const total = 3500;
  const lines = Array.from({ length: total }, (_, i) =>
    record(i, { datasets: ['lab:all'], parents: i === 0 ? [`lab:f${total - 1}`] : [] }),
  );
  const path = saved(
    [JSON.stringify({ type: 'dataset', namespace: 'lab', name: 'all', frozen: true }), ...lines].join('\n'),
  );
  const onProgress = () => {
    throw new Error('cut off');
  };
  await expect(importFrom(registry, path, { onProgress })).rejects.toThrow('cut off');
  expect(await exported(registry)).toHaveLength(1);
  expect((await registry.keys.list()).items).toEqual([]);
  expect(await importFrom(registry, path)).toMatchObject({
    resumedAt: 1500,
    present: 0,
    added: { file: total, link: 1 },
  });
  expect((await importFrom(registry, path)).added).toEqual({});
  expect(await registry.count('files from lab:all where n >= 0')).toMatchObject({
    count: total,
    total_size: (total * (total - 1)) / 2,
  });
  expect((await listed(registry.query('parents(files)'))).map(({ name }) => name)).toEqual([`f${total - 1}`]);
});

test('keys that get columns in the middle of an import, or of a restore, answer every recorded case', async () => {
  batchesOf(90);
  lowerThresholds({ movedAtOnce: 10_000, column: { values: 100, shareOfFiles: 0, shareOfKey: 0 } });
  const [imported, restored] = [await storeRegistry(), await newRegistry()];
  await importFrom(imported, FIXTURE);
  const lines = await exported(imported);
  async function* pieces() {
    yield { lines };
  }
  const nothing = async () => {};
  const options = { name: 'backup', beforeLoad: nothing, beforeCommit: nothing, afterCommit: nothing };
  await restored.replace(new Batches({ name: 'backup', asIs: true, pieces }), options);
  expect((await restored.explain('files where core.event_count > 0')).statements[0].sql).toMatch(/key_\d/);
  for (const registry of [imported, restored])
    expect(await runCases((mql, asked) => listed(registry.query(mql, asked)))).toMatchObject({ wrong: [] });
});

test('an input that was fixed goes on from the first batch that differs', async () => {
  batchesOf(10);
  const registry = await storeRegistry();
  const lines = numbered(45);
  await expect(importFrom(registry, saved(lines.with(33, record(33, { size: -1 })).join('\n')))).rejects.toThrow(
    /jsonl:34 .*size/,
  );
  const fixed = lines.with(25, record(25, { metadata: { other: [1, 2] } })).slice(0, 28);
  expect(await importFrom(registry, saved(fixed.join('\n')))).toMatchObject({ resumedAt: 20, added: { file: 28 } });
  expect(await registry.count('files where n >= 0')).toMatchObject({ count: 27 });
  expect(await registry.count('files where other = 2')).toMatchObject({ count: 1, total_size: 25 });
});

test('an import that goes on meets the files, rules and flags of now', async () => {
  batchesOf(10);
  const registry = await storeRegistry();
  const path = saved(numbered(25, (i) => ({ datasets: ['lab:all'], metadata: { n: i, [`own.k${i}`]: 1 } })).join('\n'));
  await cutOff(registry, path);
  await registry.namespaces.create({ name: 'lab' });
  await registry.files.declare([
    { did: 'lab:f3', fid: 'id3', size: 1000 },
    { did: 'lab:f4', fid: 'other', size: 4 },
  ]);
  await expect(importFrom(registry, path)).rejects.toThrow(/jsonl:5 .*The file other has this name already/);
  await registry.files.remove({ files: ['other'] });
  await registry.categories.create({ path: '.', definitions: { n: { min: 1 } } });
  await expect(importFrom(registry, path)).rejects.toThrow(/jsonl:1 .*Use at least 1/);
  await registry.categories.remove('.');
  await registry.datasets.create({ namespace: 'lab', name: 'all', file_meta_requirements: { n: { max: 11 } } });
  await expect(importFrom(registry, path)).rejects.toThrow(/jsonl:13 .*A requirement of lab:all/);
  await registry.datasets.update('lab:all', { file_meta_requirements: {}, frozen: true });
  await expect(importFrom(registry, path)).rejects.toThrow(/jsonl:1 .*frozen/);
  await registry.datasets.update('lab:all', { frozen: false });
  expect(await importFrom(registry, path)).toEqual({
    resumedAt: 20,
    added: { file: 24 },
    present: 1,
    warnings: [expect.stringContaining('lab:f3 with other content')],
  });
  expect(await registry.count('files from lab:all')).toMatchObject({ count: 25, total_size: 300 - 3 + 1000 });
  expect((await registry.keys.list({ prefix: 'own.k' })).items).toHaveLength(24);
});

test('a file that a later batch repeats is stored once, and joins the datasets of both records', async () => {
  batchesOf(10);
  const registry = await storeRegistry();
  const again = record(2, { datasets: ['lab:b'], parents: ['id1'] });
  const lines = [...numbered(25, () => ({ datasets: ['lab:a'] })), again];
  expect(await importFrom(registry, saved(lines.join('\n')))).toMatchObject({
    added: { file: 25 },
    present: 1,
    warnings: [],
  });
  expect(await listed(registry.query('join(files from lab:a, files from lab:b, children(fids id1))'))).toMatchObject([
    { fid: 'id2' },
  ]);
});

test('bad input is named by file and line, and nothing is stored', async () => {
  const registry = await storeRegistry();
  const fixture = readFileSync(FIXTURE, 'utf8');
  for (const [content, message] of [
    [
      [record(1), '', '{"name": oops}', record(2, { size: 'big' })].join('\n'),
      /input.jsonl:3: This is not JSON.*\n.*input.jsonl:4 \(lab:f2\): size: Expected a whole number/,
    ],
    [record(1, { parents: ['lab:gone'] }), /neither the input nor the registry has: lab:gone/],
    [[record(1, { parents: ['lab:f2'] }), record(2, { parents: ['lab:f1'] })].join('\n'), /1 cycle/],
    [record(1, { namespace: 'mesh' }), /mirrors the catalog/],
    [fixture.slice(0, fixture.length / 2), /ends before its JSON does/],
    ['{"files": [], "dataset": [{"name": "x"}]}', /Unknown list "dataset". Did you mean "datasets"/],
    ['[1, 2]', /not a record/],
    ['{"type":"cadastre-registry","formatVersion":99}', /Upgrade Cadastre/],
    ['', /is empty/],
  ]) {
    await expect(importFrom(registry, saved(content))).rejects.toThrow(message);
  }
  expect(await exported(registry)).toHaveLength(1);
});

test('JSON reads alike however it is laid out', async () => {
  const records = [0, 1].map((i) => JSON.parse(record(i, { metadata: { text: `é "}]\\ ${'\\'.repeat(40_000)}` } })));
  const pretty = (value) => JSON.stringify(value, null, 2);
  for (const content of [
    `\ufeff${records.map((one) => JSON.stringify(one)).join('\r\n')}\r\n\r\n`,
    Buffer.from(`\ufeff${pretty(records)}`, 'utf16le'),
    records.map(pretty).join('\n'),
    JSON.stringify({ files: records, about: 'a [note]', namespaces: [{ name: 'lab' }] }),
  ]) {
    const registry = await newRegistry();
    await importFrom(registry, saved(content));
    expect(await listed(registry.query('files ordered', { metadata: true }))).toMatchObject(records);
  }
});

test("SAM's tables give typed metadata and lineage", async () => {
  const registry = await storeRegistry();
  const folder = await folderWith({
    'a.csv':
      '\ufeffExported files\r\nFILE_ID;File Name;file_size;checksum;create_date;tier\r\n1;raw.root;9007199254740993;adler32:ABC;2019-05-01 10:00:00;raw\r\n2;reco.root;5;;;reco\r\n',
    'b.csv':
      'file,name,value\n1,run,7\n1,run,8\nreco.root,run,9\n1,code,007\n2,code,12\n1,seed,9223372036854775807\n2,ok,TRUE\n2,note,"a, ""b"""\n',
    'c.csv': 'parent,child\nraw.root,2\n',
  });
  await expect(importFrom(registry, folder)).rejects.toThrow('give --namespace');
  expect((await importFrom(registry, folder, { namespace: 'sam' })).warnings).toEqual([
    expect.stringContaining('code is stored as text'),
  ]);
  const files = await listed(registry.query('fids 1, 2 ordered', { metadata: true, provenance: true }));
  expect(files[0]).toMatchObject({
    size: 9007199254740993n,
    checksums: { adler32: '00000abc' },
    created_timestamp: 1556704800,
  });
  expect(files.map(({ metadata }) => metadata)).toEqual([
    { tier: 'raw', run: [7, 8], code: '007', seed: 9223372036854775807n },
    { tier: 'reco', run: [9], code: '12', ok: true, note: 'a, "b"' },
  ]);
  expect(files[1].parents).toEqual([{ fid: '1', namespace: 'sam', name: 'raw.root' }]);
  writeFileSync(join(folder, 'b.csv'), 'file,name,value\n1,run,7\n3,run,8\n');
  await expect(importFrom(registry, folder, { namespace: 'sam' })).rejects.toThrow(/b.csv:3: "3" is not in .*a.csv/);
  writeFileSync(join(folder, 'a.csv'), 'namespace,name,size,create_date\nsam,x,53.000,43586\n');
  await expect(importFrom(registry, join(folder, 'a.csv'))).rejects.toThrow(/a.csv:2.*size.*\n.*"43586" is not a time/);
});

test('a batch is refused unless it follows those received, which are dropped after a week', async () => {
  const { transfer } = await storeRegistry();
  const batch = (source, position, more) => ({ source, position, lines: [record(position)], last: false, ...more });
  await transfer.load(batch('a', 0, { digest: 'one' }));
  await expect(transfer.load(batch('a', 2))).rejects.toThrow('Run the import again');
  await expect(transfer.load(batch('a', 1, { after: 'two' }))).rejects.toThrow('Run the import again');
  await transfer.load(batch('b', 0));
  expect(await transfer.progress('a')).toEqual({ position: 1, digests: ['one'] });
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 8 * 86_400_000 });
  onTestFinished(() => void vi.useRealTimers());
  await transfer.load(batch('c', 0));
  expect(await transfer.progress('a')).toEqual({ position: 0, digests: [] });
});
