import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquet } from '@cadastre/testing';
import { generic, model, singular, source, writeManifest } from '@cadastre/testing/dbt';
import { scanned, TestLake } from '@cadastre/testing/lake';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { check } from '../check.ts';
import { importContract } from '../standards.ts';

const [UTILS, EXPECT] = ['dbt_utils.', 'dbt_expectations.expect_'];
const ROWS = `FROM (VALUES (1, 1, 'a', 9, 9007199254740993, '1.0'), (2, 1, 'it''s', 10, 9007199254740993, '1.0'),
  (3, 7, NULL, 100, NULL, '1.0'), (4, 7, NULL, 9, NULL, '1.0')) t(id, owner, kind, fee, big, "the code")`;
const c = (column_name, more) => ({ column_name, ...more });
const LINK = { to: "ref('owners')", field: 'id' };

/** The macro, its arguments, its settings, and the verdict that dbt's own query gives on `ROWS`. */
const CASES = [
  ['not_null', c('kind'), {}, 'critical'],
  ['not_null', c('kind'), { severity: 'WARN' }, 'warning'],
  ['not_null', c('kind'), { where: 'id < 3 -- old' }, 'pass'],
  ['not_null', c('kind'), { error_if: '>2' }, 'warning'],
  ['not_null', c('kind'), { error_if: '>= 2', warn_if: '>5' }, 'critical'],
  ['unique', c('kind'), {}, 'pass'],
  ['unique', c('owner'), { error_if: '>2', warn_if: '>2' }, 'pass'],
  ['unique', c("owner || '-' || id"), {}, 'pass'],
  ['accepted_values', c('kind', { values: ['a', "it''s"] }), {}, 'pass'],
  ['accepted_values', c('big', { values: [9007199254740993n], quote: false }), {}, 'pass'],
  ['accepted_values', c('big', { values: [9007199254740992n] }), {}, 'critical'],
  ['accepted_values', c('"the code"', { values: [1] }), {}, 'critical'],
  ['relationships', c('owner', LINK), {}, 'critical'],
  ['relationships', c('owner', LINK), { where: 'id < 3' }, 'pass'],
  [
    `${UTILS}relationships_where`,
    c('owner', { ...LINK, from_condition: 'id < 3', to_condition: 'id > 1' }),
    {},
    'critical',
  ],
  [`${UTILS}accepted_range`, c('fee', { min_value: 9, max_value: 100 }), {}, 'pass'],
  [`${UTILS}accepted_range`, c('id', { min_value: 1, inclusive: false }), {}, 'critical'],
  [`${UTILS}unique_combination_of_columns`, { combination_of_columns: ['owner', 'id'] }, {}, 'pass'],
  [`${UTILS}unique_combination_of_columns`, { combination_of_columns: ['owner', 'kind'] }, {}, 'critical'],
  [`${UTILS}expression_is_true`, c('fee', { expression: '< 100' }), {}, 'critical'],
  [`${UTILS}not_accepted_values`, c('kind', { values: ['z'] }), {}, 'pass'],
  [`${UTILS}not_null_proportion`, c('kind', { at_least: 0.6 }), {}, 'critical'],
  [`${UTILS}not_constant`, c('big'), {}, 'critical'],
  [`${UTILS}equal_rowcount`, { compare_model: "ref('owners')" }, { fail_calc: 'sum(diff_count)' }, 'critical'],
  [`${EXPECT}column_values_to_be_in_set`, c('kind', { value_set: ['a', "it''s"] }), {}, 'critical'],
  [
    `${EXPECT}column_values_to_match_regex`,
    c('kind', { regex: '^A$', flags: 'i', row_condition: 'id = 1' }),
    {},
    'pass',
  ],
  [`${EXPECT}column_value_lengths_to_be_between`, c('kind', { max_value: 4, strictly: true }), {}, 'critical'],
  [`${EXPECT}compound_columns_to_be_unique`, { column_list: ['kind', 'big'] }, {}, 'pass'],
  [`${EXPECT}table_row_count_to_be_between`, { min_value: 4, strictly: true }, {}, 'critical'],
  [`${EXPECT}column_mean_to_be_between`, c('fee', { min_value: 32, max_value: 32 }), {}, 'pass'],
];

test('each test gives the verdict that dbt gives', async () => {
  const { lake: first } = await scanned({ 'a.parquet': parquet(ROWS) });
  const rows = readFileSync(first.path('a.parquet'));
  const files = Object.fromEntries(CASES.map((_, i) => [`t${i}/a.parquet`, rows]));
  const { lake } = await scanned({ ...files, 'owners/a.csv': 'id\n1\n2\n' });
  const nodes = CASES.flatMap(([macro, kwargs, config], i) => [
    model(`t${i}`, { columns: { id: { data_type: 'integer' } } }),
    generic(`t${i}`, macro, kwargs, config),
  ]);
  const sql =
    "{{ config(severity='warn') }}\nwith owners as (select * from {{ ref('owners') }}) -- it's\nfrom owners where id = 2;";
  const file = writeManifest(lake.workspace.root, [
    ...nodes,
    model('owners'),
    singular('two', sql, { severity: 'warn' }),
  ]);
  expect((await importContract(lake.workspace, file)).notCarried).toEqual([]);
  const { checks } = await check(lake.catalog);
  expect(checks.filter(({ status, observed }) => status === 'not_evaluated' || observed === null)).toEqual([]);
  const verdictOf = (name) =>
    checks
      .flatMap(({ entity, status, severity }) => (entity === name && status === 'failed' ? severity : []))
      .sort()[0] ?? 'pass';
  expect(CASES.map(([macro], i) => `${i} ${macro} ${verdictOf(`t${i}`)}`)).toEqual(
    CASES.map(([macro, , , verdict], i) => `${i} ${macro} ${verdict}`),
  );
  expect(verdictOf('owners')).toBe('warning');
});

