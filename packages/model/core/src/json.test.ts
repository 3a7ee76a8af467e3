import { expect, test } from 'vitest';
import { exactNumber, indentedJson, jsonText, merged, parseJson } from './json.ts';

test.each([
  '{"big":18446744073709551615,"float":120.0,"list":[2.0,2,-9007199254740993],"text":"1.0 12345678901234567890"}',
  '{"__proto__":{"n":9007199254740993}}',
  '9007199254740993',
])('%s is written as it was read', (text) => {
  expect(jsonText(parseJson(text))).toBe(text);
});

test('only an integer that a double cannot hold is a bigint', () => {
  expect(parseJson('[9007199254740991, 9007199254740993, 1e3]')).toEqual([9007199254740991, 9007199254740993n, 1000]);
});

test('a decimal keeps its digits, and a merge keeps whole floats', () => {
  expect(jsonText({ price: [exactNumber('0.10000000000000000001')] })).toBe('{"price":[0.10000000000000000001]}');
  expect(jsonText(merged(parseJson('{"a":1.0,"b":2.0}'), { b: 2 }))).toBe('{"a":1.0,"b":2}');
});

test('apart from its digits, a value is written as JSON.stringify writes it', () => {
  const around = (n) => ({
    n,
    day: new Date(0),
    absent: undefined,
    method() {},
    own: { n, toJSON: () => [n] },
    list: [n, undefined, [], {}, { text: 'a\nb', deep: [[1]] }],
  });
  expect(jsonText(around(7n))).toBe(JSON.stringify(around(7)));
  expect(indentedJson(around(7n))).toBe(JSON.stringify(around(7), null, 2));
});
