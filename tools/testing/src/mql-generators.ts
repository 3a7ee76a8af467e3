import { type Json, jsonText, type Metadata } from '@cadastre/core/json';
import fc from 'fast-check';

// Few values, so that queries often match, and those at the edges of each type.

const NUMBERS = [
  0,
  1,
  2,
  -1,
  2.5,
  1e-7,
  1e300,
  2 ** 53 - 1,
  2n ** 53n,
  2n ** 53n + 1n,
  -(2n ** 63n),
  10n ** 25n + 1n,
  1_704_067_200,
];
const TEXTS = [
  '',
  'a',
  'A',
  'ab',
  'b',
  '1',
  'ü',
  'Ü',
  '\uffef',
  '😀',
  'a\nb',
  "it's",
  '"',
  '\\',
  '%',
  'a long text with a b in it',
];
const PATTERNS = [
  'a',
  '^a$',
  '^$',
  'a.b',
  '[^a]',
  '\\d',
  '\\W',
  'ü|b$',
  '(a|b){2}',
  '[[:upper:]]',
  '\\yb\\y',
  '\\\\\\\\',
  '^.$',
];
const KEYS = ['k.a', 'k.b', 'plain', 'odd "key"'];
const MEMBERS = ['x', 'y', ''];

export const FILE_COUNT = 80;
export const DATASETS = ['n:a', 'n:b', 'n:c', 'm:a'];
export const fidAt = (i: number): string => `f${i}`;

const scalar = fc.oneof(fc.constantFrom(...NUMBERS), fc.constantFrom(...TEXTS), fc.boolean());

function json(depth: number): fc.Arbitrary<Json> {
  if (depth === 0) return fc.oneof({ arbitrary: scalar, weight: 9 }, fc.constant(null));
  const inner = json(depth - 1);
  return fc.oneof(json(0), fc.array(inner, { maxLength: 3 }), fc.dictionary(fc.constantFrom(...MEMBERS), inner));
}

export const metadata = fc.record(Object.fromEntries(KEYS.map((key, i) => [key, json([3, 1, 0, 2][i] as number)])), {
  requiredKeys: [],
}) as fc.Arbitrary<Metadata>;

const integer = fc.constantFrom(
  ...NUMBERS.filter((n) => Number.isSafeInteger(n) || (typeof n === 'bigint' && n < 2n ** 63n)),
);
const double = fc.constantFrom(...NUMBERS.filter((n) => typeof n === 'number'), 2 ** 53);
const word = fc.constantFrom(...TEXTS);
const listOfOne = (item: fc.Arbitrary<Json>): fc.Arbitrary<Json> => item.map((one) => [one]);

/** Metadata in which each key keeps to one type. Between them they have every type, alone and in a list. */
export const uniformMetadata = [
  [integer, word, double, listOfOne(integer)],
  [listOfOne(word), listOfOne(double), fc.boolean(), listOfOne(fc.boolean())],
].map(
  (values) =>
    fc.record(Object.fromEntries(KEYS.map((key, i) => [key, values[i] as fc.Arbitrary<Json>])), {
      requiredKeys: [],
    }) as fc.Arbitrary<Metadata>,
);

export const size = fc.constantFrom<number | bigint>(0, 1, 2, 2n ** 53n + 1n, 2n ** 63n - 1n);

const text = (...parts: (string | fc.Arbitrary<string | number>)[]): fc.Arbitrary<string> =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(''));
const listOf = (item: fc.Arbitrary<string>): fc.Arbitrary<string> =>
  fc.array(item, { minLength: 1, maxLength: 3 }).map((all) => all.join(', '));

const key = fc.constantFrom(...KEYS, 'k.a', 'no.such').map((name) => (name.includes(' ') ? `\`${name}\`` : name));
const subscripts = fc
  .tuple(
    fc.array(fc.constantFrom('[*]', '[*]', '[0]', '[1]', '[-1]', '["x"]', '[""]'), { maxLength: 3 }),
    fc.constantFrom('any', 'all'),
  )
  .map(([steps, quantifier]) => steps.join('').replaceAll('*', quantifier));
