import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withEngine } from '@cadastre/lake/query/engine';
import { parseRule } from '@cadastre/sql/confined/rule';
import { runRule } from '@cadastre/sql/confined/run-rule';
import { cadastre, parquet, writeFiles } from '@cadastre/testing';
import { described, entity, field } from '@cadastre/testing/entities';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { check } from './check.ts';
import { labelOf } from './checks/labels.ts';
import { exportContract, importContract } from './standards.ts';
import { validate } from './validate.ts';

const common = { null_expectation: 'common' };
const failures = ({ checks }) => checks.filter(({ status }) => status !== 'passed');
const lines = (report) =>
  failures(report).map((one) => `${labelOf(one)}: ${one.status} ${one.severity} ${one.observed}`);
const rewrite = ({ workspace }, text) => writeFileSync(join(workspace.root, 'entities/0.yaml'), text);

const LINES = [
  field('day', 'DATE'),
  field('order_id', 'BIGINT'),
  field('line', 'BIGINT', common),
  field('total', 'DECIMAL(9,2)'),
];
const SHOP = {
  'lines/day=2024-01-01/a.csv': 'order_id,line,total\n1,1,5.00\n1,2,6.00\n2,1,-7.00\n2,,1.00\n2,,1.00\n',
  'lines/day=2024-01-02/a.csv': 'order_id,line,total\n3,1,5.00\n',
  'lines/day=2024-01-02/again.csv': 'order_id,line,total\n3,1,5.00\n',
  'plan/a.parquet': parquet("FROM (VALUES (1, '1'), (1, '2'), (2, '2'), (3, '1')) t(id, n)"),
};
const RULES = {
  unique_keys: [['order_id', 'line'], { columns: ['day', 'total'], severity: 'info' }],
  row_count: { min: 1, max: 6, severity: 'warning' },
  relationships: [
    {
      source_column: ['order_id', 'line'],
      target_table: 'plan',
      target_column: ['id', 'n'],
      relationship_type: 'many-to-one',
    },
  ],
  rules: [
    {
      name: 'no refunds',
      sql: 'SELECT order_id, total FROM lines -- why\nWHERE total < 0;',
      description: 'They have their own table',
    },
    { name: 'small days', sql: 'SELECT day FROM lines GROUP BY day HAVING sum(total) > 8', severity: 'warning' },
  ],
};
const FOUND = [
  'unique (order_id, line): failed critical 1',
  'unique (day, total): failed info 2',
  'relationship (order_id, line) -> plan.(id, n): failed critical 1',
  'row_count: failed warning 7',
  'sql no refunds: failed critical 1',
  'sql small days: failed warning 1',
];

test('a doubled load fails a key, and each failure names its files, its rows and who is downstream', async () => {
  const report = (name, upstream) =>
    entity(name, [field('n', 'BIGINT')], { owner: `${name} team`, lineage: { upstream }, sources: { kafka: {} } });
  const lake = await described(
    SHOP,
    entity('lines', LINES, RULES),
    report('sales', ['lines']),
    report('board', ['sales']),
  );
  const found = await check(lake.catalog, { entities: ['lines'] });
  expect(lines(found)).toEqual(FOUND);
  const [key, , orphan, count, refund, day] = failures(found);
  expect([key.samples, orphan.samples, refund.samples, count.message]).toEqual([
    ['(3, 1)'],
    ['(2, 1)'],
    ['order_id=2, total=-7.00'],
    '7 rows; 1 to 6 allowed',
  ]);
  expect([key, orphan, refund, day].map(({ cause }) => [cause.partitions, cause.files.join()])).toEqual([
    [['day=2024-01-02'], 'day=2024-01-02/a.csv,day=2024-01-02/again.csv'],
    [['day=2024-01-01'], 'day=2024-01-01/a.csv'],
    [['day=2024-01-01'], 'day=2024-01-01/a.csv'],
    [['day=2024-01-02'], 'day=2024-01-02/a.csv,day=2024-01-02/again.csv'],
  ]);
  const orders = async ({ cause }) => (await lake.sql(cause.query)).map((row) => Number(row.order_id));
  expect([await orders(key), await orders(orphan), await orders(refund)]).toEqual([[3, 3], [2], [2]]);
  expect(key.downstream).toEqual([
    { name: 'sales', owner: 'sales team' },
    { name: 'board', owner: 'board team' },
  ]);
  const { code, stdout } = await cadastre(lake.workspace.root, 'check', 'lines');
  expect(code).toBe(1);
  expect(stdout).toContain('lines, unique (order_id, line):\n  1 partition: day=2024-01-02\n  2 files: ');
  expect(stdout).toContain('Downstream of lines: sales (sales team), board (board team).');
});

