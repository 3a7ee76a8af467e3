import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { diffContracts } from '@cadastre/contract/diff/contracts';
import { defineProduct, z } from '@cadastre/product';
import { publish } from '@cadastre/product/publish';
import { cadastre, folderWith, REPOSITORY, tempFolder } from '@cadastre/testing';
import { expect, test } from 'vitest';
import { Context } from '../context.ts';
import { diff } from './diff.ts';

const ORDERS = {
  entity: 'orders',
  description: 'One row per order',
  owner: 'checkout',
  classification: 'internal',
  sources: { lakehouse: { table: 'orders', table_type: 'event' } },
  lineage: { upstream: [] },
  fields: [
    { name: 'id', data_type: 'BIGINT', is_nullable: false, unique: true, constraints: { max: '9007199254740992' } },
    {
      name: 'state',
      data_type: 'VARCHAR',
      is_nullable: true,
      null_expectation: 'rare',
      constraints: { enum: ['open', 'paid'], pattern: '^[a-z]+$' },
    },
    { name: 'total', data_type: 'DOUBLE', is_nullable: false, constraints: { min: 9 } },
    { name: 'at', data_type: 'TIMESTAMP', is_nullable: false, freshness_indicator: true },
  ],
  freshness: { sla_minutes: 60, severity: 'warning' },
};

function edited(edit) {
  const contract = structuredClone(ORDERS);
  edit(Object.fromEntries(contract.fields.map((field) => [field.name, field])), contract);
  return contract;
}
const set = (column, values) => (fields) => Object.assign(fields[column], values);
const constrain = (column, values) => (fields) => Object.assign(fields[column].constraints, values);
const whole = (values) => (_, contract) => Object.assign(contract, values);

test.each([
  ['major', 'column-removed', (_, { fields }) => fields.splice(2, 1)],
  ['major', 'column-renamed', set('total', { name: 'amount' })],
  ['major', 'column-retyped', set('id', { data_type: 'HUGEINT' })],
  ['major', 'nullability', set('total', { is_nullable: true })],
  ['major', 'nullability', set('state', { null_expectation: 'common' })],
  ['major', 'constraint', set('id', { unique: false })],
  ['major', 'constraint', constrain('total', { min: 8 })],
  ['major', 'constraint', constrain('total', { min: undefined })],
  ['major', 'constraint', constrain('id', { max: '9007199254740993' })],
  ['major', 'constraint', constrain('state', { pattern: '^[a-y]+$' })],
  ['major', 'enum', constrain('state', { enum: ['open', 'paid', 'lost'] })],
  ['major', 'timezone', set('at', { timezone: 'Asia/Tokyo' })],
  ['major', 'freshness', whole({ freshness: { sla_minutes: 61, severity: 'warning' } })],
  ['major', 'freshness', whole({ freshness: { sla_minutes: 60, severity: 'info' } })],
  ['major', 'freshness', whole({ freshness: undefined })],
  ['major', 'retention', whole({ retention: { column: 'at', last: 3 } })],
  ['minor', 'column-added', (_, { fields }) => fields.push({ name: 'note', data_type: 'VARCHAR', is_nullable: true })],
  ['minor', 'nullability', set('state', { is_nullable: false })],
  ['minor', 'constraint', constrain('total', { min: 10 })],
  ['minor', 'constraint', constrain('total', { exclusive_min: true })],
  ['minor', 'freshness', whole({ freshness: { sla_minutes: 5, severity: 'warning' } })],
  ['patch', 'wording', set('id', { description: 'The number' })],
  ['patch', 'wording', whole({ owner: 'payments' })],
])('case %#: %s, for %s', (bump, kind, edit) => {
  expect(diffContracts(ORDERS, edited(edit))).toMatchObject([{ bump, kind }]);
});

test('another spelling of the same thing is no change', () => {
  expect(diffContracts(ORDERS, edited(set('id', { data_type: 'int64', is_pii: false })))).toEqual([]);
});

test('removing an enum value is minor for readers, and flagged as breaking for writers', () => {
  expect(diffContracts(ORDERS, edited(constrain('state', { enum: ['open'] })))).toMatchObject([
    { bump: 'minor', kind: 'enum', breaksWriters: true },
  ]);
});