async function imported(nodes, more) {
  const { workspace } = new TestLake();
  const { notCarried } = await importContract(workspace, writeManifest(workspace.root, nodes, more));
  return { notCarried, entity: parse(readFileSync(join(workspace.root, 'entities/t.yaml'), 'utf8')) };
}

const expression = (sql) => generic('t', `${UTILS}expression_is_true`, { expression: sql });

test.each([
  ['duckdb', generic('t', 'acme.is_even', c('id')), /no rule is known for acme.is_even/],
  ['duckdb', { ...generic('t', 'unique', c('id')), depends_on: { macros: ['macro.shop.test_unique'] } }, /shop.unique/],
  ['duckdb', generic('t', `${UTILS}not_constant`, c('id', { group_by_columns: ['a'] })), /with group_by_columns/],
  ['duckdb', generic('t', 'accepted_values', c('id', { values: "{{ var('ids') }}" })), /Jinja/],
  ['duckdb', generic('t', 'unique', c('id'), { error_if: '= 0' }), /no upper limit/],
  ['duckdb', generic('t', 'unique', c('id'), { error_if: '>5', limit: 5 }), /no upper limit/],
  ['duckdb', generic('t', 'unique', c('id'), { fail_calc: 'sum(n_records)' }), /fail_calc/],
  ['duckdb', generic('t', 'relationships', c('id', LINK)), /has no entity/],
  ['duckdb', singular('s', "select * from {{ ref('t') }} join u using (id)"), /reads u without ref/],
  ['duckdb', singular('s', "with t as (select 1) select * from {{ ref('t') }}"), /would hide the table/],
  ['duckdb', singular('s', "delete from {{ ref('t') }}"), /cannot run its SQL/],
  ['postgres', expression('a / b = 1'), /the operator \//],
  ['postgres', expression("a ~ 'b'"), /the operator ~/],
  ['postgres', expression('a::numeric > 0'), /a cast to numeric/],
  ['snowflake', expression("datediff('day', a, b) > 0"), /the function datediff/],
  ['snowflake', generic('t', `${EXPECT}column_values_to_match_regex`, c('id', { regex: '\\d' })), /backslash/],
  ['bigquery', expression('a = "b"'), /double quotes/],
  ['postgres', expression("a like 'b\\_c'"), /backslash/],
  ['redshift', generic('t', `${EXPECT}column_mean_to_be_between`, c('id', { min_value: 1 })), /the function avg/],
])('on %s, test %# would mean something else, and is unchecked', async (adapter, node, reason) => {
  const { notCarried, entity } = await imported([model('t'), node], { adapter });
  expect(notCarried).toMatchObject([{ path: node.unique_id, message: expect.stringMatching(reason) }]);
  expect([entity.unchecked.length, entity.rules, entity.fields]).toEqual([1, undefined, []]);
});

test("a model contract's types and constraints are carried", async () => {
  const columns = {
    id: { data_type: 'NUMBER' },
    line: { data_type: 'geography', constraints: [{ type: 'check', expression: 'line / 2 > 0' }] },
    'address.zip': { tags: ['pii'] },
  };
  const constraints = [
    { type: 'primary_key', columns: ['id', 'line'] },
    { type: 'foreign_key', columns: ['id'], expression: 'wh.main.u (uid)' },
  ];
  const nodes = [model('t', { columns, constraints }), model('u', { relation_name: '"wh"."main"."u"' })];
  const { notCarried, entity } = await imported(nodes, { adapter: 'snowflake' });
  expect(notCarried.map(({ path }) => path)).toEqual(['model.shop.t.line', 'model.shop.t.address.zip']);
  expect(entity).toMatchObject({
    fields: [
      { name: 'id', logical_type: 'integer', is_nullable: false },
      { name: 'line', logical_type: 'any', is_nullable: false },
      { name: 'address', is_pii: true },
    ],
    unique_keys: [['id', 'line']],
    relationships: [{ source_column: 'id', target_table: 'u', target_column: 'uid' }],
    rules: [{ name: 'check_line', sql: 'SELECT * FROM "t" WHERE NOT (line / 2 > 0)' }],
  });
});

const [WARN, ERROR] = [{ warn_after: { count: 12, period: 'hour' } }, { error_after: { count: 2, period: 'day' } }];

test.each([
  ['at::timestamp', { ...WARN, ...ERROR }, { sla_minutes: 2880 }, ['warn_after']],
  ['"at"', { ...WARN, error_after: { count: null, period: null } }, { sla_minutes: 720, severity: 'warning' }, []],
  ['at', { ...ERROR, filter: 'kind = 1' }, undefined, ['error_after']],
  ['at - interval 1 day', ERROR, undefined, ['error_after']],
  [null, ERROR, undefined, ['error_after']],
])('a source loaded at %s with %j', async (loaded_at_field, freshness, wanted, lost) => {
  const { notCarried, entity } = await imported([source('t', { loaded_at_field, freshness })]);
  expect(entity.freshness).toEqual(wanted);
  expect(entity.fields).toMatchObject(wanted ? [{ name: 'at', freshness_indicator: true }] : []);
  expect(notCarried.map(({ path }) => path.split('.').at(-1))).toEqual(lost);
  expect(entity.unchecked?.length ?? 0).toBe(lost.length);
});
