import { BIN, parquet, start } from '@cadastre/testing';
import { described, entity, field } from '@cadastre/testing/entities';
import { describe, expect, test } from 'vitest';

const FRESH = { freshness: { sla_minutes: 60 } };
const timed = (name, type, more = {}) =>
  entity(name, [field('at', type, { freshness_indicator: true, ...more })], FRESH);

describe.each(['UTC', 'Asia/Tokyo', 'America/Los_Angeles', 'Asia/Kathmandu'])('on a machine in %s', (TZ) => {
  async function run(lake, ...args) {
    const command = [BIN, 'check', '--json', '--now', '2024-07-01T12:00:00', ...args];
    const { code, json } = await start(lake.workspace.root, process.execPath, command, { TZ }).done;
    const of = (name, kind, column = 'at') =>
      json.checks.find((one) => one.entity === name && one.kind === kind && one.column === column);
    return { code, json, of };
  }

  test("ages come from one UTC clock and the column's declared zone", async () => {
    const lake = await described(
      {
        'tokyo/a.parquet': parquet('SELECT TIMESTAMP \'2024-07-01 19:30:00\' AS "at"'),
        'tokyo_text/a.csv': 'at\n2024-07-01 19:30:00\n2024-07-01 03:00:00\n',
        'naive/a.parquet': parquet('SELECT TIMESTAMP \'2024-07-01 11:00:00\' AS "at"'),
        'instant/a.parquet': parquet('SELECT TIMESTAMPTZ \'2024-07-01 20:45:00+09\' AS "at"'),
        'summer/a.parquet': parquet('SELECT DATE \'2024-07-01\' AS "at"'),
        'in_path/at=2024-06-30/a.parquet': parquet('SELECT 1 AS id'),
      },
      timed('tokyo', 'TIMESTAMP', { timezone: 'Asia/Tokyo' }),
      timed('tokyo_text', 'TIMESTAMP', { timezone: 'asia/tokyo' }),
      timed('naive', 'TIMESTAMP'),
      timed('instant', 'TIMESTAMPTZ', { timezone: 'Asia/Tokyo' }),
      timed('summer', 'DATE', { timezone: 'America/New_York' }),
      timed('in_path', 'DATE'),
    );
    const { code, json } = await run(lake);
    expect(
      json.checks
        .filter(({ kind }) => kind === 'freshness')
        .map((one) => `${one.entity} ${one.observed} ${one.status}`),
    ).toEqual([
      'tokyo 90 failed',
      'tokyo_text 90 failed',
      'naive 60 passed',
      'instant 15 passed',
      'summer 480 failed',
      'in_path 2160 failed',
    ]);
    expect(code).toBe(1);
  });

  test('a zoned time in text is read, and one that cannot be is shown raw with its type', async () => {
    const lake = await described(
      {
        'mixed/a.csv': 'at\n2024-07-01T20:50:00+09:00\n2024-07-01 11:20:00\n',
        'stale/a.csv': 'at\n2024-06-01 12:00:00\nn/a\n',
        'odd/a.parquet': parquet('SELECT \'1 July 2024 20:50 JST\' AS "at"'),
      },
      timed('mixed', 'TIMESTAMP'),
      timed('stale', 'VARCHAR'),
      timed('odd', 'VARCHAR'),
    );
    const { of } = await run(lake);
    expect(of('mixed', 'freshness')).toMatchObject({ status: 'passed', observed: 10 });
    expect(of('stale', 'freshness')).toMatchObject({ status: 'failed', message: expect.stringContaining('"n/a"') });
    expect(of('odd', 'freshness')).toMatchObject({ status: 'failed', observed: null });
    expect(of('odd', 'freshness').message).toMatch(/VARCHAR value .*"1 July 2024 20:50 JST"/);
  });

  test('an all-null column and an empty table each have a state of their own', async () => {
    const lake = await described(
      {
        'nulls/a.parquet': parquet('SELECT NULL::TIMESTAMP AS "at"'),
        'empty/a.parquet': parquet('SELECT now()::TIMESTAMP AS "at" WHERE false'),
      },
      timed('nulls', 'TIMESTAMP', { null_expectation: 'common' }),
      timed('empty', 'TIMESTAMP'),
    );
    const { code, of } = await run(lake, '--strict');
    expect(of('nulls', 'freshness')).toMatchObject({
      status: 'failed',
      message: expect.stringContaining('null in every row'),
    });
    expect(of('empty', 'freshness')).toMatchObject({ status: 'not_evaluated', reason: 'empty' });
    expect(code).toBe(1);
  });

  test('the physical schema is checked: optional columns may be absent, and required ones may not', async () => {
    const fields = [
      field('id', 'BIGINT'),
      field('gone', 'VARCHAR'),
      field('late', 'VARCHAR'),
      field('added', 'VARCHAR', { null_expectation: 'rare' }),
      field('planned', 'VARCHAR', { null_expectation: 'common' }),
    ];
    const lake = await described(
      {
        'p/day=1/a.parquet': parquet('SELECT 1 AS id'),
        'p/day=2/a.parquet': parquet("SELECT 1.6::DOUBLE AS id, 'x' AS late, 'y' AS added"),
        'c/day=1/a.csv': 'id\n1\n',
        'c/day=2/a.csv': 'id,late,added\n1.6,x,y\n',
      },
      entity('p', fields),
      entity('c', fields),
    );
    const { of } = await run(lake);
    for (const name of ['p', 'c']) {
      expect(fields.map((one) => of(name, 'schema', one.name).status)).toEqual([
        'failed',
        'failed',
        'failed',
        'passed',
        'passed',
      ]);
      expect(of(name, 'schema', 'late').message).toContain('day=1/a.');
      expect(of(name, 'null_rate', 'added').status).toBe('passed');
      expect(of(name, 'null_rate', 'gone').status).toBe('not_evaluated');
    }
    expect(of('c', 'schema', 'id').samples).toEqual(['1.6']);
  });

  test('a declared rule that no check covers is listed', async () => {
    const lake = await described(
      { 't/a.csv': 'n\n1\n' },
      `{ apiVersion: v3.1.0, kind: DataContract, schema: [{ name: t, properties: [
        { name: n, physicalType: money, logicalType: number, logicalTypeOptions: { multipleOf: 5 }, quality: [{ type: custom, engine: soda }] }] }] }`,
    );
    const { json } = await run(lake);
    expect(json.notCarried.map(({ path }) => path.replace('schema[0].properties[0].', ''))).toEqual([
      'physicalType',
      'quality[0]',
      'logicalTypeOptions',
    ]);
  });
});
