import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, writeFiles } from '@cadastre/testing';
import { committedFiles, generic, model, source, writeManifest } from '@cadastre/testing/dbt';
import { TestLake } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { check } from '../check.ts';
import { importContract } from '../standards.ts';
import { validate } from '../validate.ts';

class Shop extends TestLake {
  async import(nodes, options, more) {
    const report = await importContract(this.workspace, writeManifest(this.workspace.root, nodes, more), options);
    expect((await validate(this.catalog)).problems).toEqual([]);
    return report;
  }

  file(name) {
    return join(this.workspace.root, `entities/${name}.yaml`);
  }

  text(name) {
    return readFileSync(this.file(name), 'utf8');
  }

  entity(name) {
    return parse(this.text(name));
  }

  edit(name, ...pairs) {
    for (const [from] of pairs) expect(this.text(name)).toContain(from);
    writeFileSync(
      this.file(name),
      pairs.reduce((text, [from, to]) => text.replace(from, to), this.text(name)),
    );
  }

  get files() {
    return committedFiles(this.workspace.root);
  }
}

const columns = (...names) => Object.fromEntries(names.map((name) => [name, { name, description: `About ${name}` }]));
const on = (macro, column_name, more, config) => generic('orders', macro, { column_name, ...more }, config);
const names = ({ entities }) => entities.map(({ entity }) => entity);
const paths = (all) => all.map(({ path }) => path);
const ORDERS = model('orders', { from: ['users'], description: 'One order', columns: columns('id', 'state', 'note') });
const FIRST = [
  model('users'),
  ORDERS,
  on('unique', 'id'),
  on('not_null', 'id'),
  on('accepted_values', 'state', { values: ['a'] }),
];

test('every kind of node has its place in the graph, with its owner, and the rest is listed', async () => {
  const shop = new Shop();
  const report = await shop.import(
    [
      source('orders', { source_meta: { owner: 'loaders' } }),
      model('base', { from: ['source.shop.raw.orders'], config: { materialized: 'ephemeral' } }),
      model('orders', { from: ['base'], group: 'sales', meta: { maturity: 'high' } }),
      model('orders', {
        unique_id: 'model.ads.orders',
        package_name: 'ads',
        schema: 'ads',
        meta: { owner: { email: 'a@b.c' } },
      }),
      model('old', { config: { enabled: false } }),
      model('board', {
        unique_id: 'exposure.shop.board',
        resource_type: 'exposure',
        owner: { name: 'bi' },
        from: ['metric.shop.m'],
      }),
    ],
    { owner: 'platform' },
    {
      groups: { g: { name: 'sales', owner: { name: 'sales team', email: 's@b.c' } } },
      metrics: { 'metric.shop.m': { depends_on: { nodes: ['model.shop.orders', 'model.ads.orders'] } } },
    },
  );
  const about = (name) => [name, shop.entity(name).owner, ...shop.entity(name).lineage.upstream];
  expect(names(report).map(about)).toEqual([
    ['base', 'platform', 'raw_orders'],
    ['orders', 'sales team', 'base'],
    ['ads_orders', 'a@b.c'],
    ['raw_orders', 'loaders'],
    ['board', 'bi', 'ads_orders', 'orders'],
  ]);
  expect(paths(report.notCarried)).toEqual(['model.shop.old', 'metric.shop.m', 'model.shop.orders']);

  // The asset gets the name that the model has.
  await shop.write({ 'raw/orders/a.csv': 'id\n1\n' });
  await shop.scan();
  const { json } = await cadastre(shop.workspace.root, 'lineage', 'base', '--json');
  expect([json.upstream, json.downstream.toSorted()]).toEqual([['orders'], ['board', 'model.shop.orders']]);
});

test('a table is checked whether it is scanned before or after, and one that is not is neither failed nor passed', async () => {
  const shop = new Shop();
  const nodes = [
    { ...ORDERS, alias: 'fct_orders' },
    model('users'),
    on('unique', 'id'),
    generic('users', 'unique', { column_name: 'id' }),
  ];
  const verdicts = async () =>
    (await check(shop.catalog)).checks.filter(({ kind }) => kind === 'unique').map(({ status }) => status);
  await shop.import(nodes);
  expect(await verdicts()).toEqual(['not_evaluated', 'not_evaluated']);
  await shop.write({ 'fct_orders/a.csv': 'id\n1\n1\n', 'other/a.csv': 'id\n1\n' });
  await shop.scan();
  expect(await verdicts()).toEqual(['failed', 'not_evaluated']);
  expect((await shop.import(nodes)).entities.map(({ table }) => table)).toEqual(['fct_orders', null]);

  expect((await validate(shop.catalog)).warnings).toEqual([]);

  // A fresh clone has no catalog, and changes nothing.
  const before = shop.files;
  rmSync(shop.workspace.statePath(), { recursive: true });
  expect((await shop.import(nodes)).entities.map(({ change }) => change)).toEqual(['unchanged', 'unchanged']);
  expect(shop.files).toEqual(before);
});