test('the query of every kind of failure gives its rows, whatever the names and types', async () => {
  const name = `it's "x"`;
  const fields = [
    field(name, 'VARCHAR', {
      constraints: {
        enum: ["o'k"],
        pattern: '^[^z]',
        max_length: 3,
        rules: [{ metric: 'missingValues', values: ['N/A'], max: 0 }],
      },
    }),
    field('file_index', 'BIGINT'),
    field('k', 'BIGINT', { constraints: { max: 1 } }),
    field('u', 'UUID'),
  ];
  const row = (text, index, u = 'uuid()::VARCHAR') =>
    parquet(`SELECT '${text}' AS "it's ""x""", ${index}::BIGINT AS file_index, ${u} AS u`);
  const files = {
    'raw/t/k=01/a.parquet': row("o''k", 'NULL'),
    'raw/t/k=01/b.parquet': row('N/A', 1, "'x'"),
    'raw/t/k=02/a.parquet': row('zero', 1),
  };
  const lake = await described(
    files,
    entity('e', fields, { sources: { lakehouse: { table: 't' } }, rules: [{ name: 'r', sql: 'FROM e WHERE k = 2;' }] }),
  );
  const found = [];
  for (const one of failures(await check(lake.catalog)))
    found.push(
      `${labelOf(one)}: ${one.cause.files} ${(await lake.sql(one.cause.query)).map((own) => own[name]).sort()}`,
    );
  expect(found).toEqual([
    `null_rate ${name}: k=01/b.parquet N/A`,
    `range ${name}: k=02/a.parquet zero`,
    `enum ${name}: k=01/b.parquet,k=02/a.parquet N/A,zero`,
    `pattern ${name}: k=02/a.parquet zero`,
    "null_rate file_index: k=01/a.parquet o'k",
    'range k: k=02/a.parquet zero',
    'schema u: k=01/b.parquet N/A',
    'sql r: k=02/a.parquet zero',
  ]);
});

const NESTED = [
  { id: 1, to: { city: 'Oslo', geo: { lat: 1 }, 'a.b': 1 }, items: [{ sku: 'a' }] },
  { id: 2, to: { city: null, geo: null, 'a.b': 1 }, items: [] },
  { id: 3, to: { city: 'Rome', geo: { lat: null }, 'a.b': null }, items: [{ sku: 'a' }, { sku: null }] },
  { id: 4, to: null, items: [null] },
];
const TYPES = {
  to: 'STRUCT(city VARCHAR, geo STRUCT(lat BIGINT), "a.b" BIGINT, zip VARCHAR)',
  items: 'STRUCT(sku VARCHAR)[]',
};
const STORED = { ...TYPES, to: TYPES.to.replace(', zip VARCHAR', '') };
const nestedAs = (typeOf) =>
  parquet(
    NESTED.map(
      (row) =>
        `SELECT ${row.id} AS id, ${['to', 'items'].map((name) => `${row[name] ? `'${JSON.stringify(row[name])}'` : 'NULL'}::JSON::${typeOf(name)} AS "${name}"`)}`,
    ).join(' UNION ALL '),
  );

test.each([
  ['structs in Parquet', { 't/a.parquet': nestedAs((name) => STORED[name]) }, TYPES],
  ['JSON in Parquet', { 't/a.parquet': nestedAs(() => 'JSON') }, { to: 'JSON', items: 'JSON' }],
  ['JSON Lines', { 't/a.jsonl': NESTED.map((row) => JSON.stringify(row)).join('\n') }, TYPES],
])('a required field is looked for wherever its parent is there: %s', async (_, files, types) => {
  const fields = [
    field('to', types.to, {
      ...common,
      required_fields: ['city', 'geo.lat', '"a.b"', { path: 'zip', severity: 'info' }],
    }),
    field('items', types.items, { required_fields: ['sku'] }),
  ];
  const lake = await described(files, entity('t', fields));
  const found = [];
  for (const one of failures(await check(lake.catalog)))
    found.push(
      `${labelOf(one)} ${one.severity}: ${(await lake.sql(one.cause.query)).map(({ id }) => id)} of ${one.observed * 4}`,
    );
  expect(found).toEqual([
    'null_rate to.city critical: 2 of 1',
    'null_rate to.geo.lat critical: 3 of 1',
    'null_rate to."a.b" critical: 3 of 1',
    'null_rate to.zip info: 1,2,3 of 3',
    'null_rate items.sku critical: 3 of 1',
  ]);
});

