import { readdirSync } from 'node:fs';
import { corpus } from '@cadastre/testing';
import { TestLake } from '@cadastre/testing/lake';
import { expectPruningKeeps, expectRowsOf } from '@cadastre/testing/same-rows';
import { expect, test } from 'vitest';

const tables = ['delta', 'iceberg'].flatMap((format) =>
  readdirSync(corpus(format), { withFileTypes: true }).flatMap((item) =>
    item.isDirectory() ? [[format, item.name]] : [],
  ),
);

test('the corpus has its tables', () => expect(tables.length).toBeGreaterThanOrEqual(18));

test.each(tables)('the %s table %s gives its expected rows', async (format, name) => {
  const lake = new TestLake(corpus(format, name, 'table'));
  expect(await lake.scan({ name: 't' })).toMatchObject({ failed: 0, refused: [], assets: [{ format }] });
  const expected = corpus(format, name, 'expected/*.parquet');
  expect(await expectRowsOf(lake, 't', expected)).toBeGreaterThan(0);
  await expectPruningKeeps(lake, 't', expected);
  expect(await lake.drift()).toMatchObject({ stale: [], unchecked: [] });
});
