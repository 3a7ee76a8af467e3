import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { SqlSession } from '@cadastre/sql/session';
import { parquet, tempFolder, writeFiles } from '@cadastre/testing';
import { writeIceberg } from '@cadastre/testing/iceberg';
import { TestLake } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';

const ID = { id: 1, name: 'id', type: 'long' };
const row = (id, more = {}) => ({ path: `data/${id}.parquet`, select: `SELECT ${id}::BIGINT AS id`, ...more });

async function scanned(table, files = {}, options?) {
  const lake = new TestLake();
  await writeIceberg(lake.path('t'), { fields: [ID], ...table });
  await lake.write(files);
  return { lake, report: await lake.scan(options) };
}

async function filesFor(lake, where) {
  const session = new SqlSession(lake.catalog);
  const { tables } = await session.plan(`FROM t WHERE ${where}`).finally(() => session.close());
  return tables[0].assets[0].files.map(({ path }) => Number(/\d+/.exec(path)));
}

test('columns go by their ids at every depth, and those that a file lacks have their defaults', async () => {
  const struct = (...fields) => ({ type: 'struct', fields });
  const fields = [
    { id: 2, name: 'a', type: 'string' },
    { id: 1, name: 'b', type: 'long' },
    {
      id: 3,
      name: 's',
      type: struct({ id: 5, name: 'x', type: 'int' }, { id: 20, name: 'y', type: 'int', 'initial-default': 9 }),
    },
    { id: 6, name: 'l', type: { type: 'list', element: struct({ id: 8, name: 'n', type: 'double' }) } },
    { id: 9, name: 'when', type: 'timestamp' },
    { id: 10, name: 'u', type: 'uuid' },
    {
      id: 21,
      name: 'p',
      type: struct({ id: 22, name: 'q', type: 'decimal(9, 2)', 'initial-default': '1E+2' }),
      'initial-default': {},
    },
    {
      id: 23,
      name: 'm',
      type: { type: 'map', key: 'string', value: 'long' },
      'initial-default': { keys: ["it's"], values: [2n ** 62n + 1n] },
    },
    { id: 24, name: 'file_index', type: 'unknown' },
    { id: 11, name: 'file_row_number', type: 'int' },
  ];
  const select = `SELECT 1 AS a, 'text' AS b, {x: 3, y: 4} AS s, [{old: 0.5::FLOAT}] AS l, DATE '2024-01-02' AS d,
    unhex('f79c3e09677c4bbda4793f349cb785e7') AS u, 7 AS file_row_number, 'gone' AS file_index`;
  const ids = `{a: 1, b: 2, s: {__duckdb_field_id: 3, x: 4, y: 5}, l: {__duckdb_field_id: 6, element: {__duckdb_field_id: 7, old: 8}},
    d: 9, u: 10, file_row_number: 11, file_index: 12}`;
  const { lake, report } = await scanned({ fields, files: [{ path: 'data/a.parquet', select, ids }] });
  expect(report).toMatchObject({ filesOpened: 0, catalogued: 1, failed: 0, assets: [{ format: 'iceberg', rows: 1 }] });
  expect(await lake.rows('SELECT CAST(COLUMNS(*) AS VARCHAR) FROM t')).toEqual([
    [
      'text',
      '1',
      "{'x': 4, 'y': 9}",
      "[{'n': 0.5}]",
      '2024-01-02 00:00:00',
      'f79c3e09-677c-4bbd-a479-3f349cb785e7',
      "{'q': 100.00}",
      "{'it\\'s'=4611686018427387905}",
      null,
      '7',
    ],
  ]);
});

test('a file with no ids is read by the name mapping and its partition, and is refused without one', async () => {
  const fields = [
    ID,
    { id: 2, name: 'k', type: 'boolean' },
    {
      id: 3,
      name: 'l',
      type: { type: 'list', element: { type: 'struct', fields: [{ id: 5, name: 'now', type: 'int' }] } },
    },
  ];
  const files = [
    { path: 'data/a.parquet', select: 'SELECT 4 AS old, [{before: 6}] AS l', ids: null, partition: [false] },
  ];
  const table = { fields, files, specs: [[[2, 'identity', 'boolean']]] };
  const names = [
    { 'field-id': 1, names: ['old', 'id'] },
    {
      'field-id': 3,
      names: ['l'],
      fields: [{ 'field-id': 4, names: ['element'], fields: [{ 'field-id': 5, names: ['before'] }] }],
    },
  ];
  const { lake } = await scanned({
    ...table,
    metadata: { properties: { 'schema.name-mapping.default': JSON.stringify(names) } },
  });
  expect(await lake.rows('SELECT id, k, l[1].now FROM t')).toEqual([[4, false, 6]]);
  await expect((await scanned(table)).lake.rows('FROM t')).rejects.toThrow(
    /data\/a.parquet: its columns have no field ids/,
  );
});

