import { rmSync } from 'node:fs';
import { sum } from '@cadastre/core/collections';
import { withEngine } from '@cadastre/lake/query/engine';
import { cadastre, parquet, writeFiles } from '@cadastre/testing';
import { anomalyRates, byPartitions, byRuns } from '@cadastre/testing/anomaly-study';
import { described, entity, field } from '@cadastre/testing/entities';
import { TestLake } from '@cadastre/testing/lake';
import { dayText, nightAfter } from '@cadastre/testing/series';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { check } from '../check.ts';
import { labelOf } from '../checks/labels.ts';
import { judgePartitions } from './partitions.ts';

test.each([
  ['its partitions', byPartitions],
  ['earlier runs', byRuns],
])('judged by %s, a sound table seldom warns, and a halved or doubled day is caught', (_, judge) => {
  const { falseAlarms, halved, doubled, nullJump } = anomalyRates(judge, 0.05, 150);
  expect(falseAlarms).toBeLessThan(0.01);
  expect(Math.min(halved, doubled, nullJump)).toBeGreaterThan(0.97);
});

const steady = (rowsOn, days = 70) =>
  Array.from({ length: days }, (_, day) => {
    const rows = Math.round(rowsOn(day) * (1 + 0.03 * Math.sin(day * day)));
    return rows ? { rows, nulls: [0] } : undefined;
  });
const on = (kind, ...days) => days.map((day) => `${kind} ${dayText(day)}`);

test.each([
  ['a table of weekdays', (day) => (day % 7 > 4 ? 0 : 1000), []],
  ['a missing weekday of it', (day) => (day % 7 > 4 || day === 30 ? 0 : 1000), on('missing_partition', 30)],
  ['an outage of ten days', (day) => (day >= 40 && day < 50 ? 0 : 1000), on('missing_partition', 40)],
  ['a Sunday as large as a weekday', (day) => (day % 7 > 4 && day !== 48 ? 400 : 1000), on('partition_size', 48)],
  ['a weekday as small as a Sunday', (day) => (day % 7 > 4 || day === 44 ? 400 : 1000), on('partition_size', 44)],
  ['two doubled days', (day) => (day === 20 || day === 21 ? 2000 : 1000), on('partition_size', 20, 21)],
  ['a level that doubled for good', (day) => (day < 40 ? 1000 : 2000), []],
  ['a first day that began late', (day) => (day ? 1000 : 100), []],
  ["a peak at each month's end", (day) => (dayText(day + 1).endsWith('-01') ? 3000 : 1000), [], 150],
  ['growth of 5% a day', (day) => 100 * 1.05 ** day, []],
  ['a few rows on some days', (day) => (day * day) % 5, []],
  ['ten rows a day, and then twenty', (day) => (day === 69 ? 20 : 10), on('partition_size', 69)],
])('%s', (_, rowsOn, expected, days) => {
  expect(byPartitions(steady(rowsOn, days))).toEqual(expected);
});

test('a column that stays null is one jump, and one that is new is none', () => {
  const loads = steady(() => 1000).map(({ rows }, day) => ({
    rows,
    nulls: [day < 50 ? 0 : rows, day < 30 ? rows : 0],
  }));
  expect(byPartitions(loads)).toEqual(on('null_jump', 50));
});

const HOUR = 3_600_000;
const parts = (time) => new Date(time).toISOString().split(/[-T:]/);

