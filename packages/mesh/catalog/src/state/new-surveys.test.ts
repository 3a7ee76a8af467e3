import { coverageOf } from '@cadastre/contract/coverage';
import { derivedValue } from '@cadastre/cost/derive';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { storedKeyColumn } from '@cadastre/cost/key';
import { inPathOrder } from '@cadastre/lake/tables/digest';
import { tempFolder } from '@cadastre/testing';
import { Workspace } from '@cadastre/workspace/workspace';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NewSurveys } from './new-surveys.ts';
import { readSurvey } from './surveys.ts';

const dayOf = (n) => new Date(Date.UTC(2020, 0, n)).toISOString().slice(0, 10);
/** A type, its value for a number, and the key made of it. */
const KEYS = [
  ['BIGINT', (n) => String(n * 7 - 500), 'k'],
  ['BIGINT', (n) => String(9007199254740900n + BigInt(n)), 'k'],
  ['VARCHAR', (n) => `${['', 'é', '\uffee', '😀\t'][n % 4]}${n}`, 'k'],
  ['FLOAT', (n) => (n % 97 ? String(n / 10) : 'NaN'), 'k'],
  ['DATE', dayOf, 'k'],
  ['DATE', dayOf, 'month(k)'],
];

function surveyOf(type, valueAt, name) {
  const columns = [
    { name: 'k', type },
    { name: 'shard', type: 'BIGINT' },
    { name: 'v', type: 'BIGINT' },
  ];
  const { derived } = storedKeyColumn(columns, name);
  const files = Array.from({ length: 4500 }, (_, i) => {
    const value = i < 3 ? null : valueAt(Math.floor(i / 3));
    const partition = [derived ? derivedValue(derived, value) : value, String(i % 3)];
    const bounds = i % 50 ? [String(i), String(i + 9), i % 7 ? 0 : null] : null;
    const rare = i % 400 ? {} : { sha256: 'ab', leaves: [[0, 0, 'empty']], deletes: { rows: 1, digest: 'd' } };
    const stats = [bounds, [value, value, null]].slice(0, i % 11 ? 2 : 1);
    const path = `${partition.join('/')}/${i}`;
    return {
      path,
      bytes: i,
      stamp: i % 2 ? 's' : undefined,
      rows: 2,
      schema: i % 11 ? 1 : 0,
      partition,
      stats,
      ...rare,
    };
  });
  const schemas = [{ columns: [columns[2]] }, { columns: [columns[2], columns[0]] }];
  const facts = { format: 'parquet', rows: 0, bytes: 0, rejected: [], findings: [] };
  return { ...facts, partitionKey: [name, 'shard'], columns, schemas, files: inPathOrder(files) };
}

test.each(KEYS)('stored segments answer as the records do in memory, with a key of %s', async (type, valueAt, name) => {
  const [inline, workspace, surveys] = [surveyOf(type, valueAt, name), new Workspace(tempFolder()), new NewSurveys()];
  const { survey: id } = await surveys.add(inline);
  surveys.write(workspace);
  const stored = readSurvey(workspace, id);
  expect(stored.files.segments.length).toBeGreaterThan(1);
  expect((await fileIndexOf(stored).all()).map((file) => ({ ...file }))).toEqual(inline.files);
  expect(coverageOf(stored)).toEqual(coverageOf(inline));
  expect((await new NewSurveys().add(stored)).survey).toBe(id);

  const op = fc.constantFrom('=', '=', '!=', '<', '<=', '>', '>=');
  const compare = (column, value) =>
    fc.record({ kind: fc.constant('compare'), column: fc.constant(column), op, value });
  const leaf = fc.oneof(
    { weight: 4, arbitrary: compare('k', fc.integer({ min: 0, max: 1510 }).map(valueAt)) },
    compare('shard', fc.nat(3).map(String)),
    compare('v', fc.nat(4600).map(String)),
    fc.record({ kind: fc.constantFrom('null', 'not-null'), column: fc.constantFrom('k', 'v') }),
  );
  const joined = (part) =>
    fc.record({ kind: fc.constantFrom('and', 'or'), of: fc.array(part, { minLength: 1, maxLength: 2 }) });
  const pathsIn = async (survey, ...question) =>
    (await fileIndexOf(survey).matching(...question)).map(({ path }) => path);
  const agrees = async (...question) =>
    String(await pathsIn(stored, ...question)) === String(await pathsIn(inline, ...question));
  const property = fc.asyncProperty(fc.oneof(leaf, joined(joined(leaf))), fc.constantFrom('key', 'statistics'), agrees);
  await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 40 });
});
