import { cadastre, parquet } from '@cadastre/testing';
import { FRESHNESS_NOW, freshnessLake, patternLake } from '@cadastre/testing/check-cases';
import { described, entity, field } from '@cadastre/testing/entities';
import { useTrino } from '@cadastre/testing/trino-workspace';
import { expect, test } from 'vitest';

async function onTrino(lake, wanted?) {
  useTrino(lake.workspace);
  const { json, stderr } = await cadastre(
    lake.workspace.root,
    'check',
    '--engine',
    'trino',
    '--json',
    '--now',
    FRESHNESS_NOW,
  );
  expect(stderr).not.toContain('is read by DuckDB');
  return json.checks.filter(({ kind }) => kind === (wanted ?? kind));
}

test('generated patterns give the verdicts of JavaScript', async () => {
  const { lake, patterns, expected } = await patternLake(2, 100);
  expect((await onTrino(lake, 'pattern')).map(({ observed }, i) => `${patterns[i]} ${observed}`)).toEqual(expected);
});

test('a pattern that would backtrack without end on Trino is answered', async () => {
  const lake = await described(
    { 't/a.parquet': parquet("SELECT repeat('a', 80) || '!' AS v") },
    entity('t', [field('v', 'VARCHAR', { constraints: { pattern: '^(a|aa|a+)+$' } })]),
  );
  expect(await onTrino(lake, 'pattern')).toMatchObject([{ status: 'failed', observed: 1 }]);
});

test('compact times are read, and times in the future do not count', async () => {
  const { lake, expected } = await freshnessLake();
  const checks = await onTrino(lake, 'freshness');
  expect(checks.map(({ entity, observed, status }) => `${entity} ${observed ?? status}`).sort()).toEqual(expected);
});

test('logical types and further rules hold', async () => {
  const lake = await described(
    { 't/dt=20240301/a.parquet': parquet("SELECT 1.5::DOUBLE AS n, '2024030111' AS hour, {'a': 1} AS o, 7 AS m") },
    `{ apiVersion: v3.1.0, kind: DataContract, schema: [{ name: t, properties: [
      { name: dt, logicalType: date, logicalTypeOptions: { minimum: 2024-03-02 } },
      { name: hour, logicalType: timestamp, physicalType: string, logicalTypeOptions: { maximum: "2024-03-01 11:00" } },
      { name: n, logicalType: integer, physicalType: double },
      { name: o, logicalType: object },
      { name: m, logicalType: integer, quality: [{ metric: missingValues, mustBe: 0, arguments: { missingValues: [null, N/A, 7] } }] }] }] }`,
  );
  const open = (await onTrino(lake)).filter(({ status }) => status !== 'passed');
  expect(open.map(({ column, kind, status }) => `${column} ${kind} ${status}`)).toEqual([
    'dt range failed',
    'n schema failed',
    'm null_rate failed',
  ]);
});

test('keys and relationships of several columns run there, and nested fields and SQL rules on this machine', async () => {
  const lake = await described(
    {
      't/k=1/a.parquet': parquet(
        "FROM (VALUES (1, 'a', {'k': 1}), (1, 'a', {'k': NULL}), (2, 'b', NULL), (2, NULL, NULL)) t(id, line, o)",
      ),
      't/k=__HIVE_DEFAULT_PARTITION__/a.parquet': parquet("SELECT 2 AS id, 'a' AS line, {'k': 1} AS o"),
      't/k=2/a.parquet': parquet("SELECT 9 AS id, 'z' AS line, {'k': 1} AS o"),
      'u/a.parquet': parquet("FROM (VALUES (1, 'a'), (2, 'a')) t(id, line)"),
    },
    entity(
      't',
      [
        field('id', 'INTEGER', { constraints: { enum: [1, 9] } }),
        field('line', 'VARCHAR', { null_expectation: 'common' }),
        field('o', 'STRUCT(k INTEGER)', { null_expectation: 'common', required_fields: ['k'] }),
      ],
      {
        unique_keys: [['id', 'line']],
        relationships: [
          {
            source_column: ['id', 'line'],
            target_table: 'u',
            target_column: ['id', 'line'],
            relationship_type: 'many-to-one',
          },
        ],
        rules: [{ name: 'r', sql: 'SELECT id FROM t WHERE line IS NULL' }],
      },
    ),
  );
  const failed = (await onTrino(lake)).filter(({ status }) => status !== 'passed');
  expect(failed.map(({ kind, samples, cause }) => `${kind} [${samples}] ${cause.partitions}`)).toEqual([
    'enum [2] k=1,k=null',
    'null_rate [] k=1',
    'unique [(1, a)] k=1',
    'relationship [(2, b),(9, z)] k=1,k=2',
    'sql [id=2] k=1',
  ]);
});
