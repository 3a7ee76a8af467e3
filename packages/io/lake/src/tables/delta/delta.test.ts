import { statSync } from 'node:fs';
import { withEngine } from '@cadastre/lake/query/engine';
import { DiskStorage } from '@cadastre/storage/disk/disk';
import { parquet } from '@cadastre/testing';
import { bitmapOf, framedBitmap } from '@cadastre/testing/deletion-vector';
import { scanned, TestLake } from '@cadastre/testing/lake';
import { expect, onTestFinished, test, vi } from 'vitest';

const row = (id) => parquet(`SELECT ${id}::BIGINT AS id`);
const log = (version, end = 'json') => `t/_delta_log/${String(version).padStart(20, '0')}.${end}`;
const lines = (...actions) => actions.map((action) => JSON.stringify(action)).join('\n');
const schemaString = JSON.stringify({
  type: 'struct',
  fields: [
    { name: 'id', type: 'long' },
    { name: 'k', type: 'string' },
  ],
});
const protocol = { protocol: { minReaderVersion: 1 } };
const metaData = { metaData: { schemaString, partitionColumns: ['k'], configuration: {} } };
const add = (path, k, more) => ({ add: { path, partitionValues: { k }, ...more } });
const described = (fields, partitionColumns = [], more = {}) => ({
  metaData: { schemaString: JSON.stringify({ type: 'struct', fields }), partitionColumns, ...more },
});
const mapping = { protocol: { minReaderVersion: 2 } };
const mappedBy = (mode) => ({ configuration: { 'delta.columnMapping.mode': mode } });
const vector = (storageType, pathOrInlineDv, cardinality, more = {}) => ({
  storageType,
  pathOrInlineDv,
  cardinality,
  sizeInBytes: 40,
  ...more,
});

test('removed files do not count, and the log gives the key and its type', async () => {
  const { lake, report } = await scanned({
    [log(0)]: lines(protocol, metaData, add('k=1/a.parquet', '1'), add('x%20y/b.parquet', null)),
    [log(1)]: lines({ remove: { path: 'k=1/a.parquet' } }, add('k=1/c.parquet', '1')),
    't/k=1/a.parquet': row(1),
    't/x y/b.parquet': row(2),
    't/k=1/c.parquet': row(3),
  });
  expect(report).toMatchObject({
    seen: 5,
    catalogued: 2,
    skipped: 3,
    assets: [{ name: 't', format: 'delta', partitionKey: ['k'] }],
  });
  expect(await lake.rows('FROM t ORDER BY id')).toEqual([
    [2, null],
    [3, '1'],
  ]);

  await lake.write({ [log(2)]: lines({ remove: { path: 'k=1/c.parquet' } }) });
  expect((await lake.drift()).stale).toMatchObject([{ degree: 'coverage' }]);
  expect(await lake.rows("FROM t WHERE k = '1'")).toEqual([]);
});

test('a checkpoint in parts stands in for the commits before it', async () => {
  const part = (select) =>
    parquet(`SELECT NULL::STRUCT(path VARCHAR, partitionValues MAP(VARCHAR, VARCHAR)) AS add, NULL::STRUCT(minReaderVersion INT) AS protocol,
      NULL::STRUCT(schemaString VARCHAR, partitionColumns VARCHAR[]) AS metaData WHERE false UNION ALL BY NAME ${select}`);
  const addRow = (name) => `SELECT {path: '${name}.parquet', partitionValues: MAP {'k': '${name}'}} AS add`;
  const { lake } = await scanned({
    [log(10, 'checkpoint.0000000001.0000000002.parquet')]:
      part(`SELECT {minReaderVersion: 1} AS protocol UNION ALL BY NAME
      SELECT {schemaString: '${schemaString}', partitionColumns: ['k']} AS metaData UNION ALL BY NAME ${addRow('a')}`),
    [log(10, 'checkpoint.0000000002.0000000002.parquet')]: part(addRow('b')),
    [log(11)]: lines({ remove: { path: 'a.parquet' } }, add('c.parquet', 'c')),
    [log(11, 'checkpoint.0000000001.0000000002.parquet')]: part(addRow('incomplete')),
    't/a.parquet': row(1),
    't/b.parquet': row(2),
    't/c.parquet': row(3),
  });
  expect(await lake.rows('FROM t ORDER BY id')).toEqual([
    [2, 'b'],
    [3, 'c'],
  ]);
});