test('each file is pruned by the spec that it was written under', async () => {
  const fields = [ID, { id: 2, name: 'ts', type: 'timestamp' }, { id: 3, name: 'k', type: 'string' }];
  const file = (id, ts, spec, ...partition) =>
    row(id, { select: `SELECT ${id}::BIGINT AS id, TIMESTAMP '${ts}' AS ts`, spec, partition });
  const k = [3, 'identity', 'string'];
  const specs = [
    [k, [2, 'month', 'int'], [1, 'void', 'int']],
    [k, [2, 'hour', 'int'], [1, 'future[2]', 'int']],
    [k, [1, 'bucket[16]', 'int'], [9, 'identity', 'int']],
  ];
  const files = [
    file(1, '1970-02-05', 0, 'a', 1, null),
    file(2, '1970-01-02 01:30', 1, 'a', 25, 0),
    file(34, '1980-01-01', 2, null, 3, 0),
  ];
  const { lake, report } = await scanned({ fields, specs, files });
  expect(report).toMatchObject({
    assets: [{ partitionKey: ['k'] }],
    findings: [{ message: expect.stringContaining('(k, bucket[16](id)), (k, hour(ts)), (k, month(ts))') }],
  });
  expect(await filesFor(lake, "ts >= '1970-01-02 02:00'")).toEqual([1, 34]);
  expect(await filesFor(lake, "ts < '1970-02-01'")).toEqual([2, 34]);
  expect(await filesFor(lake, 'id = 34')).toEqual([1, 2, 34]);
  expect(await filesFor(lake, 'id = 35')).toEqual([1, 2]);
  expect(await filesFor(lake, 'k IS NULL')).toEqual([34]);
  await lake.scan({ types: { ts: 'VARCHAR' } });
  expect(await lake.rows("SELECT id FROM t WHERE ts < '1970-02'")).toEqual([[2]]);
});

const long = (value) => Buffer.from(BigInt64Array.of(BigInt(value)).buffer);
const int = (value) => Buffer.from(Int32Array.of(value).buffer);
const bounds = (key, low, high) => ({ lower_bounds: [{ key, value: low }], upper_bounds: [{ key, value: high }] });

test('bounds are read in the width that they were written in, and a period that contradicts them is not trusted', async () => {
  const { lake } = await scanned({
    files: [row(1, { entry: bounds(1, int(1), int(1)) }), row(2, { entry: bounds(1, long(2), long(2)) })],
  });
  expect([await filesFor(lake, 'id < 2'), await filesFor(lake, 'id > 1')]).toEqual([[1], [2]]);

  const select = "SELECT TIMESTAMP '1969-12-31 23:59:59.999999' AS ts";
  const early = await scanned({
    fields: [{ id: 1, name: 'ts', type: 'timestamp' }],
    specs: [[[1, 'day', 'int']]],
    files: [row(1, { select, partition: [0], entry: bounds(1, long(-1), long(-1)) })],
  });
  expect(await early.lake.rows("SELECT count(*) FROM t WHERE ts < '1970-01-01'")).toEqual([[1]]);
});

test('a footer is opened only where the manifest and storage disagree, and only once', async () => {
  const files = [row(1), row(2, { entry: { file_size_in_bytes: 5, record_count: 99 } })];
  const { lake, report } = await scanned({ files });
  expect(report).toMatchObject({ filesOpened: 1, assets: [{ rows: 2 }] });
  expect(await filesFor(lake, 'id = 3')).toEqual([1]);
  await writeIceberg(lake.path('t'), { fields: [ID], files: [...files, row(3)], name: 'v2.metadata.json' });
  expect(await lake.rows('SELECT sum(id) FROM t')).toEqual([[6]]);
  expect(await lake.refresh()).toMatchObject({ filesOpened: 0, updated: ['t'] });
});

test('a data file that is gone is drift, and stops only the queries that need it', async () => {
  const files = [1, 2].map((id) => row(id, { partition: [id] }));
  const { lake } = await scanned({ specs: [[[1, 'identity', 'long']]], files });
  rmSync(lake.path('t/data/1.parquet'));
  expect((await lake.drift()).stale).toMatchObject([{ files: { removed: ['data/1.parquet'] } }]);
  await expect(lake.rows('FROM t')).rejects.toThrow(/t has 1 file that cannot be read.*data\/1.parquet/);
  expect(await lake.rows('FROM t WHERE id = 2')).toEqual([[2]]);
});

