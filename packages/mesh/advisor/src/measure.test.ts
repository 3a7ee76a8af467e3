import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Engine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { folderWith, parquet, tempFolder, writeFiles } from '@cadastre/testing';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { measure } from './measure.ts';

const CSV = 'depot,zip,parcel,kg\nnorth,007,1,2\nnorth,1.10,2,3\nsouth,007,3,4\n';
const SCENARIO = `rows: parcels.csv
fileConstant: 10
arrangements:
  one: { key: [zip] }
  own: { splitBy: depot, keys: { north: [zip], south: [] } }
questions:
  q: { select: [kg], where: { zip: 007 } }
mixes:
  M: { q: 3 }
`;
const measured = async (scenario) =>
  measure(join(await folderWith({ 'parcels.csv': CSV, 's.yaml': scenario }), 's.yaml'), undefined);

test("a user's own CSV is measured, with values as they were typed", async () => {
  const { rows, arrangements, breakEven } = await measured(SCENARIO);
  expect(rows).toBe(3);
  expect(arrangements.one).toMatchObject({
    decidingParties: 1,
    layoutsTouched: 1,
    addresses: 1,
    files: 2,
    costs: { q: 12 },
    mixes: { M: { cells: 6, files: 3, cost: 36 } },
  });
  expect(arrangements.own).toMatchObject({
    decidingParties: 2,
    layoutsTouched: 2,
    addresses: 2,
    files: 3,
    costs: { q: 22 },
  });
  expect(breakEven).toEqual([]);
});

test('a row format reads every column', async () => {
  expect((await measured(`${SCENARIO}format: row\n`)).arrangements.one.questions.q.cells).toBe(8);
});

test('a question that matches nothing is pointed out', async () => {
  expect((await measured(SCENARIO.replace('007', '7'))).warnings).toContainEqual(
    expect.stringContaining('q touches no file of one'),
  );
});

test.each([
  ['key: [zip]', 'key: [zpi]', 's.yaml:4:16: arrangements.one.key[0]: Unknown column "zpi". Did you mean "zip"?'],
  [', south: []', '', 's.yaml:5:26: arrangements.own.keys: Every value of depot needs a key. Add south: [].'],
  ['south:', 'suoth:', 'No row has depot "suoth". Did you mean "south"?'],
  ['fileConstant: 10', 'fileConstant: -1', 's.yaml:2:1: fileConstant: Use at least 0, not -1.'],
  ['questions:', 'question:', 's.yaml:6:1: question: Unknown key "question". Did you mean "questions"?'],
  ['[zip] }', '[zip }', 's.yaml:4:'],
  ['  one', '\tone', 'Indent with spaces'],
  ['rows:', '```yaml\nrows:', 's.yaml:1:1: not valid YAML: this is a Markdown fence'],
  ['fileConstant: ', 'fileConstant:\u00a0', 's.yaml:2:14: not valid YAML: this is a no-break space'],
  ['{ q: 3 }', '{ qq: 3 }', 'mixes.M.qq: Unknown question "qq"'],
  ['zip: 007', 'kg: heavy', '"heavy" is not a value of kg, which is BIGINT'],
  ['zip: 007', 'kg: { min: 5, max: 1 }', 'Swap the ends'],
  ['zip: 007', 'kg: { mni: 5 }', 'Did you mean "min"?'],
  ['splitBy: depot, ', '', 'Add splitBy'],
  ['parcels.csv', 'parcel.csv', /s.yaml:1:1: rows: .*parcel.csv is not there/],
])('%j written as %j is reported with its place', async (right, wrong, message) => {
  const failure = await measured(SCENARIO.replace(right, wrong)).catch((error) => error);
  expect(failure.exitCode).toBe(2);
  expect(failure.message).toMatch(message);
});

const COLUMNS = ['a', 'b', 'c'];
const value = fc.integer({ min: 8, max: 11 });
const filter = fc.oneof(
  value,
  fc.uniqueArray(value, { minLength: 1 }),
  fc.tuple(value, fc.nat(2)).map(([min, span]) => ({ min, max: min + span })),
);
const cases = fc.record({
  rows: fc.array(fc.tuple(value, value, value), { minLength: 1, maxLength: 30 }),
  order: fc.shuffledSubarray(COLUMNS, { minLength: 3 }),
  isSplit: fc.boolean(),
  keyLength: fc.nat(2),
  where: fc.dictionary(fc.constantFrom(...COLUMNS), filter),
  select: fc.subarray([...COLUMNS, 'payload'], { minLength: 1 }),
  forEach: fc.option(fc.constantFrom(...COLUMNS), { nil: undefined }),
});

test('the files and cells that the model predicts are those of the layout that DuckDB really writes', async () => {
  const engine = new Engine();
  onTestFinished(() => engine.close());
  const passes = (wanted, found) =>
    wanted?.min ? found >= wanted.min && found <= wanted.max : [wanted ?? found].flat().includes(found);
  await fc.assert(
    fc.asyncProperty(cases, async ({ rows, order, isSplit, keyLength, where, select, forEach }) => {
      const [splitBy, key] = [isSplit ? order[0] : undefined, order.slice(1, 1 + keyLength)];
      const scenario = {
        rows: 'rows.parquet',
        arrangements: { x: { splitBy, key } },
        questions: { q: { select, where, forEach } },
      };
      const table = `SELECT *, 0 AS payload FROM (VALUES ${rows.map((row) => `(${row})`)}) t(a, b, c)`;
      const folder = await writeFiles(tempFolder(), {
        'rows.parquet': parquet(table),
        's.json': JSON.stringify(scenario),
      });
      const predicted = (await measure(join(folder, 's.json'), undefined)).arrangements.x;

      const folders = [splitBy ?? [], key].flat();
      const out = join(folder, 'out');
      await engine.run(
        `COPY (${table}) TO ${literal(out)} (FORMAT parquet, ${folders.length ? `PARTITION_BY (${folders})` : 'PER_THREAD_OUTPUT'})`,
      );
      const paths = readdirSync(out, { recursive: true }).filter((path) => path.endsWith('.parquet'));
      const each =
        forEach &&
        [...new Set(rows.map((row) => row[COLUMNS.indexOf(forEach)]))].filter((one) => passes(where[forEach], one));
      const real = { files: 0, cells: 0 };
      for (const asked of each ? each.map((one) => ({ ...where, [forEach]: one })) : [where]) {
        for (const path of paths) {
          if (![...path.matchAll(/(\w)=(\d+)/g)].every(([, name, found]) => passes(asked[name], Number(found))))
            continue;
          const [[count]] = await engine.texts(`SELECT count(*) FROM ${literal(join(out, path))}`);
          real.files += 1;
          real.cells += Number(count) * select.length;
        }
      }
      expect(predicted.files).toBe(paths.length);
      expect(predicted.questions.q).toMatchObject(real);
    }),
    { seed: 2026, numRuns: 50 },
  );
});
