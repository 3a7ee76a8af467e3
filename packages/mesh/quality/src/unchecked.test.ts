import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from '@cadastre/catalog/scan/update';
import { contractsIn } from '@cadastre/contract/read-contracts';
import { YamlSource } from '@cadastre/core/yaml';
import { defineProduct, z } from '@cadastre/product/define';
import { publish } from '@cadastre/product/publish';
import { cadastre, parquet } from '@cadastre/testing';
import { described, entity, field } from '@cadastre/testing/entities';
import { TestLake } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';
import { check } from './check.ts';
import { labelOf } from './checks/labels.ts';
import { validate } from './validate.ts';

const odcs = (object, more = '') =>
  `{ apiVersion: v3.1.0, kind: DataContract, id: c, version: 1.0.0, status: active, ${more} schema: [{ name: t, ${object} }] }`;
const rulesIn = (text) =>
  contractsIn(new YamlSource('x.yaml', text)).contracts.flatMap(({ unchecked = [] }) =>
    unchecked.map(({ column, rule }) => (column ? `${column}: ${rule}` : rule)),
  );
const open = ({ checks }) =>
  checks.filter(({ status }) => status !== 'passed').map((one) => `${labelOf(one)} ${one.reason ?? one.status}`);

test.each([
  ['logicalType: integer, logicalTypeOptions: { minimum: 1, multipleOf: 5, format: i16 }', ['multipleOf']],
  ['logicalType: string, logicalTypeOptions: { format: hostname, maxLength: 3 }', ['format']],
  ['logicalType: date, logicalTypeOptions: { format: dd/MM/yyyy }', ['format']],
  [
    'logicalType: array, logicalTypeOptions: { minItems: 0, maxItems: 2, uniqueItems: true }',
    ['maxItems', 'uniqueItems'],
  ],
  ['logicalType: object, logicalTypeOptions: { required: [k], minProperties: 1 }', ['required', 'minProperties']],
  [
    'logicalType: array, items: { properties: [{ name: k, required: true, unique: false, logicalType: integer, logicalTypeOptions: { format: u8 }, quality: [{ metric: nullValues, mustBe: 0 }] }] }',
    ['items: k: format', 'items: k: nullValues rule'],
  ],
  [
    'quality: [{ type: sql, name: sums, query: x }, { type: custom, engine: soda, implementation: y }, { type: text, description: Is right }]',
    ['sql rule "sums"', 'custom rule', 'text rule "Is right"'],
  ],
  ['quality: [{ metric: nullValues, mustBeGreaterThan: 1 }, { metric: nullValues, mustBe: 0 }]', ['nullValues rule']],
  [
    'quality: [{ metric: invalidValues, mustBe: 0, arguments: { validValues: [x], caseSensitive: false } }]',
    ['argument caseSensitive of the invalidValues rule'],
  ],
  [
    'relationships: [{ to: u.id }, { to: "other.yaml#/schema/u/properties/id" }]',
    ['foreign key to other.yaml#/schema/u/properties/id'],
  ],
  ['logicalType: strng', ['logicalType']],
  ['physicalType: geography2', ['physicalType']],
  ['logicalType: string, requird: true', ['requird']],
  [
    'logicalType: string, physicalType: varchar(3), primaryKey: true, primaryKeyPosition: 1, businessName: A, examples: [x], tags: [y], classification: public, partitioned: true',
    [],
  ],
])('of a property with %s, these rules are not checked: %j', (keys, rules) => {
  expect(rulesIn(odcs(`properties: [{ name: a, ${keys} }]`))).toEqual(rules.map((rule) => `a: ${rule}`));
});

test('the rules of a table and the promises of an SLA are kept, and what only describes is not', () => {
  const table = `physicalType: view, dataGranularityDescription: day, properties: [{ name: a, logicalType: date }, { name: b, logicalType: date }],
    quality: [{ metric: rowCount, mustNotBe: 1 }], relationships: [{ from: [t.a, t.b], to: [u.a, v.b] }]`;
  const more = `servers: [{ server: s, type: local }], domain: d, price: { priceAmount: 1 }, slaProperties: [
    { property: latency, value: 1, unit: d, element: t.a }, { property: latency, value: 1, unit: d, element: t.b },
    { property: retention, value: 3, unit: y }],`;
  expect(rulesIn(odcs(table, more))).toEqual([
    'rowCount rule',
    'foreign key to u.a, v.b',
    'b: SLA property latency',
    'SLA property retention',
  ]);
});

test.each([
  [
    `properties: [{ name: o, logicalType: string }, { name: line, logicalType: integer,
      quality: [{ type: custom, engine: soda, mustBe: 9007199254740993 }, { type: custom, engine: soda, mustBe: 0 }] }]`,
    ['rule line: custom rule', 'rule line: custom rule (2)'],
  ],
  ['quality: [{ metric: rowCount, mustNotBe: 5 }]', ['rule: rowCount rule']],
])('a rule that is not run is a result everywhere, also after an import and an export (%#)', async (table, labels) => {
  const { workspace } = await described({ 't/a.csv': 'o,line\nA,1\nA,1\n' }, odcs(table));
  const run = (...args) => cadastre(workspace.root, ...args);
  const expectRules = async () => {
    const { code, json } = await run('check', '--strict', '--json');
    expect([code, json.summary.not_evaluated, open(json)]).toEqual([
      1,
      labels.length,
      labels.map((label) => `${label} unsupported`),
    ]);
  };
  await run('build');
  await expectRules();
  const junit = await run('check', '--format', 'junit');
  expect([junit.code, junit.stdout.match(/<skipped/g).length]).toEqual([0, labels.length]);
  const stored = await run('sql', "SELECT target FROM _metadata.check_results WHERE status <> 'passed'", '--json');
  expect(stored.json).toHaveLength(labels.length);

  renameSync(join(workspace.root, 'entities/0.yaml'), join(workspace.root, 'source.yaml'));
  await run('contract', 'import', 'source.yaml');
  await expectRules();
  await run('contract', 'export', 't', '--output', 'entities/exported.yaml');
  rmSync(join(workspace.root, 'entities/t.yaml'));
  await expectRules();
});