test('a rule reads assets, unions and reference tables, and nothing else', async () => {
  const reference = entity('limits', [field('most', 'BIGINT')], { sources: { file: { path: '../limits.csv' } } });
  const lake = await described(
    { 't/a.csv': 'n\n1\n', 'u/a.csv': 'n\n9\n' },
    entity('t', [field('n', 'BIGINT')]),
    reference,
  );
  const { root, configFile } = lake.workspace;
  await writeFiles(root, { 'limits.csv': 'most\n5\n', 'secret.csv': 'word\nswordfish\n' });
  writeFileSync(configFile, `${readFileSync(configFile, 'utf8')}unions: { both_of: [t, u] }\n`);
  const secret = join(root, 'secret.csv');
  const refused = {
    [`FROM read_csv('${secret}')`]: 'read_csv() cannot be used',
    [`FROM '${secret}'`]: "A rule reads only the catalog's tables",
    "FROM t WHERE n IN (FROM query('SELECT 1'))": 'query() cannot be used',
    [`COPY t TO '${root}/out.csv'`]: 'read-only',
    'FROM t; FROM u': 'one statement',
    "SELECT current_setting('home_directory')": 'current_setting() cannot be used',
    'FROM _metadata.check_results': "A rule reads only the catalog's tables",
    'FROM tt': 'Unknown asset "tt"',
    'FROM t WHERE m > 1': 'Referenced column "m" not found',
    'FROM t WHERE': 'SQL line 1, column 13',
    'SELECT count(*) FROM t WHERE n > 5': 'Select the offending rows themselves',
  };
  const rules = ['FROM both_of, limits WHERE n > most', ...Object.keys(refused)].map((sql, i) => ({
    name: `r${i}`,
    sql,
  }));
  rewrite(lake, entity('t', [field('n', 'BIGINT')], { rules }));
  const report = await check(lake.catalog);
  const [allowed, ...others] = failures(report);
  expect(allowed.samples).toEqual(['n=9, most=5']);
  const messages = Object.values(refused).map((words) => expect.stringContaining(words));
  expect(others.map(({ status, message }) => status === 'failed' && message)).toEqual(messages);
  expect([JSON.stringify(report).includes('swordfish'), existsSync(join(root, 'out.csv'))]).toEqual([false, false]);
  const { problems } = await validate(lake.catalog);
  expect(problems.map(({ message }) => message)).toEqual(messages);
  expect(problems[0]).toMatchObject({
    file: expect.stringContaining('0.yaml'),
    path: 'rules[1].sql',
    line: expect.any(Number),
  });
});

test('a rule that does not end is stopped', async () => {
  const endless = await withEngine((engine) =>
    parseRule(engine, 'FROM range(10_000_000_000_000) t(i) WHERE hash(i) = 0 AND i < 0 + hash(i)::HUGEINT'),
  );
  await expect(runRule(endless, [], { minutes: 0.001 }, async () => {})).rejects.toThrow(
    'stopped at the limit of 0.001 minutes',
  );
});

test('no rule, key or cause gives a personal value away', async () => {
  const people = [
    field('email', 'VARCHAR', { is_pii: true, constraints: { enum: ['boss@example.com'] } }),
    field('n', 'BIGINT'),
  ];
  const rules = [
    { name: 'selects', sql: 'SELECT people AS who FROM people' },
    { name: 'quotes', sql: "FROM people WHERE email <> 'boss@example.com'" },
    { name: 'fails', sql: 'FROM people WHERE CAST(people::VARCHAR AS INTEGER) > 0' },
  ];
  const lake = await described(
    { 'people/email=ada@example.com/a.csv': 'n\n1\n1\n', 't/a.csv': 'n\n1\n' },
    entity('people', people, { unique_keys: [['email', 'n']] }),
    entity('t', [field('n', 'BIGINT')], { rules }),
  );
  const report = await check(lake.catalog);
  expect(lines(report)).toEqual([
    'enum email: failed critical 2',
    'unique (email, n): failed critical 1',
    'sql selects: failed critical 2',
    'sql quotes: failed critical 2',
    'sql fails: failed critical null',
  ]);
  const shown = await cadastre(lake.workspace.root, 'show', 't');
  expect(shown.stdout).toContain('selects (critical): SELECT people AS who FROM people');
  expect(JSON.stringify(report) + shown.stdout).not.toMatch(/(ada|boss)(@|%40)/);
});

