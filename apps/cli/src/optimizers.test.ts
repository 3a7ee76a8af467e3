import { cadastre, folderWith, parquet } from '@cadastre/testing';
import { scanned } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';

const FILES = { 't/part-0.parquet': parquet('SELECT range AS id, if(id > 0, 1, NULL) AS one FROM range(1000)') };
const NULLS = 'SELECT count(*) AS n FROM t WHERE one IS DISTINCT FROM 1 OR one = 5';
const LATE = '(SELECT range + 500 AS id FROM range(2))';
/** No row of the first five is late. With the join's filter below the LIMIT, the late ones are the first. */
const joined = (first) => `SELECT count(*) AS n FROM ${first} a JOIN ${LATE} b USING (id)`;

test("a join's filter does not change which rows a LIMIT or an OFFSET picks", async () => {
  const { lake } = await scanned(FILES);
  expect(await lake.rows(joined('(FROM t LIMIT 5)'))).toEqual([[0]]);
  expect(await lake.rows(joined('(FROM t OFFSET 5)'))).toEqual([[2]]);
  expect(await lake.rows(joined("query('FROM t LIMIT 5')"))).toEqual([[0]]);
  expect(await lake.rows(`WITH w AS (FROM t LIMIT 5) ${joined('w')} LIMIT 1`)).toEqual([[0]]);
});

test('bounds do not rule out the nulls that IS DISTINCT FROM keeps', async () => {
  const { lake } = await scanned(FILES);
  expect(await lake.rows(NULLS)).toEqual([[1]]);
  expect(await lake.rows(`FROM QUERY('${NULLS}')`)).toEqual([[1]]);
});

test('other statements keep the optimizers', async () => {
  const { lake } = await scanned(FILES);
  const disabled = (from) => lake.rows(`SELECT current_setting('disabled_optimizers') FROM ${from} LIMIT 1`);
  expect(await disabled('t')).toEqual([['']]);
  expect(await disabled('(FROM t LIMIT 1)')).toEqual([['join_filter_pushdown,late_materialization']]);
});

test.each([
  [joined('(FROM t LIMIT 5)'), 0],
  [NULLS, 1],
])("a product's SQL is as safe: %s", async (sql, n) => {
  const folder = await folderWith({
    'lake/t/part-0.parquet': FILES['t/part-0.parquet'],
    'late/product.mjs': `import { defineProduct, z } from 'cadastre';
      export default defineProduct({
        name: 'late', owner: 'me', schema: z.object({ n: z.int() }), partitionKey: [],
        inputs: ['t'], rows: { sql: '${sql}' },
      });`,
  });
  await cadastre(folder, 'scan', 'lake');
  expect((await cadastre(folder, 'publish', 'late')).code).toBe(0);
  const { json } = await cadastre(folder, 'sql', "FROM 'late/published/**/*.parquet'", '--json');
  expect(json).toEqual([{ n }]);
});
