import fc from 'fast-check';
import { expect, test } from 'vitest';
import { derivedValue } from './derive.ts';
import { icebergValue } from './iceberg-transforms.ts';
import { keyNamed, storedKeyColumn } from './key.ts';
import { keyTest } from './prune.ts';

// The values of the specification's appendix on hashing.
test.each([
  ['INTEGER', '34', 2017239379],
  ['BIGINT', '34', 2017239379],
  ['DECIMAL(9,2)', '14.20', -500754589],
  ['DATE', '2017-11-16', -653330422],
  ['TIME', '22:31:08', -662762989],
  ['TIMESTAMP', '2017-11-16 22:31:08.000001', -1207196810],
  ['TIMESTAMP WITH TIME ZONE', '2017-11-16T14:31:08-08:00', -2047944441],
  ['TIMESTAMP_NS', '2017-11-16 22:31:08.000001001', -1207196810],
  ['VARCHAR', 'iceberg', 1210000089],
  ['UUID', 'f79c3e09-677c-4bbd-a479-3f349cb785e7', 1488055340],
  ['BLOB', '\\x00\\x01\\x02\\x03', -188683207],
])('a %s is hashed as Iceberg does', (type, text, hash) => {
  expect(icebergValue({ kind: 'bucket', size: 2 ** 31 }, { name: 'c', type }, text)).toBe(String(hash & 0x7fffffff));
});

test.each([
  ['INTEGER', 10, '-1', '-10'],
  ['DECIMAL(9,2)', 50, '10.65', '10.50'],
  ['VARCHAR', 2, '😀😀😀', '😀😀'],
  ['INTEGER', 10, '1.5', undefined],
])('a %s is truncated as Iceberg does', (type, size, text, expected) => {
  expect(icebergValue({ kind: 'truncate', size }, { name: 'c', type }, text)).toBe(expected);
});

const HOLDS = {
  '=': (a, b) => a === b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};
const numbers = fc.integer({ min: -12, max: 12 });

test.each([
  ['truncate[5](c)', 'BIGINT', String],
  ['truncate[5](c)', 'DECIMAL(9,2)', (n) => (n / 100).toFixed(2)],
  ['truncate[1](c)', 'VARCHAR', (n) => String(n + 22)],
  ['hour(c)', 'TIMESTAMP', (n) => new Date(n * 1_800_000).toISOString().slice(0, 19)],
  ['bucket[4](c)', 'BIGINT', String],
])('%s of a %s rules out some partitions, and none that has a matching row', (name, type, spell) => {
  const column = storedKeyColumn([{ name: 'c', type }], name);
  let ruledOut = 0;
  const property = fc.property(numbers, numbers, fc.constantFrom(...Object.keys(HOLDS)), (row, constant, op) => {
    const mayMatch = keyTest([column], { kind: 'compare', column: 'c', op, value: spell(constant) });
    if (mayMatch([derivedValue(column.derived, spell(row))])) return true;
    ruledOut++;
    return !HOLDS[op](row, constant);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(ruledOut).toBeGreaterThan(200);
});

test('no table is written by them', () => {
  expect(keyNamed([{ name: 'c', type: 'BIGINT' }], ['bucket[4](c)'])).toHaveProperty('problem');
});
