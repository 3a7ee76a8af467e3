import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, parquet, REPOSITORY, tempFolder } from '@cadastre/testing';
import { described, entity, field } from '@cadastre/testing/entities';
import { Team } from '@cadastre/testing/teams';
import { useTrino } from '@cadastre/testing/trino-workspace';
import { TrinoClient } from '@cadastre/trino/client';
import { trinoSettings } from '@cadastre/trino/settings';
import { Workspace } from '@cadastre/workspace/workspace';
import { expect, test } from 'vitest';

/** What a command prints on each engine, and the statements that the cluster got meanwhile. */
async function onBoth(workspace, ...args) {
  const client = new TrinoClient(trinoSettings(workspace));
  const statements = async () =>
    (
      await client.texts(
        `SELECT query FROM system.runtime.queries WHERE query LIKE '%"${client.settings.schema}"%' AND source = 'cadastre' AND query NOT LIKE '%runtime%'`,
      )
    ).flat();
  const before = new Set(await statements());
  const local = await cadastre(workspace.root, ...args, '--json');
  const remote = await cadastre(workspace.root, ...args, '--json', '--engine', 'trino');
  expect(remote.code, remote.stderr).toBe(local.code);
  return { local: local.json, remote: remote.json, sent: (await statements()).filter((one) => !before.has(one)) };
}

const NOW = ['--now', '2026-12-01T00:00:00Z'];
/** The count of rows is held to that of the run before, so its words differ in a second run on any engine. Trino does not know a row's file. */
const resultsOf = ({ checks }) =>
  checks.map((one) =>
    one.kind === 'row_count_drop' ? [one.status, one.observed] : { ...one, cause: one.cause?.query },
  );

test("the example's questions, checks and figures are the same on both engines", async () => {
  const workspace = new Workspace(tempFolder());
  for (const part of ['packages', 'entities', 'scenarios', 'cadastre.yaml'])
    cpSync(join(REPOSITORY, part), join(workspace.root, part), {
      recursive: true,
      filter: (path) => !path.endsWith('node_modules'),
    });
  useTrino(workspace);
  await cadastre(workspace.root, 'build');
  const synced = await cadastre(workspace.root, 'engine', 'sync', '--json');
  expect(synced.json).toMatchObject({ refused: [], unchecked: [], tables: { length: 13 } });

  for (const table of ['mesh', 'central_warehouse']) {
    for (const where of ["period = '2026-07' AND region = 'kuzey'", "period = '2026-07'", "subscriber = 'A007'"]) {
      const { local, remote, sent } = await onBoth(
        workspace,
        'sql',
        `SELECT * FROM ${table} WHERE ${where} ORDER BY subscriber, period`,
      );
      expect(local.length).toBeGreaterThan(0);
      expect(remote).toEqual(local);
      expect(sent.filter((one) => one.startsWith('CREATE'))).toEqual([]);
    }
  }
  const checked = await onBoth(workspace, 'check', ...NOW);
  expect(checked.local.summary.passed).toBeGreaterThan(100);
  expect(resultsOf(checked.remote)).toEqual(resultsOf(checked.local));
  expect(checked.remote.warnings.map(({ message }) => message)).toEqual([
    expect.stringMatching(/subscribers.csv is read by DuckDB/),
  ]);
  expect(checked.sent.length).toBeGreaterThan(10);

  const measured = await onBoth(workspace, 'measure');
  expect(measured.remote).toEqual(measured.local);
  expect(measured.sent.join()).toContain('GROUP BY');
});

