import { expect, test } from 'vitest';
import { byteSize, clipped, compareText, count, few, grouped, sameName } from './text.ts';

test.each([
  [grouped(-1234567.1234), '-1,234,567.1234'],
  [grouped(9223372036854775807n), '9,223,372,036,854,775,807'],
  [count(1, 'file'), '1 file'],
  [count(2000, 'entry', 'entries'), '2,000 entries'],
  [few(['a', 'b', 'c'], 2), 'a, b and 1 more'],
  [byteSize(0), '0 B'],
  [byteSize(1_500_000), '1.5 MB'],
  [clipped('abcdef', 4), 'abc…'],
])('%j is %j', (actual, expected) => {
  expect(actual).toBe(expected);
});

test('text is ordered by code point', () => {
  expect(['😀', '\uffff', 'ab', 'a', 'B'].sort(compareText)).toEqual(['B', 'a', 'ab', '\uffff', '😀']);
});

test('names match without the case of ASCII letters only', () => {
  expect([sameName('Day', 'dAY'), sameName('É', 'é')]).toEqual([true, false]);
});