test('other sources, cardinality, a second relationship and members within JSON each get a result', async () => {
  const link = (relationship_type) => ({
    source_column: 'id',
    target_table: 'u',
    target_column: 'id',
    relationship_type,
  });
  const lake = await described(
    { 't/a.parquet': parquet(`SELECT 1::BIGINT AS id, '{"k":"x"}' AS s`), 'u/a.csv': 'id\n1\n2\n' },
    entity('t', [field('id', 'BIGINT'), field('s', 'STRUCT(k BIGINT)', { logical_type: 'object' })], {
      sources: { lakehouse: { table: 't' }, kafka: { topic: 't' } },
      relationships: [link('one-to-one'), link('one-to-many')],
    }),
  );
  expect(open(await check(lake.catalog))).toEqual([
    'relationship id -> u.id (2) failed',
    'rule s: member types within JSON unsupported',
    'rule: source kafka unsupported',
    'rule id: one-to-one with u unsupported',
  ]);
});

test('a check that had no value to look at has not passed, and a table with rows and no time is not fresh', async () => {
  const nullable = { null_expectation: 'common' };
  const fresh = (name, more) =>
    entity(name, [field('at', 'TIMESTAMP', { ...nullable, freshness_indicator: true, ...more })], {
      freshness: { sla_minutes: 5 },
    });
  const relationships = [
    { source_column: 'none', target_table: 't', target_column: 'some', relationship_type: 'many-to-one' },
  ];
  const limited = (name) => field(name, 'BIGINT', { ...nullable, unique: true, constraints: { min: 0 } });
  const lake = await described(
    {
      't/a.csv': 'none,words,some\n,x,1\n,y,z\n',
      'empty/a.parquet': parquet('SELECT 1::BIGINT AS none WHERE false'),
      'nulls/a.parquet': parquet('SELECT NULL::TIMESTAMP AS "at"'),
      'words/a.parquet': parquet(`SELECT 'soon' AS "at"`),
      'absent/a.parquet': parquet('SELECT 1 AS id'),
    },
    entity('t', ['none', 'words', 'some'].map(limited), { relationships }),
    entity('empty', [field('none', 'BIGINT', nullable)], { relationships }),
    ...[fresh('nulls'), fresh('words', { data_type: 'VARCHAR' }), fresh('absent')],
  );
  const report = await check(lake.catalog);
  expect(open(report)).toEqual([
    ...['unique none no_values', 'range none no_values'],
    ...['schema words failed', 'unique words unreadable', 'range words unreadable', 'schema some failed'],
    ...['relationship none -> t.some no_values', 'relationship none -> t.some empty'],
    ...['freshness at failed', 'freshness at failed', 'freshness at failed'],
  ]);
  expect(report.checks.find(({ column, kind }) => column === 'some' && kind === 'range').message).toBe(
    '0 values below 0; not counted: 1 value cannot be read as BIGINT',
  );
});

const published = (lake, schema, more) =>
  publish(defineProduct({ name: 'p', owner: 'o', schema, rows: [{ n: 5, s: 'A' }], ...more }), lake.workspace.root);

test('validate accepts what publish did, and check says which rules only publish ran', async () => {
  const lake = new TestLake();
  const n = z
    .number()
    .multipleOf(5)
    .nullable()
    .meta({ examples: [5] });
  await published(lake, z.object({ n, s: z.string().regex(new RegExp(`\\${'A'}`)) }).refine(Boolean));
  await build(lake.workspace);
  expect((await validate(lake.catalog)).problems).toEqual([]);
  const report = await check(lake.catalog, { strict: true });
  expect([report.ok, open(report)]).toEqual([
    false,
    [
      'rule n: the check multiple_of unsupported',
      'rule: a refinement of the whole row unsupported',
      'rule s: the pattern /\\A/ unsupported',
    ],
  ]);
});

test.each([
  [{ null_expectation: 'rare' }, {}, 'schema.n.null_expectation: The field is not nullable'],
  [{ timezone: 'Mars' }, {}, 'schema.n.timezone: Unknown time zone'],
  [{ constraints: { min: 9, max: 1 } }, {}, 'schema.n.constraints.min: This is above max'],
  [{ constraints: { pattern: '(' } }, {}, 'schema.n.constraints.pattern'],
  [{}, { freshness: { sla_minutes: 1 } }, 'freshness: No field tells the age'],
  [
    {},
    {
      relationships: [{ source_column: 'm', target_table: 'p', target_column: 'n', relationship_type: 'many-to-one' }],
    },
    'relationships[0].source_column: Unknown field "m"',
  ],
])('publish refuses what validate would: %j %j', async (meta, more, message) => {
  await expect(published(new TestLake(), z.object({ n: z.int().meta(meta) }), more)).rejects.toThrow(message);
});