test.each([
  [['dt'], 24, ([y, m, d]) => [`${y}${m}${d}`], '2023-01-31'],
  [['year', 'month', 'day'], 24, ([y, m, d]) => [y, `${+m}`, `${+d}`], '2023-01-31'],
  [['Day', 'Month', 'Year', 'source'], 24, ([y, m, d]) => [d, m, y, 'web'], '2023-01-31'],
  [['day(ts)'], 24, ([y, m, d]) => [`${y}-${m}-${d}`], '2023-01-31'],
  [['ts'], 24, ([y, m, d]) => [`${y}-${m}-${d} 00:00:00`], '2023-01-31'],
  [['week'], 168, ([y, m, d]) => [`${y}-${m}-${d}`], '2023-07-30'],
  [['dt', 'hr'], 1, ([y, m, d, h]) => [`${y}-${m}-${d}`, `${+h}`], '2023-01-02 06:00'],
  [['hour(ts)'], 6, ([y, m, d, h]) => [`${y}-${m}-${d}-${h}`], '2023-01-08 12:00'],
  [['month'], 731, ([y, m]) => [`${y}${m}`], '2025-07'],
  [['store'], 731, ([y, m]) => [`${y}${m}`], undefined],
])('the key %j is read as a series in time, or not at all', (partitionKey, hours, spelled, missing) => {
  const times = Array.from(
    { length: 40 },
    (_, i) => Date.UTC(2023, 0, 1) + i * hours * HOUR + (hours === 731 ? 240 * HOUR : 0),
  );
  const strays = [Date.UTC(1970, 0, 1), Date.UTC(2099, 0, 1)];
  const files = [...times.toSpliced(30, 1), ...strays].map((time) => ({
    path: `${time}`,
    rows: 100,
    partition: spelled(parts(time)),
  }));
  const [gaps] = judgePartitions(
    { name: 't', survey: { partitionKey }, columns: [] },
    files,
    new Map(),
    Date.UTC(2030, 0, 1),
  );
  expect(gaps?.anomalies.map(({ period }) => period)).toEqual(missing && [missing]);
});

/** Six weeks in two regions, with a missing day, a missing region, a doubled region and a day of nulls. */
async function messyLake() {
  const lake = new TestLake();
  await lake.write({ 'notes/a.csv': 'n\n1\n' });
  const select = `SELECT DATE '${dayText(0)}' + d::INT AS day, region, if(d = 39 AND i % 2 = 0, NULL, i) AS shop
    FROM range(42) a(d), unnest(['eu', 'us', 'ap']) b(region), range(900) c(i)
    WHERE i < (300 + 2 * d) * if(d % 7 > 4, 0.5, 1) * if(d = 37 AND region = 'eu', 2, 1) AND d <> 20 AND (d, region) <> (25, 'ap')`;
  await withEngine((engine) =>
    engine.run(`COPY (${select}) TO '${lake.path('orders')}' (FORMAT parquet, PARTITION_BY (day, region))`),
  );
  await lake.scan();
  return lake;
}
const warned = ({ checks }) => checks.filter(({ status }) => status === 'failed');
const WARNINGS = [
  'missing_partition 2023-01-27',
  'missing_partition 2023-01-22',
  'partition_size 2023-02-08',
  'null_jump shop 2023-02-10',
];
const night = (day) => ({ now: new Date(nightAfter(day)) });

test('an asset with no contract is warned of for a week, with the expected range, and the run passes', async () => {
  const lake = await messyLake();
  const report = await check(lake.catalog, night(41));
  expect([report.ok, warned(report).map(labelOf), report.changes.length]).toEqual([true, WARNINGS, 4]);
  const [region, , size, nulls] = warned(report);
  expect(region.message).toMatch(/^2023-01-27 of region=ap has no rows; \d+ to \d+ expected$/);
  expect(size).toMatchObject({ observed: 748, cause: { partitions: ['day=2023-02-08/region=eu'], fileCount: 1 } });
  expect([size.expected.min < 374, size.expected.max > 374, size.threshold]).toEqual([
    true,
    true,
    `${size.expected.min} to ${size.expected.max}`,
  ]);
  expect([(await lake.sql(size.cause.query)).length, (await lake.sql(nulls.cause.query)).length]).toEqual([748, 567]);

  const { code, stdout } = await cadastre(lake.workspace.root, 'check', 'orders', '--now', night(42).now.toISOString());
  expect([code, stdout.match(/WARNING/g).length]).toEqual([0, 4]);
  expect((await check(lake.catalog, { ...night(42), failOn: 'info' })).ok).toBe(false);
  expect((await check(lake.catalog, night(49))).summary).toEqual({ passed: 3, failed: 0, not_evaluated: 0 });
  await expect(check(lake.catalog, { entities: ['notes'] })).rejects.toThrow('notes has no contract');
});

