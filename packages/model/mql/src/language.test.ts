import { fixture, idOf } from '@cadastre/testing/mql-cases';
import { fileQuery } from '@cadastre/testing/mql-generators';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MqlError } from './error.ts';
import { matches } from './evaluate.ts';
import { evaluate } from './memory.ts';
import { PatternError, regexPattern } from './patterns.ts';
import { planQuery } from './planner.ts';
import { pythonRandom } from './twister.ts';

const catalog = {
  ...fixture(),
  files: fixture().files.map((file, i) => ({ ...file, created_timestamp: 1556668800 + i })),
};
const ids = async (mql) => (await evaluate(mql, catalog)).map(idOf);

test.each([
  ['files from dune:all with children recursively', 'files from dune:all with subsets recursively'],
  [
    'files from hd-protodune:“raw_%” where core.data_stream = ‘cosmics’',
    'files from matching hd-protodune:raw_* where core.data_stream = cosmics',
  ],
  ['files from dune:"go%"', 'files from dune:good, dune:golden'],
  [
    `files where created_timestamp > '2019-05-01' and created_timestamp < datetime(2019-05-01T00:00:03)`,
    'fids f002, f003',
  ],
  ['filter random_mix(1, 1)(fids f001, fids f002)', 'filter mix(0.5, 0.5)(fids f001, fids f002)'],
  ['union(files from dune:all files from mc:gen)', '[files from dune:all, files from mc:gen]'],
  ['filesfrom dune:all limit2', 'files from dune:all limit 2'],
  ['files where not core.runs = 5141 and size !== 29', 'files where !(core.runs = 5141) and size != 29'],
  ['files where daq.trigger_bits[any] = beam', 'files where daq.trigger_bits["mode"] = beam'],
  ['files where name like "edge\\_0_.dat"', 'files where name ~ "^edge_0.[.]dat$"'],
  ['ancestors(fids f121)', 'parents(fids f121)'],
  ['filter sample(0.25)(fids f001, f002, f003, f004, f005 ordered)', 'fids f004'],
  ['filter sample(0.1)(files ordered limit 11)', 'files ordered skip 10 limit 1'],
  ['fids f399, f400, f398 order by size desc limit 1', 'files where size = 29'],
  [
    'datasets matching dune:* having parent_name = all',
    'datasets dune:all with subsets having name != all and namespace = dune',
  ],
])('%s', async (mql, same) => {
  expect(await ids(mql)).toEqual(await ids(same));
  expect(await ids(mql)).not.toEqual([]);
});

test.each([
  ['files form dune:all', 'Line 1, column 12'],
  [
    'files from dune:all\n  wehre size > 1',
    /Line 2, column 3: Expected .*"where".* but found "wehre". Did you mean "where"\?\n {4}wehre size > 1\n {4}\^{5}$/,
  ],
  ['files where size >', 'Expected a value or text in quotes, but the query ends.'],
  ['files where a.b = "open', 'column 19: This quote is not closed'],
  ['files limit -1', 'column 7: A limit cannot be negative'],
  ['files where a.b[all] is null', 'Leave out [all]'],
  ['files where size = large', 'size is compared with a number'],
  ['files where a.b ~ "(a)\\1"', 'Back-references are not supported'],
  ['files where name ~ "a(?=b)"', 'Look-around is not supported'],
  ['files where a.b ~ "((a{200}){200}){200}"', 'too large'],
  ['files where a.b = "\\u0000"', 'NUL'],
  [`${'('.repeat(100_000)}files`, 'nest 50 deep'],
  [`${'with a=1 '.repeat(50_000)}files`, /nest 50 deep|1,000 tests/],
  [`files${' - files'.repeat(100_000)}`, '1,000 tests and subqueries'],
  [`files${' limit 5 where a = 1'.repeat(100)}`, 'nest 50 deep'],
  [' '.repeat(1_000_001), '1,000,000 characters'],
  [`files from ${Array(10_001).fill('a:b')}`, '10,000 datasets'],
  [`files from ${Array(1001).fill('a:*')}`, '1,000 tests'],
  [`with a="${'x'.repeat(100_000)}" files where b in (${Array(300).fill('$a')})`, '20,000,000 characters'],
])('error %#', async (mql, message) => {
  await expect(planQuery(mql)).rejects.toThrow(message);
});

test('any text gives a plan or a message', async () => {
  const damaged = fc
    .tuple(fileQuery(), fc.nat(), fc.nat(5), fc.string({ unit: 'binary-ascii', maxLength: 3 }))
    .map(([text, at, cut, added]) => {
      const place = at % text.length;
      return text.slice(0, place) + added + text.slice(place + cut);
    });
  const survives = async (text) => {
    await evaluate(text, { files: catalog.files.slice(0, 2), datasets: [] }).catch((error) =>
      expect(error, text).toBeInstanceOf(MqlError),
    );
  };
  await fc.assert(fc.asyncProperty(fc.oneof(damaged, damaged, fc.string({ unit: 'binary' })), survives), {
    seed: 1,
    numRuns: 3000,
  });
});

test('a pattern that is accepted compiles, and agrees with JavaScript where both read it alike', () => {
  const signs = fc.string({ unit: fc.constantFrom(...'ab.*+?|()[]^$-{}1,', '\\d', '\\.', '{1,2}'), maxLength: 8 });
  fc.assert(
    fc.property(signs, fc.string({ unit: fc.constantFrom(...'ab1.-') }), (written, text) => {
      let found;
      try {
        found = matches(regexPattern(written), text);
      } catch (error) {
        expect(error, written).toBeInstanceOf(PatternError);
        return;
      }
      if (!/\[\^?\]/.test(written)) expect(found, written).toBe(new RegExp(written).test(text));
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test("randomize draws Python's numbers", () => {
  const draws = (seed, bound) => Array.from({ length: 700 }, pythonRandom(seed).bind(null, bound));
  expect([...draws(7n, 1000).slice(0, 3), draws(7n, 1000)[699], draws(2n ** 40n, 4)[699]]).toEqual([
    331, 970, 154, 427, 2,
  ]);
});
