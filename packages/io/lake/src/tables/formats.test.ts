import { ASSET_FORMATS, canReuse } from '@cadastre/contract/survey';
import { expect, test } from 'vitest';
import { stemOf } from '../files/formats.ts';
import { formatsOf, markedTable, recogniseFormat, TABLE_FORMATS } from './formats.ts';
import { dataFormatOf } from './hive/paths.ts';
import { affectsTable, reasonToSkip } from './listing.ts';

const recognised = (paths, table = {}) =>
  recogniseFormat(
    table,
    paths.map((path) => ({ path, bytes: 1 })),
  );

test('a table is Hive unless its metadata or the catalog says otherwise', () => {
  expect(recognised(['k=1/a.parquet', 'my_delta_log/a.parquet'])).toBe(TABLE_FORMATS.hive);
  expect(recognised(['_delta_log/0.json', 'a.parquet'])).toBe(TABLE_FORMATS.delta);
  expect(recognised(['metadata/v1.metadata.json', '_spark_metadata/0'])).toBe(TABLE_FORMATS.iceberg);
  expect(recognised(['_delta_log/0.json', 'metadata/v1.metadata.json'])).toBe(TABLE_FORMATS.delta);
  expect(recognised(['a.parquet'], { format: 'product' })).toBe(TABLE_FORMATS.product);
});

test.each([
  [['a/metadata/v1.metadata.json'], /^a is an Iceberg table of its own/],
  [['a/.hoodie/hoodie.properties'], /^a is an Apache Hudi table/],
  [['a/b/_delta_log/0.json'], /^a\/b is a Delta table of its own/],
])('%j is refused', (paths, message) => {
  expect(() => recognised(paths)).toThrow(message);
});

test('a folder that is only named like metadata marks no table', () => {
  expect(['metadata/a.parquet', 'a/_delta_log', 'metadata/a/v1.metadata.json'].filter(markedTable)).toEqual([]);
  expect(markedTable('metadata/t/metadata/v1.metadata.json.gz')?.root).toBe('metadata/t');
});

test('an engine may read only plain Parquet folders as Hive tables', () => {
  const readable = Object.keys(ASSET_FORMATS).filter((format) =>
    Object.values(formatsOf({ format })).every(({ hiveRefusal }) => hiveRefusal === null),
  );
  expect(readable).toEqual(['parquet']);
});

test.each([
  ['_k=1/000000_0', 'parquet', true, 'in no table'],
  ['a.tsv.gz', 'csv', true, 'in no table'],
  ['t/_delta_log/1.checkpoint.parquet', undefined, true, "a Delta table's log"],
  ['_temporary/0/a.parquet', undefined, false, 'in a folder that begins with _ or .'],
  ['k=1/.a.parquet', undefined, false, 'a marker or hidden file'],
  ['notes.txt', undefined, false, 'not Parquet, CSV or JSON Lines'],
])('%s has the file format %s', (path, ...expected) => {
  expect([dataFormatOf(path), affectsTable({ path }), reasonToSkip(path)]).toEqual(expected);
});

test("a table's name leaves out the extensions of every format", () => {
  expect(['a.snappy.parquet', 'a.CSV.gz', 'a.b'].map(stemOf)).toEqual(['a', 'a', 'a.b']);
});

test('a record is reused only for the same size and the same stamp, and never without a stamp', () => {
  const record = { bytes: 1, stamp: 'a' };
  expect(canReuse(record, { ...record })).toBe(true);
  expect(canReuse(record, { bytes: 2, stamp: 'a' })).toBe(false);
  expect(canReuse(record, { bytes: 1, stamp: 'b' })).toBe(false);
  expect(canReuse({ bytes: 1 }, { bytes: 1 })).toBe(false);
});