test('a table that was never written to has its columns and its key', async () => {
  const { lake, report } = await scanned({
    specs: [[[1, 'bucket[4]', 'int']]],
    files: [],
    metadata: { 'current-snapshot-id': -1 },
  });
  expect(report.assets).toMatchObject([{ rows: 0, partitionKey: ['bucket[4](id)'], columns: [{ name: 'id' }] }]);
  expect(await lake.rows('FROM t')).toEqual([]);
});

test('a pattern for other files does not turn the table into plain Parquet', async () => {
  const { lake } = await scanned(
    { files: [row(1)] },
    { 't/data/old.parquet': parquet('SELECT 9 AS id') },
    { exclude: ['*.json', '*.avro'] },
  );
  expect(await lake.rows('FROM t')).toEqual([[1]]);
  expect(await lake.drift()).toMatchObject({ stale: [], unchecked: [] });
});

test('a column of an unknown type, and a file of another format, are refused alone', async () => {
  const fields = [ID, { id: 2, name: 'x', type: 'hologram' }];
  const files = [row(1, { partition: [1] }), row(2, { partition: [2], entry: { file_format: 'ORC' } })];
  const { lake } = await scanned({ fields, specs: [[[1, 'identity', 'long']]], files });
  expect(await lake.rows('SELECT id FROM t WHERE id = 1')).toEqual([[1]]);
  await expect(lake.rows('SELECT x FROM t WHERE id = 1')).rejects.toThrow(
    'Column x cannot be read: it has the type hologram',
  );
  await expect(lake.rows('SELECT id FROM t')).rejects.toThrow('data/2.parquet: its format is ORC');
});

const MANIFEST = 'metadata/v1.metadata.json-0-0.avro';

test.each([
  ['format version 4', { metadata: { 'format-version': 4 } }],
  ['snapshot 7 is not among its snapshots', { metadata: { 'current-snapshot-id': 7 } }],
  ['a data file is in its snapshot twice', { files: [row(1), row(1)] }],
  [
    'its delete file data/d.parquet is not there',
    { files: [row(1), { path: 'data/d.parquet', deletes: 'positions' }] },
  ],
  ['delete files in AVRO', { files: [row(1), row(2, { deletes: [1], entry: { file_format: 'AVRO' } })] }],
  [
    'v1.metadata.json is damaged (it is not JSON)',
    {},
    (root) => truncateSync(join(root, 'metadata/v1.metadata.json'), 40),
  ],
  [`its metadata needs ${MANIFEST}`, {}, (root) => rmSync(join(root, MANIFEST))],
  [
    `${MANIFEST} is damaged (it is cut short)`,
    {},
    (root) => truncateSync(join(root, MANIFEST), readFileSync(join(root, MANIFEST)).length - 5),
  ],
  [
    'it has 0 of 1 live files',
    {},
    (root) => {
      const bytes = readFileSync(join(root, MANIFEST));
      truncateSync(join(root, MANIFEST), bytes.indexOf(bytes.subarray(-16)) + 16);
    },
  ],
])('a table is refused with the cause: %s', async (reason, table, damage?) => {
  const lake = new TestLake();
  await writeIceberg(lake.path('t'), { fields: [ID], files: [row(1)], ...table });
  damage?.(lake.path('t'));
  expect(await lake.scan()).toMatchObject({ assets: [], refused: [{ reason: expect.stringContaining(reason) }] });
  await expect(lake.rows('FROM t')).rejects.toThrow(reason);
});

const sizeOf = (path) => ({ file_size_in_bytes: statSync(path).size });

test('metadata leads only to places that the workspace names', async () => {
  const elsewhere = tempFolder();
  await writeIceberg(elsewhere, { fields: [ID], files: [row(5)] });
  const outside = join(elsewhere, 'data/5.parquet');
  for (const path of [
    outside,
    `file://${outside}`,
    `${elsewhere}/../5.parquet`,
    's3://other/5.parquet',
    'hdfs://host/5.parquet',
  ]) {
    const { report } = await scanned({ files: [row(1), { path }] });
    expect(report.refused, path).toMatchObject([
      { reason: expect.stringContaining('outside the places that the workspace names') },
    ]);
  }
  const { lake, report } = await scanned(
    { files: [row(1), { path: `file:${outside}`, entry: sizeOf(outside) }] },
    {},
    { allow: [elsewhere] },
  );
  expect(report).toMatchObject({ catalogued: 2, seen: 2 + report.skipped });
  expect(await lake.rows('FROM t ORDER BY id')).toEqual([[1], [5]]);
  rmSync(outside);
  expect((await lake.drift()).stale).toMatchObject([{ files: { removed: [outside] } }]);
});