test.each([
  [
    'has no physical name',
    { [log(0)]: lines(mapping, described([{ name: 'id', type: 'long' }], [], mappedBy('name'))) },
  ],
  [
    'its protocol does not',
    {
      [log(0)]: lines(
        { protocol: { minReaderVersion: 3, readerFeatures: [] } },
        described(
          [{ name: 'id', type: 'long', metadata: { 'delta.columnMapping.physicalName': 'c' } }],
          [],
          mappedBy('name'),
        ),
      ),
    },
  ],
  ['outside the places', { [log(0)]: lines(protocol, metaData, add('../../other/a.parquet', '1')) }],
  ['outside the places', { [log(0)]: lines(protocol, metaData, add('s3://other/a.parquet', '1')) }],
  [
    'outside the places',
    { [log(0)]: lines(protocol, metaData, add('a.parquet', '1', { deletionVector: vector('p', '/other/v.bin', 1) })) },
  ],
  ['it is empty', { [log(0)]: lines(protocol, metaData), [log(1)]: '' }],
  [
    'the reader feature future',
    { [log(0)]: lines({ protocol: { minReaderVersion: 3, readerFeatures: ['future'] } }, metaData) },
  ],
  ['lacks version 1', { [log(0)]: lines(protocol, metaData), [log(2)]: lines(add('a.parquet', '1')) }],
  ['is damaged', { [log(0)]: '{"add":' }],
])('a table is refused by name: %s', async (reason, files) => {
  const { report } = await scanned({ ...files, 't/a.parquet': row(1) });
  expect(report).toMatchObject({ assets: [], refused: [{ reason: expect.stringContaining(reason) }] });
});

test('a file that the log lists and storage lacks is a failure', async () => {
  const { report } = await scanned({
    [log(0)]: lines(protocol, metaData, add('a.parquet', '1'), add('b.parquet', '1')),
    't/a.parquet': row(1),
  });
  expect(report).toMatchObject({ seen: 3, catalogued: 1, skipped: 1, failed: 1 });
});

test('deletion vectors are applied inline and from files, and a file goes with its vector', async () => {
  const ids = parquet('SELECT range AS id FROM range(30)');
  // These two are the protocol's own examples.
  const inline = vector('i', 'wi5b=000010000siXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L', 6);
  const stored = (offset, positions) =>
    vector('u', 'ab^-aqEH.-t@S}K{vb[*k^', positions.length, { offset, sizeInBytes: bitmapOf(positions).length });
  const [first, second] = [stored(1, [0]), stored(1 + framedBitmap([0]).length, [0, 29])];
  const { lake, report } = await scanned({
    [log(0)]: lines(
      protocol,
      metaData,
      add('a.parquet', 'a', { deletionVector: inline }),
      add('b.parquet', 'b', { deletionVector: first }),
    ),
    [log(1)]: lines(add('b.parquet', 'b', { deletionVector: second }), {
      remove: { path: 'b.parquet', deletionVector: first },
    }),
    [log(2)]: lines({ remove: { path: 'b.parquet' } }),
    't/ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin': Buffer.concat([
      Buffer.of(1),
      framedBitmap([0]),
      framedBitmap([0, 29]),
    ]),
    't/a.parquet': ids,
    't/b.parquet': ids,
  });
  expect(report.assets).toMatchObject([{ rows: 52 }]);
  const gone = (k) => lake.rows(`FROM range(30) EXCEPT SELECT id FROM t WHERE k = '${k}' ORDER BY 1`);
  expect([(await gone('a')).flat(), (await gone('b')).flat()]).toEqual([
    [3, 4, 7, 11, 18, 29],
    [0, 29],
  ]);

  await lake.write({ [log(3)]: lines(add('b.parquet', 'b', { deletionVector: vector('p', 'gone.bin', 1) })) });
  await expect(gone('b')).rejects.toThrow('b.parquet: its deletion vector is in gone.bin, which is not there');
  expect(await gone('a')).toHaveLength(6);
});

test.each(['name', 'id'])('columns are mapped by %s, in structs and in partition values too', async (mode) => {
  const field = (name, id, type) => ({
    name,
    type,
    metadata: { 'delta.columnMapping.id': id, 'delta.columnMapping.physicalName': `col-${id}` },
  });
  const fields = [
    field('b', 1, 'long'),
    field('a', 9, 'long'),
    field('k', 3, 'string'),
    field('s', 4, { type: 'struct', fields: [field('x y', 6, 'integer')] }),
  ];
  const lake = new TestLake();
  await lake.write({
    [log(0)]: lines(mapping, described(fields, ['k'], mappedBy(mode)), {
      add: { path: 'a.parquet', partitionValues: { 'col-3': 'v' } },
    }),
  });
  // By id the names in a file say nothing, and by name its ids.
  const [names, ids] =
    mode === 'id'
      ? [
          [9, 1, 7, 6, 5],
          [1, 2, 4, 5, 6],
        ]
      : [
          [1, 2, 4, 5, 6],
          [9, 1, 7, 6, 5],
        ];
  const [one, two, s, x, y] = names.map((number) => `"col-${number}"`);
  const given = `{${one}: ${ids[0]}, ${two}: ${ids[1]}, ${s}: {__duckdb_field_id: ${ids[2]}, ${x}: ${ids[3]}, ${y}: ${ids[4]}}}`;
  const select = `SELECT 1 AS ${one}, 2 AS ${two}, {${x}: 5, ${y}: 6} AS ${s}`;
  await withEngine((engine) => engine.run(`COPY (${select}) TO '${lake.path('t/a.parquet')}' (FIELD_IDS ${given})`));
  await lake.scan();
  expect(await lake.rows('SELECT b, a, k, s."x y" FROM t WHERE b = 1')).toEqual([[1, null, 'v', 6]]);
});

