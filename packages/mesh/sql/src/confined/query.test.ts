import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { withEngine } from '@cadastre/lake/query/engine';
import { parquet, writeFiles } from '@cadastre/testing';
import { described, entity, field } from '@cadastre/testing/entities';
import { writeIceberg } from '@cadastre/testing/iceberg';
import { expect, test, vi } from 'vitest';
import { rowObjects } from '../session.ts';
import { confinedQuery } from './query.ts';
import * as statements from './statement.ts';

const SECRET = 'zz9private';
const email = field('email', 'VARCHAR', { is_pii: true });

async function setUp() {
  const lake = await described(
    {
      'staff/part-0.parquet': parquet(`SELECT 1 AS id, '${SECRET}-a' AS email, 'x' AS team`),
      'staff/part-1.parquet': parquet(`SELECT 2 AS id, '${SECRET}-m' AS email, 'y' AS team`),
      'guests/a.parquet': parquet(`SELECT 3 AS id, 'open' AS email`),
      [`visits/email=${SECRET}-a/a.parquet`]: parquet(`SELECT 1 AS seconds, 'n/a' AS code`),
      'people.csv': `email,town,age\n${SECRET}@a.example,Bonn,3\n${SECRET}@b.example,Lyon,4\n`,
      'odd [1]*/day=1/a?.parquet': parquet('SELECT 5 AS id'),
    },
    entity('staff', [field('id', 'INTEGER'), email, field('team', 'VARCHAR')]),
    entity('visits', [field('seconds', 'INTEGER'), email, field('code', 'VARCHAR')]),
    entity('people', [email, field('town', 'VARCHAR'), field('age', 'BIGINT')]),
  );
  const { root } = lake.workspace;
  await writeFiles(root, { 'outside.csv': `key\n${SECRET}\n` });
  appendFileSync(lake.workspace.configFile, '\nunions: { everyone: [staff, guests] }\n');
  const run = async (sql) =>
    confinedQuery(await PrivacyPolicy.now(lake.catalog, 'member'), sql, async (result) => ({
      rows: await rowObjects(result),
      withheld: result.withheld,
    }));
  const refusalOf = (sql) =>
    run(sql).then(
      ({ rows }) => `${sql} gave ${rows.length} rows`,
      ({ message }) => message,
    );
  return { lake, root, run, refusalOf };
}

test('assets and unions are read without their personal columns, which are named', async () => {
  const { run } = await setUp();
  expect(await run('FROM staff WHERE id = 2')).toEqual({ rows: [{ id: 2, team: 'y' }], withheld: ['staff.email'] });
  expect((await run('FROM everyone WHERE id = 3')).rows).toEqual([{ id: 3, team: null }]);
  expect((await run('FROM guests')).rows).toEqual([{ id: 3, email: 'open' }]);
  expect((await run('FROM "odd [1]*"')).rows).toEqual([{ id: 5, day: 1n }]);
  const joined = 'WITH t AS (FROM people, range(2) r(n)) SELECT town FROM t JOIN visits ON n = seconds ORDER BY 1';
  expect((await run(joined)).rows).toEqual([{ town: 'Bonn' }, { town: 'Lyon' }]);
});

test('no expression gives a personal value', async () => {
  const { run, refusalOf } = await setUp();
  for (const table of ['staff', 'everyone', 'visits', 'people']) {
    const whole = [
      'SELECT t FROM T t',
      'SELECT to_json(t) FROM T t',
      'SELECT COLUMNS(*)::TEXT FROM T',
      'SELECT #1, #2 FROM T',
    ];
    for (const form of [...whole, 'SUMMARIZE T', 'DESCRIBE T', 'SELECT stats(COLUMNS(*)) FROM T', 'FROM T t(a, b)']) {
      const { rows } = await run(form.replace(/\bT\b/, table));
      expect(rows.length).toBeGreaterThan(0);
      expect(
        rows
          .flatMap(Object.values)
          .map((value) => JSON.stringify(value, (_, v) => (typeof v === 'bigint' ? 0 : v)))
          .join(),
      ).not.toContain(SECRET);
    }
    for (const form of [
      'SELECT upper(EMAIL) FROM T',
      `SELECT count(*) FROM T WHERE email LIKE 'z%'`,
      'SELECT t.email::INT FROM T t',
      'SELECT 1 FROM T ORDER BY email',
      'SELECT count(*) FROM T JOIN guests USING (email)',
    ])
      expect(await refusalOf(form.replace(/\bT\b/, table))).toMatch(/\.email.* is withheld as personal data/);
    for (const column of ['filename', 'file_index', 'file_row_number', "COLUMNS('mail')"])
      expect(await refusalOf(`SELECT ${column} FROM ${table}`)).toMatch(/^Binder Error/);
  }
});

test('a name that stands for something else does not choose files by the personal column that has it', async () => {
  const { run } = await setUp();
  for (const table of ['staff', 'everyone', 'visits']) {
    const all = (await run(`FROM ${table}`)).rows.length;
    for (const guess of ['a', `${SECRET}-a`, 'zzz'])
      expect((await run(`SELECT '${guess}' AS email FROM ${table} WHERE email = '${guess}'`)).rows).toHaveLength(all);
  }
});