test('an asset that two nodes could mean is tied to neither', async () => {
  const shop = new Shop();
  await shop.write({ 'orders/a.csv': 'id\n1\n' });
  await shop.scan();
  const { entities } = await shop.import([model('orders'), source('orders')]);
  expect(entities.map(({ table, review }) => [table, review])).toEqual(
    Array(2).fill([null, [expect.stringContaining('may be orders')]]),
  );
  shop.edit('raw_orders', ['sources:', 'sources:\n  lakehouse: { table: orders }']);
  expect((await shop.import([model('orders'), source('orders')])).entities.map(({ table }) => table)).toEqual([
    null,
    'orders',
  ]);
});

test("an import brings dbt's changes, keeps people's, and says where both changed", async () => {
  const shop = new Shop();
  await shop.import(FIRST, { owner: 'platform' });
  shop.edit(
    'orders',
    ['description: One order', '# Ask finance\ndescription: A paid order # ours'],
    ['draft: true\n', ''],
    ['    unique: true\n', ''],
    ['      enum: [a]\n', '      enum: [a]\n      max_length:   3\n'],
    ['About note', 'Ours'],
  );
  renameSync(shop.file('orders'), shop.file('moved'));
  const edited = shop.files;
  await shop.import(FIRST);
  expect(shop.files).toEqual(edited);

  const next = [
    {
      ...ORDERS,
      depends_on: null,
      description: 'Any order',
      columns: { ...columns('state'), id: { description: 'The key' } },
    },
    on('unique', 'id'),
    on('accepted_values', 'state', { values: ['a', 'b'] }),
  ];
  const report = await shop.import(next);
  expect(report.removed.map(({ entity }) => entity)).toEqual(['users']);
  expect(report.conflicts.map(({ path, message }) => `${path}: ${message}`)).toEqual([
    'description: dbt has "Any order"',
    'fields.note.description: dbt has removed it',
  ]);
  const { owner, draft, lineage, fields } = shop.entity('moved');
  expect([owner, draft, lineage.upstream]).toEqual(['platform', undefined, []]);
  expect(
    fields.map(({ description, is_nullable, unique, constraints }) => [description, is_nullable, unique, constraints]),
  ).toEqual([
    ['The key', true, undefined, undefined],
    ['About state', true, undefined, { enum: ['a', 'b'], max_length: 3 }],
    ['Ours', true, undefined, undefined],
  ]);
  expect(shop.text('moved')).toContain('# Ask finance\ndescription: A paid order # ours\n');
  expect(shop.text('moved')).toContain('max_length:   3\n');

  await shop.import(next, { force: true });
  expect(shop.entity('moved').description).toBe('Any order');
});

test('a file that people copied to start one of their own is left alone', async () => {
  const shop = new Shop();
  await shop.import(FIRST);
  writeFileSync(shop.file('copy'), shop.text('orders').replace('entity: orders', 'entity: copy'));
  const before = shop.files;
  expect(names(await shop.import(FIRST))).toEqual(['orders', 'users']);
  expect(shop.files).toEqual(before);
});

test('a deleted file stays deleted, and the graph closes over it', async () => {
  const shop = new Shop();
  const nodes = [model('a'), model('b', { from: ['a'] }), model('c', { from: ['b'] })];
  await shop.import(nodes);
  rmSync(shop.file('b'));
  for (let round = 0; round < 2; round++)
    expect(paths((await shop.import(nodes)).notCarried)).toEqual(['model.shop.b']);
  expect(shop.entity('c').lineage.upstream).toEqual(['a']);
  expect(names(await shop.import(nodes, { force: true }))).toEqual(['a', 'b', 'c']);
});

test('the file of a node that is gone keeps what people wrote, and a renamed node takes over its file', async () => {
  const shop = new Shop();
  await shop.import([...FIRST, model('days', { columns: columns('day') })]);
  shop.edit('orders', ['About state', 'Ours']);
  shop.edit('days', ['About day', 'Our day']);
  const { entities, removed } = await shop.import([model('calendar', { alias: 'days', columns: columns('day') })]);
  expect(removed.map(({ entity }) => entity)).toEqual(['users']);
  expect(entities.map(({ entity, node }) => `${entity} ${node}`)).toEqual([
    'days model.shop.calendar',
    'orders model.shop.orders',
  ]);
  expect(shop.entity('days').fields[0].description).toBe('Our day');
  expect(shop.entity('orders').fields).toEqual([expect.objectContaining({ name: 'state', description: 'Ours' })]);
  expect(shop.text('orders')).not.toContain('enum');
});

