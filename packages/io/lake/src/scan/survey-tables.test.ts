import { folderWith, parquet, writeFiles } from '@cadastre/testing';
import { expect, test } from 'vitest';
import { FileReader } from '../files/read-files.ts';
import { withEngine } from '../query/engine.ts';
import { findTables } from './find-tables.ts';
import { surveyTables } from './survey-tables.ts';

const scan = (location, expectations = {}) =>
  withEngine(async (engine) => {
    let opened = 0;
    const reader = new FileReader(engine, (files) => (opened += files));
    const lake = await findTables({ location, isOneTable: false, known: new Map() }, reader);
    const outcomes = await surveyTables(lake, new Map(Object.entries(expectations)), reader);
    return { outcomes, tally: lake.tally, opened };
  });

test('a lake is surveyed without a catalog, and every file is accounted for', async () => {
  const root = await folderWith({
    'a/k=1/x.parquet': parquet('SELECT 1 AS n'),
    'b/x.csv': 'n\n1\n2\n',
    'notes.txt': '',
  });
  const { outcomes, tally } = await scan(root);
  expect(outcomes.map(({ path, survey }) => [path, survey.format, survey.rows]).sort()).toEqual([
    ['a', 'parquet', 1],
    ['b', 'csv', 2],
  ]);
  expect(tally).toEqual({
    seen: 3,
    catalogued: 2,
    skipped: [{ path: 'notes.txt', reason: 'not Parquet, CSV or JSON Lines' }],
    failed: [],
  });
});

test('given its last survey, a table has only its new files opened, and is refused if it loses one', async () => {
  const root = await folderWith({ 't/k=1/x.parquet': parquet('SELECT 1 AS n') });
  const [last] = (await scan(root)).outcomes;
  await writeFiles(root, { 't/k=2/x.parquet': parquet('SELECT 2 AS n') });
  expect(await scan(root, { t: { last } })).toMatchObject({ opened: 1, outcomes: [{ survey: { rows: 2 } }] });
  await writeFiles(root, { 't/k=1/x.parquet': 'cut short' });
  const [{ error }] = (await scan(root, { t: { last } })).outcomes;
  expect(error).toMatch(/^k=1\/x.parquet: it has no Parquet footer/);
});

test('a declared type is taken for text, unless it would lose part of a value', async () => {
  const declared = ['a', 'b'].map((name) => ({ name, type: 'INTEGER' }));
  const [outcome] = (await scan(await folderWith({ 't/x.csv': 'a,b\n1,1.5\n' }), { t: { declared } })).outcomes;
  expect(outcome.survey.columns.map(({ type }) => type)).toEqual(['INTEGER', 'DOUBLE']);
  expect(outcome.declared).toEqual(outcome.survey.columns);
});