test('no message gives a personal value, and one that cannot hold any is given whole', async () => {
  const { lake, refusalOf } = await setUp();
  expect(await refusalOf('SELECT team::INT FROM staff')).toMatch(/Could not convert string '[xy]'/);
  expect(await refusalOf('SELECT twon FROM people')).toContain('"town"');
  for (const sql of ['SELECT town::INT FROM people', 'SELECT code::INT FROM visits'])
    expect(await refusalOf(sql)).toMatch(/failed while it read \w+: Conversion Error \(withheld/);

  await lake.write({
    [`visits/email=${SECRET}-b/a.parquet`]: 'not Parquet',
    'people.csv': `email,town,age\n${SECRET}@a.example,Bonn,3\n"${SECRET}@b.example,Lyon,4,5\n`,
  });
  for (const table of ['visits', 'people']) {
    const message = await refusalOf(`FROM ${table}`);
    expect(message).toMatch(/cannot be read/);
    expect(message).not.toContain(SECRET);
  }
});

test('a mistake in a contract withholds its whole table', async () => {
  const { root, refusalOf } = await setUp();
  await writeFiles(root, { 'entities/0.yaml': '{ [' });
  expect(await refusalOf('SELECT count(*) FROM staff')).toMatch(/All the columns of staff are withheld.*0\.yaml/);
});

test('deleted rows stay out, also where a personal column says which they are', async () => {
  const lake = await described({ 'other/a.parquet': parquet('SELECT 1 AS id') });
  await writeIceberg(join(lake.root, 'members'), {
    fields: [
      { id: 1, name: 'id', type: 'int' },
      { id: 2, name: 'email', type: 'string' },
    ],
    files: [
      { path: 'data/a.parquet', select: `SELECT n::INT AS id, '${SECRET}' || n AS email FROM range(2) t(n)` },
      { path: 'deletes/a.parquet', select: `SELECT '${SECRET}0' AS email`, deletes: [2], sequence: 2 },
    ],
  });
  await writeFiles(lake.workspace.root, { 'entities/m.yaml': entity('members', [field('id', 'INTEGER'), email]) });
  await lake.scan();
  const policy = await PrivacyPolicy.now(lake.catalog, 'member');
  expect(await confinedQuery(policy, 'FROM members', rowObjects)).toEqual([{ id: 1 }]);
});

test('a statement reaches no file, setting, extension or table of the engine', async () => {
  const { lake, root, refusalOf } = await setUp();
  const [own, outside] = [join(lake.root, 'staff/part-0.parquet'), join(root, 'outside.csv')];
  for (const sql of [
    `FROM '${outside}'`,
    `FROM staff, "${own.replace('.parquet', '')}".parquet`,
    `FROM staff, read_parquet('${own}')`,
    `SELECT (SELECT content FROM read_text('${outside}'))`,
    `SUMMARIZE '${own}'`,
    `FROM staff, parquet_metadata('${own}')`,
    `FROM glob('${root}/*')`,
    `FROM query('FROM staff')`,
    `FROM range((SELECT count(*) FROM query_table('${own}')))`,
    `SELECT json_serialize_plan('FROM staff')`,
    `SELECT ('home_directory').current_setting()`,
    'SELECT pg_get_viewdef(n) FROM visits, range(99999) r(n)',
    'FROM visits, duckdb_views',
    'FROM duckdb_settings()',
    'WITH sqlite_master AS (FROM sqlite_master) FROM sqlite_master',
    `WITH "${own}" AS (SELECT 1) FROM staff`,
    'FROM information_schema.views',
    'FROM system.main.staff',
    'FROM _metadata.catalog_columns',
    'SHOW ALL TABLES',
  ])
    expect(await refusalOf(sql)).toMatch(/SQL here reads only the catalog's assets|WITH clause cannot be named/);
  for (const sql of [
    'SET threads = 1',
    'INSTALL httpfs',
    'LOAD json',
    `COPY staff TO '${root}/x'`,
    `ATTACH '${root}/x'`,
    'EXPLAIN FROM staff',
    'PRAGMA version',
  ])
    expect(await refusalOf(sql)).toMatch(/read-only/);
  expect(await refusalOf('FROM staff; FROM guests')).toMatch(/one statement/);
});

test('the engine itself refuses other files, should a statement be let through', async () => {
  const { root, run, refusalOf } = await setUp();
  const admit = vi.spyOn(statements, 'admit').mockResolvedValue(new Set());
  try {
    expect(await refusalOf(`FROM guests, read_text('${root}/outside.csv')`)).toMatch(/Permission Error/);
    expect((await run(`SELECT current_setting('lock_configuration') AS locked`)).rows).toEqual([{ locked: true }]);
  } finally {
    admit.mockRestore();
  }
});

test("every one of the engine's macros that looks into the engine is refused", async () => {
  const macros = await withEngine((engine) =>
    engine.texts(`SELECT function_name FROM duckdb_functions() WHERE function_type = 'macro'
      AND regexp_matches(macro_definition, '(?i)duckdb_|pragma_|\\bFROM\\b|current_setting|json_serialize_plan')`),
  );
  expect(macros.length).toBeGreaterThan(3);
  expect(macros.flat().filter((name) => !statements.INTROSPECTION.test(name))).toEqual([]);
});
