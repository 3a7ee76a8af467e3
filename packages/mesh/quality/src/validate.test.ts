import { readFileSync } from 'node:fs';
import { diagnosticText } from '@cadastre/catalog/contracts/entity-files';
import { cadastre, folderWith, parquet, REPOSITORY } from '@cadastre/testing';
import { described, entity, field } from '@cadastre/testing/entities';
import { expect, test } from 'vitest';
import { check } from './check.ts';
import { draftEntity } from './draft.ts';
import { validate } from './validate.ts';

const LAKE = { 'orders/a.csv': 'id,zip\n1,10\n', 'customers/a.csv': 'id\n1\n' };

test('every problem is told at once, with its file, line and fix', async () => {
  const lake = await described(
    LAKE,
    `entity: orders
descripton: Orders
classification: internal
sources: { lakehouse: { table: ordrs } }
lineage: { upstream: [customer] }
fields:
  - { name: id, data_type: BIGNT, is_nullable: false }
  - { name: zip, data_type: VARCHAR, is_nullable: true, constraints: { pattern: "(" } }
  - { name: at, data_type: DATE, is_nullable: false, timezone: Asia/Tokio, constraints: { min: soon } }
freshness: { sla_minutes: 5 }
relationships:
  - { source_column: idd, target_table: customers, target_column: uid, relationship_type: many-to-one }
`,
    'entity: [',
  );
  const { code, stdout } = await cadastre(lake.workspace.root, 'validate');
  const expected = [
    /0.yaml:1: owner: This is required. Add it, as in "owner: /,
    /0.yaml:2: descripton: Unknown key "descripton". Did you mean "description"/,
    /0.yaml:4: .*Did you mean "orders"/,
    /0.yaml:5: lineage.upstream\[0\]: .*Did you mean "customers"/,
    /0.yaml:7: .*Did you mean "BIGINT"/,
    /0.yaml:8: .*zip is nullable. Add null_expectation/,
    /0.yaml:8: .*Invalid regular expression/,
    /0.yaml:9: .*Did you mean "Asia\/Tokyo"/,
    /0.yaml:9: .*"soon" is no DATE/,
    /0.yaml:10: freshness: .*exactly one/,
    /0.yaml:12: .*Unknown field "idd". Did you mean "id"/,
    /0.yaml:12: .*customers has no column "uid"/,
    /1.yaml:1: not valid YAML/,
    /^$/,
    /FAILED -- 13 problems in 2 files/,
  ];
  expect(stdout.trim().split('\n')).toEqual(expected.map((line) => expect.stringMatching(line)));
  expect(code).toBe(1);
  for (const name of ['build', 'check']) expect((await cadastre(lake.workspace.root, name)).code).toBe(2);
});

test('a valid workspace is counted, and a source without freshness is a warning', async () => {
  const lake = await described(
    LAKE,
    entity('orders', [field('id', 'BIGINT')]),
    entity('customers', [field('id', 'long')]),
  );
  const { code, stdout, stderr } = await cadastre(lake.workspace.root, 'validate');
  expect([code, stdout]).toEqual([0, 'OK -- 2 entities validated\n']);
  expect(stderr).toMatch(/Warning: entities\/0.yaml:7: .*no freshness/);
});

test('entity files can be validated before any lake is scanned', async () => {
  const folder = await folderWith({ 'cadastre.yaml': '', 'entities/a.YML': entity('orders', [field('id', 'BIGINT')]) });
  expect(await cadastre(folder, 'validate')).toMatchObject({
    code: 0,
    stdout: 'OK -- 1 entities validated\n',
    stderr: expect.stringContaining('the catalog is empty'),
  });
});

const indicator = (name) => field(name, 'DATE', { freshness_indicator: true });

test.each([
  [[entity('orders', [indicator('a'), indicator('b')], { freshness: { sla_minutes: 1 } })], 'Keep exactly one'],
  [[entity('orders', [field('a', 'INT'), field('A', 'INT')])], 'A is listed twice'],
  [[entity('orders', [field('a', 'INT', { constraints: { min: 2, max: 1 } })])], 'nothing can pass'],
  [[entity('orders', [field('a', 'INT')], { sources: { lakehose: { table: 'orders' } } })], 'Did you mean "lakehouse"'],
  [[entity('orders', [field('a', 'INT')], { sources: { file: { path: 'no.csv' } } })], 'no.csv is not there'],
  [[entity('orders', [field('a', 'INT')]), entity('ORDERS', [field('a', 'INT')])], 'has the name ORDERS too'],
  [
    [entity('orders', [field('a', 'INT')]), entity('orders', [field('a', 'INT')], { entity: 'b' })],
    'one contract for a table',
  ],
  [['entity: a\nfields: &all [*all]'], 'leads back into itself'],
  [
    ['apiVersion: v3.1.0\nkind: DataContract\nschema: [{ name: t, properties: [&p { name: a, items: *p }] }]'],
    'leads back into itself',
  ],
  [['# nothing yet'], 'The file is empty'],
  [['apiVersion: v2.2.2\nkind: DataContract'], 'not v2.2.2'],
])('mistake %#', async (entities, message) => {
  const { problems } = await validate((await described(LAKE, ...entities)).catalog);
  expect(problems.map(diagnosticText)).toEqual([expect.stringContaining(message)]);
});

test("a contract's type wins over inference in CSV and paths, unless it would round", async () => {
  const lake = await described(
    { 't/month=06/a.csv': 'zip,n\n10,1.6\n' },
    entity('t', [
      field('zip', 'VARCHAR', { description: 'Postal district' }),
      field('n', 'BIGINT'),
      field('month', 'VARCHAR'),
    ]),
  );
  expect(await lake.rows('FROM t')).toEqual([['10', 1.6, '06']]);
  expect(lake.catalog.require('t')).toMatchObject({ owner: 'a team', description: 'About t' });
  expect((await cadastre(lake.workspace.root, 'search', 'district')).code).toBe(0);
  expect((await lake.drift()).stale).toEqual([]);
});

test('a draft is valid, passes its own checks, and marks personal data without quoting it', async () => {
  const select = `SELECT i AS id, 'u' || i || '@example.com' AS contact, 'Ann' AS firstName, ['no', '01'][1 + i % 2] AS "a: b",
    if(i < 2, NULL, 1.5) AS price, {'X y': [i]} AS nested, MAP {'k': i} AS pairs, now() AS seen FROM range(100) t(i)`;
  const lake = await described({ 'raw/people/day=1/a.parquet': parquet(select), 'clean/people/a.csv': 'id\n' });
  const { file, text, personal } = await draftEntity(lake.catalog, 'raw/people');
  await draftEntity(lake.catalog, 'clean/people');
  expect(readFileSync(file, 'utf8')).toBe(text);
  expect(personal).toEqual(['contact', 'firstName']);
  expect(text).toContain('is_pii: true # review: its values look like email addresses');
  expect(text).toContain('enum: ["01", "no"]');
  expect(text).not.toMatch(/example\.com|Ann/);
  expect(await validate(lake.catalog)).toMatchObject({ ok: true, entities: 2 });
  expect((await check(lake.catalog)).checks.filter(({ status }) => status !== 'passed')).toEqual([]);
  await expect(draftEntity(lake.catalog, 'raw/people')).rejects.toThrow('Add --force');
});

test('the example is valid', async () => {
  expect((await cadastre(REPOSITORY, 'validate')).stdout).toMatch(/^OK -- \d+ entities validated\n$/);
});
