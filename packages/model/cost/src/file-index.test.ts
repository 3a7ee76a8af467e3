import { parquet } from '@cadastre/testing';
import { scanned } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';
import { fileIndexOf, mapFiles } from './file-index.ts';
import { parseFilters } from './parse-filter.ts';
import { predicateOf } from './predicate.ts';

const pathsOf = (files) => [...files].map(({ path }) => path);

test('an index counts, prunes, looks up and iterates in path order', async () => {
  const { lake, report } = await scanned({
    't/k=b/1.parquet': parquet('SELECT 30 AS n'),
    't/k=a/2.parquet': parquet('SELECT 20 AS n'),
    't/k=a/1.parquet': parquet('SELECT 10 AS n'),
  });
  const survey = lake.catalog.surveyOf(report.assets[0]);
  const index = fileIndexOf(survey);
  const all = ['k=a/1.parquet', 'k=a/2.parquet', 'k=b/1.parquet'];
  const predicate = predicateOf(parseFilters(['k=a', 'n>=15']));

  expect(index.count).toBe(3);
  expect(pathsOf(await index.matching(predicate, 'key'))).toEqual(all.slice(0, 2));
  expect(pathsOf(await index.matching(predicate, 'statistics'))).toEqual([all[1]]);
  expect([...(await index.lookUp([all[2], 'gone'])).keys()]).toEqual([all[2]]);
  expect((await index.coverage()).combinations).toEqual([['a'], ['b']]);
  expect(pathsOf(await index.all())).toEqual(all);
  const iterated = [];
  for await (const files of index.batches()) iterated.push(...files);
  expect(pathsOf(iterated)).toEqual(all);

  const unbounded = fileIndexOf(mapFiles(survey, (file) => ({ ...file, stats: [null] })));
  expect(await unbounded.matching(predicate, 'statistics')).toHaveLength(2);
  expect(await index.matching(predicate, 'statistics')).toHaveLength(1);
});

test('a range of a floating-point column is pruned at both ends, unless NaN could match it', async () => {
  const { lake, report } = await scanned(
    Object.fromEntries([1, 2, 3].map((x) => [`t/${x}.parquet`, parquet(`SELECT ${x}::DOUBLE AS x`)])),
  );
  const index = fileIndexOf(lake.catalog.surveyOf(report.assets[0]));
  const matching = async (filter) => pathsOf(await index.matching(predicateOf(parseFilters([filter])), 'statistics'));
  expect([await matching('x=1.5..2.5'), (await matching('x>=1.5')).length]).toEqual([['2.parquet'], 3]);
});