test('checks that fail give the same counts and samples on both engines', async () => {
  const rows = `SELECT * FROM (VALUES
    (1, 1, 1.5::DOUBLE, 'open', 'a@b.c', '12', '2026-11-30T23:00:00Z', TIMESTAMP '2026-12-01 08:00:00', TIMESTAMPTZ '2026-11-30 20:00:00.25Z', 1.50, ['a'], DATE '2026-01-01', 'yes', '2026-01-31'),
    (2, 7, 'nan', 'lost', 'x' || chr(10), '1.6', '2026-11-30 23:30:00', TIMESTAMP '2020-01-01', TIMESTAMPTZ '2019-01-01 00:00:00Z', -2.25, [], DATE '1999-01-01', 'maybe', '2026-02-30'),
    (2, NULL, -1e20, NULL, '٣', ' 7.0', 'soon', NULL, NULL, NULL, NULL, NULL, NULL, '2026-01-31 08:00:00'),
    (3, 9, 20000, 'paid', '3', NULL, '2026-12-01 08:45:00+09:00', NULL, NULL, 0, ['a', 'b', 'c'], NULL, '0', NULL)
  ) t(id, customer, total, state, code, amount, noted, placed, zoned, price, tags, born, flag, due)`;
  const rare = { null_expectation: 'rare' };
  const fields = (fresh) => [
    field('id', 'INTEGER', { unique: true, constraints: { min: 1.5 } }),
    field('customer', 'INTEGER', rare),
    field('total', 'DOUBLE', { constraints: { min: 0, max: 10000 } }),
    field('state', 'VARCHAR', { constraints: { enum: ['open', 'paid'], pattern: '^(?!l)' } }),
    field('code', 'VARCHAR', { constraints: { pattern: '^(\\d|x|[[:alpha:]]@\\S+)$', max_length: 2 } }),
    field('amount', 'BIGINT', { ...rare, constraints: { max: 10 } }),
    field('noted', 'TIMESTAMP', {
      constraints: { max: '2026-11-30T23:10:00Z' },
      freshness_indicator: fresh === 'noted',
    }),
    field('placed', 'TIMESTAMP', {
      ...rare,
      timezone: 'Asia/Tokyo',
      constraints: { max: '2026-11-30T22:00:00Z' },
      freshness_indicator: fresh === 'placed',
    }),
    field('zoned', 'TIMESTAMPTZ', {
      ...rare,
      timezone: 'Asia/Tokyo',
      constraints: { min: '2020-01-01', max: '2026-12-01 04:00' },
    }),
    field('price', 'DECIMAL(12,2)', { ...rare, constraints: { enum: [1.5, 0] } }),
    field('tags', 'VARCHAR[]', { ...rare, constraints: { min_length: 1, max_length: 2 } }),
    field('born', 'DATE', { ...rare, constraints: { min: '2000-01-01' } }),
    field('flag', 'BOOLEAN', { ...rare, unique: true }),
    field('due', 'DATE', { ...rare, constraints: { min: '2026-02-01' } }),
    field('part', 'INTEGER', { ...rare, constraints: { max: 5 }, unique: true }),
  ];
  const link = (source_column, target_table, relationship_type = 'many-to-one') => ({
    source_column,
    target_table,
    target_column: 'id',
    relationship_type,
  });
  const relationships = [
    link('customer', 'customers'),
    link('customer', 'sheet'),
    link('id', 'sheet', 'one-to-many'),
    link('code', 'customers'),
  ];
  const freshness = { sla_minutes: 5, severity: 'warning' };
  const lake = await described(
    {
      'a/part=06/a.parquet': parquet(rows),
      'b/part=1/a.parquet': parquet(rows),
      'b/part=__HIVE_DEFAULT_PARTITION__/a.parquet': parquet(rows),
      'customers/a.parquet': parquet('SELECT unnest([1, 3, 3, NULL]) AS id'),
      'sheet/a.csv': 'id\n1\n9\n9\n',
    },
    entity('a', fields('noted'), { relationships, freshness }),
    entity('b', fields('placed'), { freshness }),
  );
  useTrino(lake.workspace);
  const { local, remote } = await onBoth(lake.workspace, 'check', ...NOW);
  expect(local.error).toBeUndefined();
  const failed = new Set(local.checks.filter(({ status }) => status === 'failed').map(({ kind }) => kind));
  expect([...failed].sort()).toEqual([
    'enum',
    'freshness',
    'null_rate',
    'pattern',
    'range',
    'relationship',
    'schema',
    'unique',
  ]);
  expect(resultsOf(remote)).toEqual(resultsOf(local));
  expect(remote.warnings.map(({ message }) => message)).toEqual([expect.stringContaining('sheet is read by DuckDB')]);
});

