import { execFileSync } from 'node:child_process';
import { createHash as nodeHash } from 'node:crypto';
import { shellWord } from '@cadastre/core/text';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createHash } from './data/md5.ts';
import { age } from './format.ts';

test('a name in a line to copy stays one word of the shell', () => {
  const words = ['orders', "it's", 'a b', '$HOME', '`id`', '*', '~', '', 'a\nb', '"x";y', 'a\\'];
  const printed = execFileSync('sh', ['-c', `printf '%s\\0' ${words.map(shellWord).join(' ')}`], { encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(words);
});

test("the browser's hash of a bucket is Node's", () => {
  const first = (create, text) => create('md5').update(text).digest().readUInt32BE();
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => first(createHash, text) === first(nodeHash, text)),
    { seed: 9 },
  );
});

test('an age is given in a unit that suits it', () => {
  expect([1, 90, 150, 4320, 2e6, -30].map(age)).toEqual([
    '1 minute old',
    '90 minutes old',
    '2.5 hours old',
    '3 days old',
    '3.8 years old',
    '30 minutes ahead',
  ]);
});
