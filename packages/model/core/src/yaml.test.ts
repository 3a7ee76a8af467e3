import { expect, test } from 'vitest';
import { z } from 'zod';
import { YamlSource } from './yaml.ts';

const schema = z.strictObject({ owner: z.string(), keep: z.number().min(1).optional() });

test.each([
  ['ownr: ops', 'a.yaml:1:1: ownr: Unknown key "ownr". Did you mean "owner"?'],
  ['owner: ops\r\nkeep: 0', 'a.yaml:2:1: keep: Use at least 1, not 0.'],
  ['owner: [ops]', 'a.yaml:1:1: owner: Expected text, but found a list.'],
  ['o\0w\0', 'a.yaml: holds NUL bytes, so it is not text. Save it as UTF-8.'],
])('%j gets one message with its place and its fix', (text, message) => {
  expect(() => new YamlSource('a.yaml', text).parse(schema)).toThrow(expect.objectContaining({ message }));
});

test('keys and scalars can be had as they were typed', () => {
  const source = new YamlSource('a.yaml', '007: 1.10');
  expect([source.data, source.written(['007'])]).toEqual([{ '007': 1.1 }, '1.10']);
});
