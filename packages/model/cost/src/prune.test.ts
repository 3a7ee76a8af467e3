import { comparerOf } from '@cadastre/contract/values';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { derivedValue } from './derive.ts';
import { typedFilter } from './filter.ts';
import { storedKeyColumn } from './key.ts';
import { complementOf, predicateOf } from './predicate.ts';
import { prepare } from './prepared.ts';
import { pruner } from './prune.ts';

const prune = (table, predicate, level) => pruner(table, predicate, level)(table.files);

const TIMES = [
  '1969-12-31 23:59:59',
  '2024-01-31 00:00:00',
  '2024-01-31 23:59:59.5',
  '2024-02-01 00:00:00',
  '2025-03-01 08:00:00',
];
/** Each type's values, what else a list may name, and the keys that a table may have. */
const TYPES = [
  [
    'BIGINT',
    ['-1', '0', '7', '9007199254740992', '9007199254740993'],
    ['3', '07'],
    ['bucket4(u)', 'bucket[4](u)', 'truncate[5](u)'],
  ],
  [
    'DECIMAL(38,2)',
    ['-0.01', '1.10', '1.11', '99999999999999999999.98', '99999999999999999999.99'],
    ['1.1'],
    ['truncate[10](u)'],
  ],
  ['DOUBLE', ['-inf', '0', '0.1', '2.5', 'inf'], ['nan', '1e300'], []],
  ['FLOAT', ['-1', '0.5', '2.5', '16777216'], ['0.1', '16777217', 'nan'], []],
  ['VARCHAR', ['', 'a', 'ab', 'b', '\uffee', '😀'], ['aa', 'null'], ['bucket4(u)', 'truncate[1](u)']],
  ['DATE', ['1969-12-31', '2024-01-31', '2024-02-01', '2025-03-01'], ['2024', '2024-02'], ['month(u)', 'year(u)']],
  ['TIMESTAMP', TIMES, ['2024-01-31', '2024-02-01', '2024-01', '2024-01-31 23'], ['month(u)', 'day(u)', 'hour(u)']],
];

/** A table with a file for each list of values. With a key, only the first of them counts. */
function tableOf(column, key, contents) {
  const derived = key && storedKeyColumn([column], key).derived;
  const files = contents.map((all, i) => {
    const values = key ? all.slice(0, 1) : all;
    const sorted = values.filter((value) => value !== null).sort(comparerOf(column.type));
    const stats = [[sorted[0] ?? null, sorted.at(-1) ?? null, values.length - sorted.length]];
    const partition = key ? [derived ? derivedValue(derived, values[0]) : values[0]] : [];
    return { path: String(i), rows: values.length, schema: 0, partition, stats, values };
  });
  return { partitionKey: key ? [key] : [], columns: [column], schemas: [{ columns: [column] }], files };
}

const cases = TYPES.flatMap(([type, held, others, keys]) =>
  [undefined, 'u', ...keys].map((key) => ({ type, key, held, others })),
);

test.each(cases)(
  'a list of $type prunes as its values do one by one, with the key $key',
  ({ type, key, held, others }) => {
    const column = { name: 'u', type };
    const contents = fc.array(fc.array(fc.constantFrom(null, ...held), { minLength: 1, maxLength: 3 }), {
      minLength: 6,
    });
    const lists = fc.array(fc.constantFrom(null, ...held, ...others), { minLength: 1, maxLength: 6 });
    const predicateFor = (values) => predicateOf([typedFilter({ column: 'u', values }, column)]);
    let ruledOut = 0;
    fc.assert(
      fc.property(contents, lists, (content, values) => {
        const table = tableOf(column, key, content);
        const kept = (predicate) => prune(table, predicate, key ? 'key' : 'statistics');
        const alone = values.map((value) => predicateFor([value]));
        const listed = kept(predicateFor(values));
        expect(listed).toEqual(table.files.filter((file) => alone.some((one) => kept(one).includes(file))));
        expect(listed).toEqual(
          expect.arrayContaining(table.files.filter((file) => file.values.some((value) => values.includes(value)))),
        );
        ruledOut += table.files.length - listed.length;

        // With null, NaN or neighbouring days, a negated list rules out files that none of its values does alone.
        const unlisted = kept(complementOf(predicateFor(values)));
        const byEach = table.files.filter((file) => alone.every((one) => kept(complementOf(one)).includes(file)));
        const isOutside = (value) => prune(tableOf(column, 'u', [[value]]), predicateFor(values), 'key').length === 0;
        expect(unlisted).toEqual(expect.arrayContaining(table.files.filter((file) => file.values.some(isOutside))));
        const isTighter = /DATE|TIME/.test(type) || values.includes(null) || values.includes('nan');
        expect(byEach).toEqual(isTighter ? expect.arrayContaining(unlisted) : unlisted);
      }),
      { seed: 1, numRuns: 20 },
    );
    expect(ruledOut).toBeGreaterThan(10);
  },
);

const U = { name: 'u', type: 'BIGINT' };
const compare = (column, op, value) => ({ kind: 'compare', column, op, value: String(value) });

test('a list of 100,000 values keeps exactly its files', () => {
  const table = tableOf(
    U,
    'u',
    Array.from({ length: 10_000 }, (_, i) => [String(i)]),
  );
  const values = Array.from({ length: 100_000 }, (_, i) => String(7 * i));
  const kept = prune(table, predicateOf([{ column: 'u', values }]), 'statistics');
  expect(kept).toEqual(table.files.filter((_, i) => i % 7 === 0));
});

test('alternatives on two columns keep only their own pairs', () => {
  const columns = [U, { name: 'v', type: 'BIGINT' }];
  const files = ['11', '12', '21', '22', '31'].map((path) => ({ path, rows: 1, partition: [...path] }));
  const pair = (u, v) => ({ kind: 'and', of: [compare('u', '=', u), compare('v', '=', v)] });
  const table = { partitionKey: ['u', 'v'], columns, schemas: [], files };
  const kept = prune(table, { kind: 'or', of: [pair(1, 2), pair(2, 1)] }, 'statistics');
  expect(kept.map(({ path }) => path)).toEqual(['12', '21']);
});

test('bounds that are out of order rule nothing out', () => {
  const table = {
    ...tableOf(U, undefined, []),
    files: [{ rows: 2, schema: 0, partition: [], stats: [['9', '1', 0]] }],
  };
  expect(prune(table, compare('u', '=', 5), 'statistics')).toHaveLength(1);
});

test('a predicate is prepared once for a type', () => {
  const predicate = compare('u', '=', 5);
  const first = prepare(predicate, [{ ...U }]);
  expect(prepare(predicate, [{ name: 'other', type: 'DATE' }, { ...U }])).toBe(first);
  expect(prepare(predicate, [{ ...U, type: 'VARCHAR' }])).not.toBe(first);
});