test.each([
  [
    'timestamp',
    "TIMESTAMPTZ '2024-01-01 00:00:00.0019+00'",
    '"2024-01-01T01:00:00.001+01:00"',
    "v > '2024-01-01 00:00:00.0015'",
    "v > '2024-01-01 00:00:00.002'",
  ],
  ['string', "repeat('a', 40)", `"${'a'.repeat(32)}"`, `v = '${'a'.repeat(40)}'`, "v > 'b'"],
  ['float', '0.1::FLOAT', '0.1', "v >= '0.1'", 'v = 0.2'],
  ['double', '0.1::FLOAT', '0.1', 'v > 0.1', 'v = 0.2'],
  ['long', '9007199254740993', '9007199254740993', 'v > 9007199254740992', 'v > 9007199254740993'],
  [
    'decimal(20,2)',
    '123456789012345678.99::DECIMAL(20,2)',
    '1.2345678901234568E17',
    "v = '123456789012345678.99'",
    'v IS NULL',
  ],
  ['timestamp_ntz', "DATE '2024-01-02'", '"2024-01-02"', "v = '2024-01-02 00:00:00'", "v < '2024-01-02'"],
])(
  "the log's bounds of a %s prune without a footer, and lose no row by being cut",
  async (type, value, bound, matching, other) => {
    const lake = new TestLake();
    await lake.write({ 't/a.parquet': parquet(`SELECT ${value} AS v`) });
    const stats = `{"numRecords":1,"minValues":{"v":${bound}},"maxValues":{"v":${bound}},"nullCount":{"v":0}}`;
    const fields = [{ name: 'v', type, metadata: { 'delta.typeChanges': [{}] } }];
    await lake.write({
      [log(0)]: lines(protocol, described(fields), {
        add: { path: 'a.parquet', size: statSync(lake.path('t/a.parquet')).size, stats },
      }),
    });
    expect(await lake.scan()).toMatchObject({ filesOpened: 0, assets: [{ rows: 1 }] });
    expect(await lake.rows(`SELECT count(*) FROM t WHERE ${matching}`)).toEqual([[1]]);
    await lake.write({ 't/a.parquet': 'no longer Parquet' });
    expect(await lake.rows(`SELECT count(*) FROM t WHERE ${other}`)).toEqual([[0]]);
  },
);

test.each([
  ['decimal(38,18)', '0E-18', '0.000000000000000000'],
  ['decimal(5,1)', '1.2E+3', '1200.0'],
  ['binary', '\\u0001\\u00FF', '\\x01\\xFF'],
  ['binary', "a'\\", 'a\\x27\\x5C'],
  ['timestamp', '2024-01-01T10:00:00.000001Z', '2024-01-01 10:00:00.000001+00'],
  ['double', '1.0E10', '10000000000.0'],
  ['string', 'null', 'null'],
  ['integer', '', null],
])('a %s partition value %j is read', async (type, text, expected) => {
  const { lake } = await scanned({
    [log(0)]: lines(
      protocol,
      described(
        [
          { name: 'id', type: 'long' },
          { name: 'k', type },
        ],
        ['k'],
      ),
      add('a.parquet', text),
    ),
    't/a.parquet': row(1),
  });
  expect(await lake.rows('SELECT CAST(k AS VARCHAR) FROM t')).toEqual([[expected]]);
});

