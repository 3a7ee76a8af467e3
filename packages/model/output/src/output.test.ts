import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { csvLine } from './csv.ts';
import { markdownText } from './markdown.ts';
import { resultText } from './result.ts';
import { terminalText } from './terminal.ts';

test('columns line up on a terminal, with wide, combining and control characters', () => {
  const rows = [
    ['東京', 1000],
    ['e\u0301\u200b', 2],
    ['a\n', null],
  ];
  expect(terminalText([{ head: ['town', 'n'], rows }]).split('\n')).toEqual([
    'town      n',
    '────  ─────',
    '東京  1,000',
    'e\u0301\u200b         2',
    'a\\n',
    '',
  ]);
});

test('Markdown escapes markup, but not an underscore inside a name', () => {
  expect(markdownText([{ head: ['a_b', 'n'], rows: [['*x|y*', 1]] }])).toBe(
    '| a_b | n |\n| --- | ---: |\n| \\*x\\|y\\* | 1 |\n',
  );
});

test('CSV tells empty text from null, and guards formulas unless told not to', () => {
  expect(csvLine([null, '', 'a"b', '=1+1', '-5'])).toBe(`,"","a""b",'=1+1,-5\n`);
  expect(csvLine(['=1+1'], false)).toBe('=1+1\n');
});

test.each([
  ['json', [], '[]\n'],
  ['json', [[[9007199254740993n]], [], [[null]]], '[\n{"n":9007199254740993},\n{"n":null}\n]\n'],
  ['csv', [[[[1, 2]]]], 'n\n"[1,2]"\n'],
  ['table', [], 'n\n─\n(0 rows)\n'],
  ['table', [[[10]], [[2]]], ' n\n──\n10\n 2\n(2 rows)\n'],
])('a result is written as %s, case %#', async (format, batches, text) => {
  const pieces = await Readable.from(resultText(format, ['n'], Readable.from(batches))).toArray();
  expect(pieces.join('')).toBe(text);
});
