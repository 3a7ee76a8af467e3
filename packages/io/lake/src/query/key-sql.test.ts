import { TIMESTAMPTZ } from '@cadastre/contract/columns';
import { derivedValue } from '@cadastre/cost/derive';
import { derivedColumn, PERIODS } from '@cadastre/cost/key';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withEngine } from './engine.ts';
import { keySql } from './key-sql.ts';
import { cast, literal } from './quote.ts';

async function bothWays(type, transform, values) {
  const column = derivedColumn({ name: 'a "b"', type }, transform);
  const rows = values.map((value, i) => `(${i}, ${cast(literal(value), type)})`);
  const select = `SELECT CAST(${keySql(column)} AS VARCHAR) FROM (VALUES ${rows}) t(i, "a ""b""") ORDER BY i`;
  return {
    inSql: (await withEngine((engine) => engine.texts(select))).flat(),
    inJavaScript: values.map((value) => derivedValue(column.derived, value)),
  };
}

const some = (arbitrary) => [null, ...fc.sample(arbitrary, { seed: 6, numRuns: 200 }).map(String)];
const instants = fc
  .date({ min: new Date('1700-01-01'), max: new Date('2200-01-01'), noInvalidDate: true })
  .map((date) => date.toISOString().slice(0, -1));

test.each([
  ['TINYINT', 7, ['-128', '127', '0']],
  ['BIGINT', 1024, some(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n))],
  ['UBIGINT', 16, some(fc.bigInt(0n, 2n ** 64n - 1n))],
  ['VARCHAR', 64, some(fc.string({ unit: 'binary' }))],
  ['UUID', 256, some(fc.uuid().map((id) => id.toUpperCase()))],
  ...PERIODS.flatMap((period) => [
    ['DATE', period, some(instants.map((text) => text.slice(0, 10)))],
    ['TIMESTAMP', period, [...some(instants), '1969-12-31 23:59:59.999999', '0001-01-01']],
    ['TIMESTAMP_NS', period, ['1969-12-31 23:59:59.999999999', '2023-12-31 23:59:59.999999999', '2024-01-01']],
    [TIMESTAMPTZ, period, [...some(instants.map((text) => `${text}+13:45`)), '2024-01-01 00:30:00+01']],
  ]),
])('%s by %s is the same in SQL and in JavaScript', async (type, transform, values) => {
  const { inSql, inJavaScript } = await bothWays(type, transform, values);
  expect(inSql).toEqual(inJavaScript);
});

test('buckets are stored, so they never change', async () => {
  // The MD5 of "abc" begins 90015098, and 2 × 1327217885 − 2147483647 = 506952123.
  expect((await bothWays('VARCHAR', 65_536, ['abc'])).inSql).toEqual([String(0x5098)]);
  expect((await bothWays('BIGINT', 1000, ['1', '2'])).inSql).toEqual(['885', '123']);
});

test.each(['DATE', 'TIMESTAMP', TIMESTAMPTZ])('an infinite %s goes with the first or the last period', async (type) => {
  expect((await bothWays(type, 'month', ['-infinity', 'infinity'])).inSql).toEqual(['0001-01', '9999-12']);
});