test("features that leave the rows alone, Spark's own types, Iceberg metadata and absolute paths inside are no obstacle", async () => {
  const lake = new TestLake();
  const sqlType = { type: 'struct', fields: [{ name: 'size', type: 'integer' }] };
  const features = {
    protocol: { minReaderVersion: 3, readerFeatures: ['deletionVectors', 'typeWidening-preview', 'variantType'] },
  };
  const fields = [
    { name: 'f', type: { type: 'udt', sqlType } },
    { name: 'v', type: 'variant' },
    { name: 'odd', type: 'hologram' },
  ];
  const content = parquet(`SELECT {size: 2} AS f, {value: '\\x0C\\x07'::BLOB, metadata: '\\x01\\x00\\x00'::BLOB} AS v`);
  await lake.write({
    [log(0)]: lines(
      features,
      described(fields),
      add(`file://${lake.path('t/a%20b.parquet')}`),
      add(lake.path('t/gone.parquet')),
    ),
    [log(1)]: lines({ remove: { path: 'gone.parquet' } }),
    't/a b.parquet': content,
    't/gone.parquet': content,
    't/metadata/v1.metadata.json': '{}',
  });
  expect(await lake.scan()).toMatchObject({ failed: 0, assets: [{ format: 'delta', rows: 1 }] });
  expect(await lake.rows('SELECT f.size, CAST(v AS INTEGER) FROM t')).toEqual([[2, 7]]);
  await expect(lake.rows('SELECT odd FROM t')).rejects.toThrow('Column odd cannot be read: it has the type hologram');
});

test('a v2 checkpoint has its files in sidecars, and is refused without one', async () => {
  const checkpoint = log(5, 'checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json');
  const sidecar = (name) => ({ sidecar: { path: `${name}.parquet` } });
  const { lake } = await scanned({
    [checkpoint]: lines(protocol, metaData, sidecar('one')),
    't/_delta_log/_sidecars/one.parquet': parquet("SELECT {path: 'a.parquet', partitionValues: MAP {'k': 'a'}} AS add"),
    't/a.parquet': row(1),
  });
  expect(await lake.rows('FROM t')).toEqual([[1, 'a']]);
  await lake.write({ [checkpoint]: lines(protocol, metaData, sidecar('one'), sidecar('two')) });
  await expect(lake.rows('FROM t')).rejects.toThrow('needs _delta_log/_sidecars/two.parquet');
});

test('on an unchanged table, drift opens no file, and a query lists none', async () => {
  const { lake } = await scanned({
    [log(0)]: lines(protocol, metaData),
    [log(1)]: lines(add('a.parquet', '1')),
    't/a.parquet': row(1),
  });
  const [read, list] = [vi.spyOn(DiskStorage.prototype, 'read'), vi.spyOn(DiskStorage.prototype, 'list')];
  onTestFinished(() => void vi.restoreAllMocks());
  expect(await lake.rows('FROM t')).toEqual([[1, '1']]);
  expect([read.mock.calls.map(([path]) => path), list.mock.calls]).toEqual([[lake.path('t/a.parquet')], []]);
  read.mockClear();
  expect(await lake.drift()).toMatchObject({ entries: 1, stale: [], unchecked: [] });
  expect(read).not.toHaveBeenCalled();
});

test("a value that the log's type would round is refused, and the type that the message gives keeps it", async () => {
  const { lake } = await scanned({
    [log(0)]: lines(protocol, described([{ name: 'price', type: 'decimal(9,2)' }]), add('a.parquet')),
    't/a.parquet': parquet('SELECT 0.005::DECIMAL(13,3) AS price'),
  });
  await expect(lake.rows('FROM t')).rejects.toThrow(/Column price cannot be read.*--type price=VARCHAR/);
  await lake.scan({ types: { price: 'VARCHAR' } });
  expect(await lake.rows('FROM t')).toEqual([['0.005']]);
});

test.each([
  ['_*', [['delta', 1]]],
  ['*.json', [['delta', 1]]],
  ['_delta_log', [['parquet', 2]]],
  ['t/*', []],
])('the pattern %s leaves out the log only if it is meant to', async (pattern, expected) => {
  const files = {
    [log(0)]: lines(protocol, metaData, add('part-0.parquet', '1')),
    't/part-0.parquet': row(1),
    't/part-1.parquet': row(2),
  };
  const { lake, report } = await scanned({ ...files, 'u/a.parquet': row(1) }, { exclude: [pattern] });
  expect(report.assets.flatMap(({ name, format, rows }) => (name === 't' ? [[format, rows]] : []))).toEqual(expected);
  expect(await lake.drift()).toMatchObject({ stale: [], unchecked: [] });
});

test('an instant in the key that names no zone is a finding, and the option that it gives reads it as written', async () => {
  const fields = [
    { name: 'id', type: 'long' },
    { name: 'k', type: 'timestamp' },
  ];
  const { lake, report } = await scanned({
    [log(0)]: lines(protocol, described(fields, ['k']), add('a.parquet', '2024-01-01 10:00:00')),
    't/a.parquet': row(1),
  });
  expect(report.findings).toMatchObject([{ message: expect.stringContaining('--type k=TIMESTAMP') }]);
  expect((await lake.scan({ types: { k: 'TIMESTAMP' } })).findings).toEqual([]);
  expect(await lake.rows("SELECT CAST(k AS VARCHAR) FROM t WHERE k = '2024-01-01 10:00:00'")).toEqual([
    ['2024-01-01 10:00:00'],
  ]);
});
