import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from '@cadastre/catalog/scan/update';
import { writeOdcs } from '@cadastre/contract/odcs/write';
import { contractsIn } from '@cadastre/contract/read-contracts';
import { YamlSource } from '@cadastre/core/yaml';
import { defineProduct, z } from '@cadastre/product/define';
import { publish } from '@cadastre/product/publish';
import { cadastre, folderWith } from '@cadastre/testing';
import { TestLake } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';
import { check } from './check.ts';
import { deriveChecks } from './checks/derive.ts';
import { yamlDocument, yamlText } from './entity-text.ts';
import { validate } from './validate.ts';

const read = (text) => contractsIn(new YamlSource('x.yaml', text));
const [ORDERS] = read(`entity: orders
description: One row per order
owner: checkout
classification: internal
sources: { lakehouse: { table: orders, table_type: event } }
lineage: { upstream: [customers] }
fields:
  - { name: id, data_type: BIGINT, semantic_type: identifier, is_nullable: false, unique: true, constraints: { max: 9007199254740993 } }
  - { name: email, data_type: VARCHAR, is_pii: true, is_nullable: true, null_expectation: rare, constraints: { format: email, max_length: 50 } }
  - { name: total, data_type: DOUBLE, is_nullable: false, severity: info, constraints: { min: 0, exclusive_min: true, max: 100 } }
  - { name: state, data_type: VARCHAR, is_nullable: true, null_expectation: never, constraints: { enum: ["no", "01"] } }
  - { name: code, data_type: VARCHAR, is_nullable: false, constraints: { pattern: "(?i)^a" } }
  - { name: at, data_type: TIMESTAMP, is_nullable: false, freshness_indicator: true, timezone: Asia/Tokyo }
freshness: { sla_minutes: 5, severity: warning }
relationships:
  - { source_column: id, target_table: customers, target_column: id, relationship_type: many-to-one }
  - { source_column: id, target_table: items, target_column: order_id, relationship_type: one-to-many }
`).contracts;

const product = (schema, more = {}) =>
  defineProduct({ name: 'orders', owner: 'checkout', schema: z.object(schema), ...more });

test('an entity file, a zod schema and an ODCS document are one contract, with the same checks', async () => {
  const written = writeOdcs(ORDERS, { version: '1.0.0' });
  const odcs = read(yamlText(yamlDocument(written.document)));
  expect(written.notCarried).toEqual([]);
  expect(odcs.contracts).toEqual([ORDERS]);
  expect(odcs.notCarried.map((line) => line.split(': ')[1])).toEqual(['version']);

  const lake = new TestLake();
  const schema = {
    id: z.bigint().max(9007199254740993n).meta({ semantic_type: 'identifier', unique: true }),
    email: z.email().max(50).nullable().meta({ is_pii: true, null_expectation: 'rare' }),
    total: z.number().min(-5).positive().max(100).meta({ severity: 'info' }),
    state: z.enum(['no', '01']).nullable().meta({ null_expectation: 'never' }),
    code: z.string().trim().regex(/^a/i),
    at: z.iso.datetime({ local: true }).meta({ freshness_indicator: true, timezone: 'Asia/Tokyo' }),
  };
  const { description, classification, freshness, relationships } = ORDERS;
  const rows = [1n, 2n].map((id) => ({
    id,
    email: 'a@b.co',
    total: 1,
    state: 'no',
    code: 'A',
    at: '2024-01-01T09:00:00',
  }));
  const more = {
    description,
    classification,
    freshness,
    relationships,
    rows,
    inputs: ['customers'],
    tableType: 'event',
  };
  const { manifest } = await publish(product(schema, more), lake.workspace.root);
  expect(manifest.contract).toEqual({
    ...ORDERS,
    fields: ORDERS.fields.with(3, { ...ORDERS.fields[3], constraints: { enum: expect.arrayContaining(['no', '01']) } }),
  });
  await build(lake.workspace);
  const { checks } = await check(lake.catalog, { now: new Date('2024-01-01T00:05Z') });
  expect(checks.map(({ kind }) => kind)).toEqual(deriveChecks(ORDERS).map(({ check }) => check.kind));
  expect(checks.filter(({ status }) => status === 'failed')).toEqual([]);
});

test('what a zod schema demands and a contract cannot say is listed, and a mistyped mark is refused', async () => {
  const lake = new TestLake();
  const schema = {
    n: z
      .int()
      .multipleOf(5)
      .meta({ examples: [5] }),
    s: z.string().startsWith('a').endsWith('b').refine(Boolean),
    list: z.array(z.int().min(0)).max(3),
  };
  await publish(product(schema, { rows: [{ n: 5, s: 'ab', list: [] }] }), lake.workspace.root);
  await build(lake.workspace);
  expect(
    (await validate(lake.catalog)).notCarried.map(({ path, message }) => `${path} ${message.split(' is no')[0]}`),
  ).toEqual([
    'orders.n the check multiple_of',
    'orders.n the metadata "examples"',
    'orders.s the pattern /.*b$/',
    'orders.s a refinement',
    'orders.list the check max_length',
    'orders.list the constraints on its items',
  ]);
  const mistyped = product({ s: z.string().meta({ isPii: true }) }, { rows: [{ s: '' }] });
  await expect(publish(mistyped, lake.workspace.root)).rejects.toThrow('Did you mean "is_pii"?');
});

test("ODCS 3.0's bounds, rules, team and units are read", () => {
  const { contracts } =
    read(`{ apiVersion: v3.0.2, kind: DataContract, team: [{ username: old, role: owner, dateOut: "2020-01-01" }, { username: sales, role: Owner }],
    slaDefaultElement: t.day, slaProperties: [{ property: latency, value: 2, unit: d }],
    schema: [{ name: t, properties: [
      { name: n, logicalType: integer, logicalTypeOptions: { minimum: 0, exclusiveMinimum: true, format: i16 }, quality: [{ rule: validValues, validValues: [1, 2] }] },
      { name: day, logicalType: date, required: true },
      { name: tags, logicalType: array, items: { logicalType: object, properties: [{ name: k, logicalType: string }] } }] }] }`);
  expect(contracts[0]).toMatchObject({
    owner: 'sales',
    freshness: { sla_minutes: 2880 },
    fields: [
      { data_type: 'SMALLINT', constraints: { min: 0, exclusive_min: true, enum: [1, 2] } },
      { freshness_indicator: true },
      { data_type: 'STRUCT("k" VARCHAR)[]' },
    ],
  });
});

test('an import stays in its folder, replaces nothing unasked, and writes nothing from a bad document', async () => {
  const document = (required) =>
    `apiVersion: v3.1.0\nkind: DataContract\nschema:\n  - name: ../up\n    properties: [{ name: a, required: ${required} }]\n`;
  const folder = await folderWith({ 'good.yaml': document(true), 'bad.yaml': document('"yes"'), 'cadastre.yaml': '' });
  const run = (...args) => cadastre(folder, 'contract', 'import', ...args);
  expect(await run('bad.yaml')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/bad.yaml:5: .*Expected true or false/),
  });
  expect(existsSync(join(folder, 'entities'))).toBe(false);
  expect((await run('good.yaml', '--owner', 'sales', '--json')).json.entities).toHaveLength(1);
  expect(readdirSync(join(folder, 'entities'))).toEqual(['_._up.yaml']);
  expect((await run('good.yaml')).code).toBe(2);
  expect(readFileSync(join(folder, 'entities/_._up.yaml'), 'utf8')).toContain('owner: sales');
});