const place = fc.oneof(key, text(key, subscripts));
const number = fc.constantFrom(...NUMBERS).map(jsonText);
const string = fc.constantFrom(...TEXTS).map(jsonText);
const constant = scalar.map(jsonText);
const comparison = fc.constantFrom(' = ', ' != ', ' < ', ' <= ', ' > ', ' >= ');
const not = fc.constantFrom(' ', ' not ');
const matching = text(fc.constantFrom(' ~ ', ' !~ ', ' ~* ', ' !~* '), '"', fc.constantFrom(...PATTERNS), '"');
const numberTest = fc.oneof(
  text(comparison, number),
  text(not, 'in (', listOf(number), ')'),
  text(not, 'in ', number, ':', number),
);

const leaf = fc.oneof(
  text(place, comparison, constant),
  text(place, numberTest),
  text(place, not, 'in (', listOf(constant), ')'),
  text(place, not, 'in ', string, ':', string),
  text(place, matching),
  text(place, not, 'present'),
  text(constant, not, 'in ', place),
  text('len(', place, ')', numberTest),
  fc.oneof(
    text(place, comparison, 'date(2024-01-01)'),
    text(place, not, 'like ', fc.constantFrom('"a%"', '"_"', '"%"')),
  ),
  fc.oneof(
    text(fc.constantFrom('size', 'created_timestamp'), numberTest),
    text(
      fc.constantFrom('name', 'creator'),
      fc.oneof(matching, text(comparison, string), text(not, 'in (a, b)'), text(not, 'present')),
    ),
    text('retired', comparison, fc.constantFrom('true', 'false')),
  ),
);

function condition(depth: number): fc.Arbitrary<string> {
  if (depth === 0) return leaf;
  const inner = condition(depth - 1);
  return fc.oneof(
    { arbitrary: leaf, weight: 3 },
    text('not ', inner),
    text('(', inner, fc.constantFrom(' and ', ' or '), inner, ')'),
  );
}

const longCondition = fc
  .tuple(
    fc.array(text('(', place, ' present or not ', place, comparison, constant, ')'), { minLength: 7, maxLength: 14 }),
    fc.constantFrom(' and ', ' and not ', ' or not '),
  )
  .map(([parts, glue]) => parts.join(glue));

export const testQuery = text('files where ', fc.oneof({ arbitrary: condition(2), weight: 20 }, longCondition));

export function fileQuery(depth = 3): fc.Arbitrary<string> {
  const start = fc.oneof(
    fc.constant('files'),
    text(
      'files from ',
      listOf(
        text(
          fc.constantFrom(...DATASETS, 'matching n:*'),
          fc.constantFrom('', ' with subsets', ' with subsets recursively'),
        ),
      ),
    ),
    text('fids ', listOf(fc.nat(FILE_COUNT).map(fidAt))),
  );
  if (depth === 0) return start;
  const inner = fileQuery(depth - 1).map((query) => `(${query})`);
  return fc.oneof(
    start,
    { arbitrary: text(inner, ' where ', condition(1)), weight: 2 },
    text(fc.constantFrom('union', 'join'), '(', listOf(inner), ')'),
    text(inner, ' - ', inner),
    text(fc.constantFrom('parents', 'children', 'ancestors', 'descendants'), inner),
    text(inner, fc.constantFrom(' ordered limit ', ' skip '), fc.nat(20)),
    text(
      inner,
      ' order by ',
      listOf(text(fc.oneof(key, fc.constantFrom('size', 'creator')), fc.constantFrom('', ' desc'))),
      ' limit 30',
    ),
    text('filter hash(2, ', fc.nat(1), ')(', inner, ' order by id)'),
  );
}
