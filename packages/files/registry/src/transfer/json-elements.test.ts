import { listed } from '@cadastre/testing/mql-cases';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { elementsOf } from './json-elements.ts';

async function read(text, level, size = 7) {
  async function* chunks() {
    for (let i = 0; i < text.length; i += size) yield text.slice(i, i + size);
  }
  return (await listed(elementsOf(chunks(), level, 'in.json'))).flat();
}

test('a record keeps its text, its list and its line', async () => {
  const record = '{"size": 18446744073709551615,\r\n "x": [120.0, "}{"]}';
  expect(await read(`{"about": "{",\n"users": [{}],\n"files": [\n${record},]}`, 2)).toEqual([
    { section: 'users', text: '{}', line: 2 },
    { section: 'files', text: record, line: 4 },
  ]);
});

test('records are the same wherever the chunks are cut', async () => {
  const records = fc.array(fc.dictionary(fc.string(), fc.jsonValue(), { maxKeys: 4 }), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(records, fc.integer({ min: 1, max: 30 }), fc.nat(1), async (all, size, indent) => {
      const texts = all.map((one) => JSON.stringify(one, null, indent));
      expect((await read(`[${texts}]`, 1, size)).map(({ text }) => text)).toEqual(texts);
    }),
    { numRuns: 300 },
  );
});

test.each([
  ['[{},\n{"a": oops},\n{}]', 'in.json:2: This is not JSON (expected a value, after 1 record)'],
  ['[{}\n\n{}]', "in.json:3: This is not JSON (expected ','"],
  ['[{}]\n/* [{}]', 'in.json:2: This is not JSON'],
  ['[{},\n[]]', 'in.json:2: This is not a record'],
  ['[{}]\n7', 'in.json:2: This is not JSON. Remove what stands outside'],
  ['[{},\n{"a": "b', 'in.json:2: The file ends before its JSON does'],
  ['[{},\n{}', 'in.json:2: The file ends before its JSON does'],
])('%j is refused with its line', async (text, message) => {
  await expect(read(text, 1)).rejects.toThrow(message);
});