test('a contract can make them fail until they are mended or ignored, or turn them off, and a personal key has none', async () => {
  const lake = await messyLake();
  const labelsWith = async (anomalies, day = 41, is_pii = false) => {
    await writeFiles(lake.workspace.root, {
      'entities/o.yaml': entity('orders', [field('region', 'VARCHAR', { is_pii })], { anomalies }),
    });
    const report = await check(lake.catalog, night(day));
    return [report.ok, ...warned(report).map(labelOf)];
  };
  expect(await labelsWith({ severity: 'warning' })).toEqual([false, ...WARNINGS]);
  expect(await labelsWith({ severity: 'warning', ignore: ['2023-01', '2023-02-10'] }, 60)).toEqual([
    false,
    WARNINGS[2],
  ]);
  expect(await labelsWith(false)).toEqual([true]);
  expect(await labelsWith({ severity: 'warning' }, 41, true)).toEqual([true]);
});

test('a day that has not ended is not yet small', () => {
  const files = steady((day) => (day === 69 ? 100 : 1000)).map(({ rows }, day) => ({
    path: `${day}`,
    rows,
    partition: [dayText(day)],
  }));
  const found = (now) =>
    judgePartitions({ name: 't', survey: { partitionKey: ['day'] }, columns: [] }, files, new Map(), now).flatMap(
      ({ anomalies }) => anomalies,
    );
  expect([found(nightAfter(68)).length, found(nightAfter(69)).length]).toEqual([0, 1]);
});

test('a table with no time in its key is judged by earlier runs, and taking a doubled load back is no drop', async () => {
  const load = (day, name = day) => ({
    [`t/${name}.parquet`]: parquet(`SELECT i AS n FROM range(${1000 + (day % 3) * 20}) t(i)`),
  });
  const lake = await described(load(0), entity('t', [field('n', 'BIGINT')], { table_type: 'event' }));
  const messagesOn = async (day) => warned(await check(lake.catalog, night(day))).map(({ message }) => message);
  for (let day = 1; day < 17; day++) {
    await lake.write(load(day));
    expect(await messagesOn(day)).toEqual([]);
  }
  await lake.write({ ...load(17), ...load(17, 'again') });
  const doubled = [expect.stringMatching(/^it gained 2,080 rows in a day; \d+ to 1,\d+ more expected$/)];
  expect([await messagesOn(17), await messagesOn(17)]).toEqual([doubled, doubled]);
  rmSync(lake.path('t/again.parquet'));
  expect(await messagesOn(17)).toEqual([]);
  await lake.write(load(18));
  expect(await messagesOn(18)).toEqual([]);
});

test('whatever a table holds, an anomaly is outside a range that makes sense', () => {
  const file = fc.record({
    step: fc.nat(80),
    rows: fc.oneof(fc.constant(100), fc.nat(3), fc.nat(1e9)),
    share: fc.constantFrom(0, 0, 0, 0.5, 1, undefined),
    region: fc.constantFrom('eu', 'eu', 'us', null),
    odd: fc.option(fc.constantFrom('', 'x', '1969-12-31', '2023-02-30', null), { nil: undefined, freq: 30 }),
  });
  let found = 0;
  const holds = (drawn, hours) => {
    const files = drawn.map(({ step, rows, share, region, odd }, i) => {
      const [y, m, d, h] = parts(Date.UTC(2023, 0, 1) + step * hours * HOUR);
      return { path: `${i}`, rows, share, partition: [i % 40 ? `${y}-${m}-${d} ${h}:00:00` : (odd ?? null), region] };
    });
    const counters = new Map([
      [
        'c',
        (some) =>
          some.some(({ share }) => share === undefined)
            ? undefined
            : sum(some, ({ rows, share }) => Math.floor(rows * share)),
      ],
    ]);
    const table = { name: 't', survey: { partitionKey: ['ts', 'region'] }, columns: [] };
    for (const { observed, expected, message } of judgePartitions(table, files, counters, Date.UTC(2030, 0, 1)).flatMap(
      ({ anomalies }) => anomalies,
    )) {
      expect(
        [expected.min >= 0, expected.min <= expected.max, observed < expected.min || observed > expected.max],
        message,
      ).toEqual([true, true, true]);
      expect(message).not.toMatch(/NaN|undefined|Infinity|e\+/);
      found++;
    }
  };
  fc.assert(fc.property(fc.array(file, { maxLength: 400, size: 'max' }), fc.constantFrom(1, 24, 168), holds), {
    seed: 1,
    numRuns: 150,
  });
  expect(found).toBeGreaterThan(10);
});
