import { typedFilter } from '@cadastre/cost/filter';
import { predicateOf } from '@cadastre/cost/predicate';
import { withEngine } from '@cadastre/lake/query/engine';
import { predicateSql } from '@cadastre/lake/query/key-sql';
import { literal } from '@cadastre/lake/query/quote';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { periodsOf } from './periods.ts';

const DAYS = ['1969-12-31', '2023-12-31', '2024-01-01', '2024-01-31', '2024-02-01', '9999-12-31'];
const TIMES = [...DAYS.map((day) => `${day} 00:00:00`), '2024-01-31 23:59:59.999999', '2024-01-31 23:00:00.000001'];
const PERIODS = ['2024', '2024-01', '2024-02', '9999'];

test.each([
  ['DATE', DAYS, PERIODS],
  ['TIMESTAMP', TIMES, [...PERIODS, ...DAYS, '2024-01-31 23', '2024-01-31 23:59']],
])('a %s lies in the items of a list that match it one by one', (type, held, periods) =>
  withEngine(async (engine) => {
    const [column, rows] = [{ name: 't', type }, [null, ...held]];
    await engine.run(
      `CREATE TABLE rows (t ${type}); INSERT INTO rows VALUES ${rows.map((row) => `(${literal(row)})`)}`,
    );
    const lists = fc.array(fc.constantFrom(...rows, ...periods), { minLength: 1, maxLength: 8 });
    for (const values of fc.sample(lists, { seed: 1, numRuns: 25 })) {
      const filter = typedFilter({ column: 't', values }, column);
      const alone = filter.values.map(
        (value, i) =>
          `CASE WHEN ${predicateSql(predicateOf([{ ...filter, values: [value] }]), [column])} THEN ${i} END`,
      );
      const numbers = async (sql) =>
        (await engine.texts(`SELECT to_json(${sql}) FROM rows`)).map(([text]) => JSON.parse(text));
      const expected = await numbers(`list_sort(list_distinct([${alone}]))`);
      const { sql, numbersOf } = periodsOf(filter, type);
      expect(await numbers(sql)).toEqual(expected);
      expect(rows.map(numbersOf)).toEqual(expected);
    }
  }),
);