test('a file from before the first import gains what dbt has, and never loses or softens its own', async () => {
  const shop = new Shop();
  const own = `entity: sales
description: Ours
owner: finance
classification: restricted
sources: { lakehouse: { table: orders } }
lineage: { upstream: [] }
fields:
  - { name: ID, data_type: BIGINT, is_nullable: false, constraints: { max: 9007199254740993 } }
  - { name: state, data_type: VARCHAR, is_nullable: true, null_expectation: rare, freshness_indicator: true }
freshness: { sla_minutes: 5 }
`;
  await writeFiles(shop.workspace.root, { 'entities/mine.yaml': own });
  const tests = [
    on('not_null', 'id'),
    on('not_null', 'state'),
    on('unique', 'note'),
    on('dbt_utils.recency', undefined, { field: 'note', datepart: 'day', interval: 1 }),
  ];
  const report = await shop.import([model('users'), ORDERS, ...tests]);
  expect(names(report)).toEqual(['sales', 'users']);
  expect(paths(report.conflicts).toSorted()).toEqual(['description', 'fields.state.is_nullable', 'freshness']);
  const { fields, draft, lineage, freshness } = shop.entity('mine');
  expect([draft, lineage.upstream, freshness, fields[2].unique]).toEqual([true, ['users'], { sla_minutes: 5 }, true]);

  await shop.import([
    { ...ORDERS, depends_on: null },
    on('accepted_values', 'id', { values: [1] }, { severity: 'warn' }),
  ]);
  expect(shop.entity('mine').rules).toEqual([expect.objectContaining({ severity: 'warning' })]);
  await shop.import([model('users')]);
  expect(shop.entity('mine')).toEqual({
    ...parse(own),
    draft: true,
    sources: expect.objectContaining(parse(own).sources),
  });
  expect(shop.text('mine')).toContain('max: 9007199254740993');
});

test('a personal mark goes only when dbt denies it, and a new column makes a draft again', async () => {
  const shop = new Shop();
  const users = (columns) => [model('users', { columns })];
  await shop.import(users({ email: { tags: ['pii'] }, city: { meta: { pii: true } } }));
  shop.edit('users', ['draft: true\n', '']);
  await shop.import(users({ city: { meta: { pii: false } }, phone: {} }));
  const { fields, draft, classification } = shop.entity('users');
  expect([draft, classification, ...fields.map(({ is_pii }) => is_pii)]).toEqual([
    true,
    'confidential',
    true,
    false,
    undefined,
  ]);
});

test("two projects share a workspace, and one's source is the other's model", async () => {
  const shop = new Shop();
  await shop.import(FIRST);
  const before = shop.files;
  const metadata = { dbt_schema_version: 'https://schemas.getdbt.com/dbt/manifest/v10.json', project_name: 'bi' };
  const report = model('report', {
    unique_id: 'model.bi.report',
    package_name: 'bi',
    from: ['source.shop.raw.orders'],
  });
  expect(names(await shop.import([source('orders', { schema: 'main' }), report], {}, { metadata }))).toEqual([
    'report',
  ]);
  expect(shop.entity('report').lineage.upstream).toEqual(['orders']);
  expect(shop.files).toMatchObject(before);
});

test('an import that is refused changes nothing', async () => {
  const shop = new Shop();
  const { root } = shop.workspace;
  await shop.import(FIRST);
  shop.edit('orders', ['data_type: VARCHAR\n    logical_type: any', 'data_type: BIGINT']);
  const before = shop.files;
  const changed = [model('a'), model('users', { description: 'New' }), ORDERS];
  await expect(shop.import([...changed, on('accepted_values', 'id', { values: ['x'] })])).rejects.toThrow(
    /orders.yaml: .*"x" is no BIGINT/,
  );

  const huge = join(root, 'manifest-huge.json');
  writeFileSync(huge, '{');
  truncateSync(huge, 250_000_001);
  const refusal = await cadastre(root, 'contract', 'import', huge, '--json');
  expect([refusal.code, refusal.json.error]).toEqual([2, expect.stringMatching(/too large.* 250.0 MB/)]);

  // The last file cannot be written, since it is a link to a place below a file.
  mkdirSync(join(root, 'more'));
  symlinkSync(join(huge, 'z.yaml'), join(root, 'more/z.yaml'));
  await expect(shop.import([...changed, model('z')], { output: join(root, 'more') })).rejects.toThrow(
    'z.yaml cannot be written',
  );
  rmSync(join(root, 'more/z.yaml'));
  expect(shop.files).toEqual(before);
});