test('derived keys split rows alike on both engines', async () => {
  const select = `SELECT i * 7919 - 300000 AS id, 'ç' || i % 50 AS name, i % 3 / 2 AS share,
    CASE WHEN i % 10 > 0 THEN TIMESTAMPTZ '1969-12-01 23:30:00Z' + to_hours(i * 17) END AS placed FROM range(200) t(i)`;
  const { workspace } = await described({ 't/a.parquet': parquet(select) });
  useTrino(workspace);
  const keys = ['bucket8(id)', 'bucket4(name)', 'year(placed)', 'month(placed)', 'day(placed)'];
  const wheres = [{ id: -292081 }, { name: 'ç7' }, { placed: { min: '1970-01-01', max: '1970-02-03' } }];
  const scenario = {
    rows: { assets: ['t'] },
    arrangements: Object.fromEntries(keys.map((key, i) => [`by${i}`, { splitBy: 'share', key: [key] }])),
    questions: Object.fromEntries(wheres.map((where, i) => [`q${i}`, { select: ['id'], where }])),
  };
  writeFileSync(join(workspace.root, 's.yaml'), JSON.stringify(scenario));
  const { local, remote, sent } = await onBoth(workspace, 'measure', 's.yaml');
  expect(local.rows).toBe(200);
  expect(remote).toEqual(local);
  expect(sent.join()).toContain('md5');
});

test("a product's other versions, which share its folder, stay out of its table", async () => {
  const team = new Team('nights');
  const night = (rows) =>
    team.publish(
      '1.0.0',
      'day: z.iso.date(), n: z.int()',
      `mode: 'partitions', partitionKey: ['day'], retention: { column: 'day', last: 2 }, rows: ${JSON.stringify(rows)}`,
    );
  const workspace = new Workspace(team.root);
  const total = async () => {
    useTrino(workspace, { schema: 'test_nights' });
    await cadastre(team.root, 'build');
    const { local, remote } = await onBoth(workspace, 'sql', 'SELECT sum(n) AS n FROM nights');
    return [local[0].n, remote[0].n];
  };
  await night([
    { day: '2024-01-01', n: 1 },
    { day: '2024-01-02', n: 10 },
  ]);
  expect(await total()).toEqual([11, 11]);
  await night([
    { day: '2024-01-02', n: 20 },
    { day: '2024-01-03', n: 300 },
  ]);
  expect(await total()).toEqual([320, 320]);
});

test("a cluster's own list of queries is a workload, from its API and from its system table", async () => {
  const { workspace } = await described({ 'raw/logged-rows/0.parquet': parquet('SELECT range AS id FROM range(9)') });
  const schema = useTrino(workspace);
  const run = (...args) => cadastre(workspace.root, ...args);
  await run('engine', 'sync');
  const settings = trinoSettings(workspace);
  const client = new TrinoClient(settings);
  await client.texts(`SELECT approx_distinct(id) FROM hive.${schema}.logged_rows WHERE id = 77`);

  const listed = await fetch(new URL('/v1/query', settings.url), { headers: { 'X-Trino-User': 'ops' } });
  writeFileSync(join(workspace.root, 'api.json'), await listed.text());
  const rows = await client.texts('SELECT state, query FROM system.runtime.queries');
  const lines = [['state', 'query'], ...rows].map((row) => row.map((text) => `"${text.replaceAll('"', '""')}"`).join());
  writeFileSync(join(workspace.root, 'table.csv'), lines.join('\n'));
  for (const log of ['api.json', 'table.csv']) {
    const { code, stdout, stderr } = await run('advise', '--workload', log, '--json');
    expect(code, stderr).toBe(0);
    expect(JSON.parse(stdout).assets).toMatchObject([{ asset: 'logged-rows', verdict: 'keep', layout: { key: [] } }]);
    expect(stderr).toContain('1 query that no row can match');
  }
});