test('the command exits 1 for a major change, and names what it reaches', async () => {
  const entity = (name, more) =>
    JSON.stringify({
      ...ORDERS,
      entity: name,
      owner: `${name} team`,
      sources: { lakehouse: { table: name } },
      ...more,
    });
  const folder = await folderWith({
    'cadastre.yaml': '',
    'entities/orders.json': JSON.stringify(ORDERS),
    'entities/daily.json': entity('daily', { lineage: { upstream: ['orders'] } }),
    'entities/yearly.json': entity('yearly', { lineage: { upstream: ['daily'] } }),
    'entities/other.json': entity('other'),
    'major.json': JSON.stringify(edited(set('id', { data_type: 'VARCHAR', constraints: undefined }))),
    'minor.json': JSON.stringify(edited(constrain('total', { min: 10 }))),
  });
  const run = (file) => cadastre(folder, 'diff', 'entities/orders.json', file, '--json');
  expect(await run('major.json')).toMatchObject({
    code: 1,
    json: {
      bump: 'major',
      downstream: [
        { asset: 'daily', owner: 'daily team' },
        { asset: 'yearly', through: 'daily' },
      ],
    },
  });
  expect(await run('minor.json')).toMatchObject({ code: 0, json: { bump: 'minor', downstream: [] } });
  expect(await run('entities/orders.json')).toMatchObject({ code: 0, json: { bump: 'none', changes: [] } });
  expect((await run('missing.json')).code).toBe(2);
  expect((await cadastre(folder, 'contract', 'export', 'orders', '--output', 'odcs.yaml')).code).toBe(0);
  expect((await cadastre(folder, 'diff', 'odcs.yaml', 'major.json', '--json')).json.changes).toContainEqual(
    expect.objectContaining({ kind: 'column-retyped' }),
  );
});

async function version(months, more) {
  const folder = tempFolder();
  const schema = z.object({ month: z.int(), n: z.int() });
  const rows = months.map((month) => ({ month, n: 1 }));
  await publish(
    defineProduct({ name: 't', owner: 'o', schema, partitionKey: ['month'], dimensions: ['month'], rows, ...more }),
    folder,
  );
  return folder;
}
const KEEP = { retention: { column: 'month', last: 2 } };

test.each([
  ['none', [8, 9], [8, 9], {}, {}],
  ['patch', [8, 9], [8, 9, 10], {}, {}],
  [
    'patch',
    [8, 9],
    [8, 9],
    {},
    {
      rows: [
        { month: 8, n: 2 },
        { month: 9, n: 1 },
      ],
    },
  ],
  ['major', [8, 9], [9, 10], {}, {}],
  ['patch', [8, 9], [9, 10], KEEP, KEEP],
  ['major', [8, 9], [8, 10], KEEP, KEEP],
  ['major', [8, 9], [8], KEEP, KEEP],
  ['minor', [8, 9], [8, 9], {}, { partitionKey: [] }],
  ['major', [8], [8], {}, { schema: z.object({ month: z.int(), n: z.bigint() }), rows: [{ month: 8, n: 1n }] }],
])('published versions, case %#: %s', async (bump, before, after, oldMore, newMore) => {
  const [old, now] = [await version(before, oldMore), await version(after, newMore)];
  expect((await diff(new Context(now), old, now)).bump).toBe(bump);
});

test("a new key is shown with its effect on the scenario's costs", async () => {
  const copy = tempFolder();
  for (const path of ['cadastre.yaml', 'scenarios', 'packages'])
    cpSync(join(REPOSITORY, path), join(copy, path), { recursive: true });
  symlinkSync(join(REPOSITORY, 'node_modules'), join(copy, 'node_modules'), 'junction');
  const product = join(copy, 'packages/units/unit-north/src/product.ts');
  writeFileSync(product, readFileSync(product, 'utf8').replace('partitionKey: []', "partitionKey: ['period']"));
  await cadastre(copy, 'publish', 'packages/units/unit-north');
  await cadastre(copy, 'build');
  const { code, json } = await cadastre(
    copy,
    'diff',
    join(REPOSITORY, 'packages/units/unit-north/published'),
    'packages/units/unit-north/published',
    '--json',
  );
  expect([code, json.bump]).toEqual([0, 'minor']);
  expect(json.keyEffects[0].costs).toContainEqual({ arrangement: 'mesh', item: 'mix A', before: 6280, after: 4440 });
});
