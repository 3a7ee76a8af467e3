import { openStorage } from '@cadastre/storage/schemes';
import { folderWith, tempFolder } from '@cadastre/testing';
import { writeIceberg } from '@cadastre/testing/iceberg';
import { expect, test } from 'vitest';
import { commitPath } from './delta/paths.ts';
import { TABLE_FORMATS } from './formats.ts';

const commitsIn = async (format, root, most = 14) =>
  TABLE_FORMATS[format].commits({ storage: await openStorage(root) }, most);

const deltaLog = (...commits) =>
  folderWith(
    Object.fromEntries(
      commits.map((actions, i) => [commitPath(i), actions.map((one) => JSON.stringify(one)).join('\n')]),
    ),
  );

const file = (path, rows, deleted) => ({
  path,
  stats: rows && JSON.stringify({ numRecords: rows }),
  deletionVector: deleted && { cardinality: deleted },
});

test("a Delta table's versions tell files, rows, deletes and changes of schema apart", async () => {
  const root = await deltaLog(
    [{ metaData: { schemaString: 'a' } }, { add: file('a', 10) }, { commitInfo: { timestamp: 0, operation: 'WRITE' } }],
    [{ remove: file('a', 10) }, { add: file('a', 10, 3) }],
    [{ metaData: { schemaString: 'a' } }, { commitInfo: { timestamp: 'soon', operation: 7 } }],
    [{ metaData: { schemaString: 'b' } }, { remove: file('a', 10, 3) }, { add: file('b', 7) }],
    [{ remove: file('b') }],
  );
  expect(await commitsIn('delta', root)).toMatchObject([
    { version: '4', filesAdded: 0, filesRemoved: 1, rowsRemoved: null, changesSchema: false },
    { version: '3', filesAdded: 1, rowsAdded: 7, filesRemoved: 1, rowsRemoved: 7, deletes: 0, changesSchema: true },
    { version: '2', at: null, operation: null, changesSchema: false },
    { version: '1', filesAdded: 0, filesRemoved: 0, deletes: 3 },
    { version: '0', at: '1970-01-01T00:00:00.000Z', operation: 'WRITE', rowsAdded: 10, changesSchema: false },
  ]);
  expect((await commitsIn('delta', root, 3)).map(({ changesSchema }) => changesSchema)).toEqual([false, true, null]);
});

test('a damaged commit is named', async () => {
  const root = await deltaLog([{ add: { path: 'a', stats: '{' } }]);
  await expect(commitsIn('delta', root)).rejects.toThrow(`${commitPath(0)} is damaged`);
});

test("an Iceberg table's versions are the current snapshot's ancestors, by their exact ids", async () => {
  const [root, id] = [tempFolder(), 2n ** 62n];
  const snapshot = (n, parent, summary, schema = 0) => ({
    'snapshot-id': id + n,
    'parent-snapshot-id': parent === undefined ? undefined : id + parent,
    'timestamp-ms': 1000 * Number(n),
    'schema-id': schema,
    summary,
  });
  const snapshots = [
    snapshot(0n, undefined, { operation: 'append' }),
    snapshot(1n, 0n, { operation: 'append', 'added-data-files': '2', 'added-records': '30' }, 1),
    snapshot(2n, 1n, { operation: 'overwrite' }, 1),
    snapshot(3n, 1n, { operation: 'delete', 'added-position-deletes': '5', 'removed-position-deletes': '2' }, 1),
  ];
  await writeIceberg(root, { fields: [], files: [], metadata: { snapshots, 'current-snapshot-id': id + 3n } });
  expect(await commitsIn('iceberg', root)).toMatchObject([
    { version: `${id + 3n}`, operation: 'delete', filesAdded: 0, deletes: 3, changesSchema: false },
    { version: `${id + 1n}`, at: '1970-01-01T00:00:01.000Z', filesAdded: 2, rowsAdded: 30, changesSchema: true },
    { version: `${id}`, filesAdded: null, rowsAdded: null, deletes: null },
  ]);
});
