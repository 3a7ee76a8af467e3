import { parquet } from '@cadastre/testing';
import { scanned } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';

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
    'deletion vectors',
    { [log(0)]: lines(protocol, metaData, add('a.parquet', '1', { deletionVector: { storageType: 'u' } })) },
  ],
  [
    'deletion vectors',
    { [log(0)]: lines({ protocol: { minReaderVersion: 3, readerFeatures: ['deletionVectors'] } }, metaData) },
  ],
  [
    'column mapping',
    {
      [log(0)]: lines(protocol, {
        metaData: { ...metaData.metaData, configuration: { 'delta.columnMapping.mode': 'name' } },
      }),
    },
  ],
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