test.each([
  [{ unique_keys: ['a'] }, 'unique_keys[0]', 'as in unique_keys: [[order_id, line]]'],
  [{ unique_keys: [['a', 'bb']] }, 'unique_keys[0]', 'Unknown field "bb". Choose from: a, b'],
  [{ unique_keys: [['a', 'A']] }, 'unique_keys[0]', 'A is listed twice'],
  [{ row_count: {} }, 'row_count', 'Give min, max or both'],
  [{ row_count: { min: 2, max: 1 } }, 'row_count.min', 'Swap them'],
  [{ rules: [{ name: 'r' }] }, 'rules[0].sql', 'as in "sql: SELECT'],
  [
    {
      rules: [
        { name: 'r', sql: 'FROM t' },
        { name: 'R', sql: 'FROM t' },
      ],
    },
    'rules[1].name',
    'Another rule is named "R"',
  ],
  [
    {
      relationships: [
        { source_column: ['a', 'b'], target_table: 't', target_column: 'a', relationship_type: 'many-to-one' },
      ],
    },
    'relationships[0].target_column',
    'Give as many',
  ],
  [
    { fields: [field('a', 'BIGINT', { required_fields: ['x'] })] },
    'fields[0].required_fields[0]',
    'a is BIGINT, which has no fields',
  ],
  [
    { fields: [field('a', 'STRUCT(city VARCHAR)[]', { required_fields: ['citty'] })] },
    'fields[0].required_fields[0]',
    'Did you mean "city"?',
  ],
  [{ anomalies: { ignore: ['25/12/2024'] } }, 'anomalies.ignore[0]', 'as in 2024-12'],
])('%j is a mistake with a place and a fix', async (more, path, words) => {
  const lake = await described({ 't/a.csv': 'a,b\n1,2\n' });
  await writeFiles(lake.workspace.root, {
    'entities/t.yaml': entity('t', [field('a', 'BIGINT'), field('b', 'BIGINT')], more),
  });
  expect((await validate(lake.catalog)).problems).toMatchObject([{ path, message: expect.stringContaining(words) }]);
});

test('rules come back from ODCS as they were written, and give the same verdicts there', async () => {
  const nested = [
    field('to', TYPES.to, { ...common, required_fields: ['city', 'geo.lat'] }),
    field('extra', 'JSON', { ...common, required_fields: [{ path: 'k', severity: 'info' }] }),
  ];
  const more = { ...RULES, anomalies: { severity: 'warning', ignore: ['2024-12-25'] } };
  const lake = await described(SHOP, entity('lines', [...LINES, ...nested], more));
  const { root } = lake.workspace;
  const before = lines(await check(lake.catalog));
  const { document, notCarried } = await exportContract(lake.catalog, 'lines');
  expect([notCarried, document.schema[0].properties[4].properties[0]]).toMatchObject([
    [],
    { name: 'city', required: true },
  ]);
  rewrite(lake, JSON.stringify(document));
  expect(lines(await check(lake.catalog))).toEqual(before);
  renameSync(join(root, 'entities/0.yaml'), join(root, 'odcs.yaml'));
  await importContract(lake.workspace, join(root, 'odcs.yaml'));
  const back = parse(readFileSync(join(root, 'entities/lines.yaml'), 'utf8'));
  const rules = more.rules.map((rule) => ({ ...rule, sql: rule.sql.replace(/;$/, '') }));
  expect(back).toMatchObject({ ...more, rules, fields: [...LINES, ...nested.map(({ data_type, ...rest }) => rest)] });
  expect(back.unchecked).toBeUndefined();
});

test("another tool's keys, counts and SQL are run as the standard means them", async () => {
  const lake = await described(
    SHOP,
    `apiVersion: v3.1.0
kind: DataContract
schema:
  - name: lines
    properties:
      - { name: Line number, physicalName: line, logicalType: integer }
      - { name: order_id, logicalType: integer, primaryKey: true, primaryKeyPosition: 2 }
      - { name: day, logicalType: date, primaryKey: true, primaryKeyPosition: 1 }
      - name: total
        logicalType: number
        quality:
          - { type: sql, name: refunds, query: "select count(*) as n from \${object} where \${property} < 0;", mustBe: 0 }
          - { type: sql, name: mean, query: "SELECT avg({property}) FROM {object}", mustBeBetween: [3, 4], severity: warning }
          - { type: sql, name: largest, query: "SELECT max(total) FROM lines", mustBeLessThan: 6.5 }
          - { type: sql, name: none, query: "SELECT max(total) FROM lines WHERE false", mustBeGreaterThan: 0 }
    quality:
      - { metric: rowCount, mustBeGreaterThan: 7 }
      - { metric: rowCount, mustBeLessThan: 100 }
      - { metric: duplicateValues, mustBe: 0, arguments: { properties: [order_id, Line number] } }
`,
  );
  const report = await check(lake.catalog);
  expect(lines(report)).toEqual([
    'unique (day, order_id): failed critical 4',
    'unique (order_id, line): failed critical 1',
    'row_count: failed critical 7',
    'sql refunds: failed critical 1',
    'sql mean: failed warning 1',
    'sql none: failed critical 1',
  ]);
  expect(failures(report).slice(2, 4)).toMatchObject([
    { message: '7 rows; 8 to 99 allowed' },
    { cause: { files: ['day=2024-01-01/a.csv'] } },
  ]);
});