test('a location that leads up does not take its files out of the table', async () => {
  const lake = new TestLake();
  await writeIceberg(lake.path('../private'), { fields: [ID], files: [row(5)] });
  const files = [{ path: 'x', entry: { file_path: '../../../private/data/5.parquet' } }];
  await writeIceberg(lake.path('t'), { fields: [ID], files, location: '..' });
  expect((await lake.scan()).refused).toMatchObject([{ reason: expect.stringContaining('outside the places') }]);
});

test('a warehouse that was moved whole keeps the files beside its tables', async () => {
  const lake = new TestLake();
  await writeIceberg(lake.path('_imported'), { fields: [ID], files: [row(5)] });
  const files = [
    { path: 's3://old/house/_imported/data/5.parquet', entry: sizeOf(lake.path('_imported/data/5.parquet')) },
  ];
  await writeIceberg(lake.path('db/t'), { fields: [ID], files, location: 's3a://old/house/db/t/' });
  await lake.scan();
  expect(await lake.rows('FROM t')).toEqual([[5]]);
  await lake.write({ '_imported/data/5.parquet': parquet('SELECT range AS id FROM range(50)') });
  await expect(lake.rows('FROM t')).rejects.toThrow('its size is not the one');
});

/** Each metadata file's one row is its place in the list. */
async function withMetadataFiles(versions, hint?, options?) {
  const lake = new TestLake();
  for (const [i, [stem, time = i, ...log]] of versions.map((one) => [one].flat()).entries()) {
    const name = `${stem}.metadata.json`;
    const metadata = {
      'last-updated-ms': time,
      'metadata-log': log.map((one) => ({ 'metadata-file': `x/${one}.metadata.json` })),
    };
    await writeIceberg(lake.path('t'), { fields: [ID], files: [row(i)], name, metadata });
    if (stem.endsWith('.gz'))
      writeFileSync(lake.path(`t/metadata/${name}`), gzipSync(readFileSync(lake.path(`t/metadata/${name}`))));
  }
  if (hint) await writeFiles(lake.path('t'), { 'metadata/version-hint.text': hint });
  return { lake, report: await lake.scan(options, 't') };
}

test.each([
  ['the highest number', ['v9', 'v10'], undefined, 1],
  ['a compressed file', ['00001-a', '00002-b.gz'], undefined, 1],
  ['the last after a hint that lags', ['v1', 'v2', 'v3'], '1\r\n', 2],
  ['the one that a hint names', ['00001-a', '00001-b'], '00001-a', 0],
  ['the highest, with a hint to a file that was cleaned up', ['v7', 'v8'], '2', 1],
  [
    'the one that follows the others of its number',
    [
      ['00000-a', 2, '00000-b'],
      ['00000-b', 1],
    ],
    undefined,
    0,
  ],
  ['the highest, beside what a failed commit left', ['00001-a', '00001-b', ['00002-c', 2, '00001-a']], undefined, 2],
])('the current metadata file is %s', async (_, versions, hint, expected) => {
  expect(await (await withMetadataFiles(versions, hint)).lake.rows('FROM t')).toEqual([[expected]]);
});

test.each([
  ['00002-a.metadata.json, 00002-b.metadata.json have the same number', ['00002-a', '00002-b']],
  ['00000-new.metadata.json was written later', ['00000-old', '00001-old', '00000-new']],
  ['00001-new.metadata.json was written later', ['00050-old', '00000-new', '00001-new']],
  ['version-hint.text says 5', ['v1', 'v2'], '5'],
  ['leads to v1.metadata.json, and v3.metadata.json is there too', ['v1', 'v3'], '1'],
])('it is ambiguous where %s, and an option settles that', async (cause, versions, hint?) => {
  const { lake, report } = await withMetadataFiles(versions, hint);
  expect(report.refused).toMatchObject([{ reason: expect.stringMatching(`ambiguous: .*${cause}.*--metadata-file`) }]);
  await lake.scan({ metadataFile: `${versions[1]}.metadata.json` }, 't');
  expect(await lake.rows('FROM t')).toEqual([[1]]);
});

test('a table that is held to an old metadata file says so', async () => {
  const { report } = await withMetadataFiles(['v1', 'v2'], undefined, { metadataFile: 'v1.metadata.json' });
  expect(report.findings).toMatchObject([
    { message: expect.stringContaining('read as of v1.metadata.json, although v2') },
  ]);
});
