import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Engine } from '@cadastre/lake/query/engine';
import { parquet, writeFiles } from '@cadastre/testing';
import { Dice } from '@cadastre/testing/dice';
import { described, entity, field } from '@cadastre/testing/entities';
import { writeIceberg } from '@cadastre/testing/iceberg';
import { TestLake } from '@cadastre/testing/lake';
import { expect, test, vi } from 'vitest';
import { check } from './check.ts';
import { labelOf } from './checks/labels.ts';

const now = new Date('2024-02-01');
const rare = { null_expectation: 'rare' };
const ORDERS = entity(
  't',
  [
    field('day', 'BIGINT'),
    field('id', 'BIGINT', { unique: true }),
    field('line', 'BIGINT', rare),
    field('shop', 'BIGINT'),
    field('total', 'DOUBLE', { constraints: { min: 0 } }),
    field('code', 'VARCHAR', {
      constraints: { pattern: '^(?!x)', rules: [{ metric: 'invalidValues', values: ['a'], max: 0 }] },
    }),
    field('seen', 'VARCHAR', { freshness_indicator: true }),
  ],
  {
    freshness: { sla_minutes: 20_000 },
    unique_keys: [['day', 'shop', 'line']],
    relationships: [
      { source_column: 'shop', target_table: 'shops', target_column: 'id', relationship_type: 'many-to-one' },
    ],
    rules: [
      { name: 'row', sql: 'SELECT id, total AS paid FROM t WHERE paid > 90 AND NOT isnan(total) ORDER BY 1' },
      { name: 'grouped', sql: 'SELECT day FROM t GROUP BY day HAVING count(*) > 5' },
      { name: 'joined', sql: 'FROM shops s WHERE NOT EXISTS (FROM t WHERE shop = s.id)' },
    ],
    anomalies: false,
  },
);

const COLUMNS = { id: 'BIGINT', line: 'BIGINT', shop: 'BIGINT', total: 'DOUBLE', code: 'VARCHAR', seen: 'VARCHAR' };

function contentOf(path, rows) {
  const names = Object.keys(rows[0]).filter((name) => name in COLUMNS);
  if (path.endsWith('.csv')) return `${[names, ...rows.map((row) => names.map((name) => row[name]))].join('\n')}\n`;
  const cell = (row, name) => `${row[name] === null ? 'NULL' : `'${row[name]}'`}::${COLUMNS[name]} AS ${name}`;
  return parquet(rows.map((row) => `SELECT ${names.map((name) => cell(row, name))}`).join(' UNION ALL '));
}

/** What each check should find, worked out from the rows alone: the offending rows, and what it observes if that is not their count. */
function expectedOf(files) {
  const rowsOf = (table) =>
    [...files].flatMap(([path, rows]) =>
      path.startsWith(table) ? rows.map((row) => ({ ...row, path: path.slice(table.length) })) : [],
    );
  const [rows, shops] = [rowsOf('t/'), rowsOf('shops/')];
  const repeats = (keyOf) => {
    const keyed = rows.filter((row) => keyOf(row) !== null);
    const twice = keyed.filter((row) => keyed.some((other) => other !== row && keyOf(other) === keyOf(row)));
    return [twice, twice.length - new Set(twice.map(keyOf)).size];
  };
  return {
    'unique id': repeats((row) => row.id),
    'unique (day, shop, line)': repeats((row) => (row.line === null ? null : String([row.day, row.shop, row.line]))),
    'range total': [rows.filter(({ total }) => !(total >= 0))],
    'enum code': [rows.filter(({ code }) => code !== 'a')],
    'pattern code': [rows.filter(({ code }) => code.startsWith('x'))],
    'relationship shop -> shops.id': [rows.filter(({ shop }) => !shops.some(({ id }) => id === shop))],
    'sql row': [rows.filter(({ total }) => total > 90)],
  };
}

/** A full run that leaves the cache as it was, so that a stale answer stays there to be found. */
async function fullRun({ catalog, workspace }) {
  const [cache, aside] = [workspace.statePath('check-cache'), workspace.statePath('aside')];
  cpSync(cache, aside, { recursive: true });
  const report = await check(catalog, { now, full: true });
  cpSync(aside, cache, { recursive: true });
  return report;
}

const SEED = Number(process.env.SEED ?? 1);

test.each([
  ['parquet', SEED],
  ['parquet', SEED + 1],
  ['csv', SEED + 2],
])(
  'as %s files come, change and go, a run gives what a full one does, and what the rows say (seed %i)',
  async (extension, seed) => {
    const dice = new Dice(seed);
    const files = new Map();
    let next = 0;
    const order = (day) => ({
      day,
      id: dice.oneIn(12) ? dice.below(next + 1) : ++next,
      line: dice.oneIn(12) ? null : dice.below(8),
      shop: dice.below(5),
      total: dice.oneIn(10)
        ? dice.pick([-1.5, 95.5, ...(extension === 'csv' ? [] : [Number.NaN])])
        : 0.5 + dice.below(80),
      code: dice.oneIn(12) ? dice.pick(['b', 'xa']) : 'a',
      seen: dice.oneIn(8) ? dice.pick(['20240125', '2030-01-01']) : `2024-01-${10 + dice.below(15)}`,
    });
    const orders = (day) => [
      `t/day=${day}/${dice.pick('ab')}.${extension}`,
      Array.from({ length: 1 + dice.below(4) }, () => order(day)),
    ];
    const shop = (id) => [`shops/${id}.parquet`, [{ id: dice.oneIn(4) ? id + 10 : id }]];
    const written = (pairs) =>
      Object.fromEntries(pairs.map(([path, rows]) => files.set(path, rows) && [path, contentOf(path, rows)]));
    const lake = await described(written([orders(0), orders(1), ...[0, 1, 2, 3].map(shop)]), ORDERS);
    const statuses = new Set();
    for (let step = 0; step < 10; step++) {
      const { checks } = await check(lake.catalog, { now });
      expect(checks).toEqual((await fullRun(lake)).checks);
      for (const [label, [rows, observed = rows.length]] of Object.entries(expectedOf(files))) {
        const { cause, status, ...result } = checks.find((one) => labelOf(one) === label);
        expect([label, result.observed, cause?.files.toSorted() ?? []]).toEqual([
          label,
          observed,
          [...new Set(rows.map(({ path }) => path))].sort(),
        ]);
        if (cause?.query && step % 3 === 0) expect(await lake.sql(cause.query), cause.query).toHaveLength(rows.length);
        statuses.add(status);
      }
      const gone = dice.pick([...files.keys()]);
      if (dice.oneIn(3) && !/day=0|shops\/0/.test(gone) && files.delete(gone)) rmSync(lake.path(gone));
      else await lake.write(written([dice.oneIn(3) ? shop(dice.below(5)) : orders(dice.below(4))]));
      if (dice.oneIn(3)) await lake.refresh();
    }
    expect(statuses).toEqual(new Set(['passed', 'failed']));
  },
  120_000,
);

/** The data files that a run hands to an engine. */
async function filesRead(lake, options = {}) {
  const spies = ['texts', 'run', 'stream'].map((method) => vi.spyOn(Engine.prototype, method));
  const report = await check(lake.catalog, { now, ...options });
  const statements = spies.flatMap(({ mock }) => mock.calls.map(([sql]) => sql)).join();
  for (const spy of spies) spy.mockRestore();
  return [report.ok, [...new Set(statements.match(/(?<=\/lake\/)[^']+\.parquet/g))].sort()];
}

const day = (n, email = 'ada@example.com') =>
  parquet(
    `SELECT ${n} * 10 + i AS id, ${n} * 10 + i AS shop, i / 2 AS total, '${email}' AS email, '2024-01-2${n}' AS seen FROM range(5) t(i)`,
  );
const shops = (n) => parquet(`SELECT ${n} * 10 + i AS id FROM range(5) t(i)`);
const nightly = (more = {}, seen = {}) =>
  entity(
    't',
    [
      field('day', 'BIGINT'),
      field('id', 'BIGINT', { unique: true }),
      field('shop', 'BIGINT'),
      field('total', 'DOUBLE', { constraints: { max: 5 } }),
      field('email', 'VARCHAR', { constraints: { format: 'email' } }),
      field('seen', 'VARCHAR', { freshness_indicator: true, ...seen }),
    ],
    {
      freshness: { sla_minutes: 100_000 },
      unique_keys: [['total', 'day']],
      relationships: [
        { source_column: 'shop', target_table: 'shops', target_column: 'id', relationship_type: 'many-to-one' },
      ],
      rules: [{ name: 'positive', sql: 'FROM t WHERE total + id < 0' }],
      ...more,
    },
  );
const twoDays = {
  't/day=1/a.parquet': day(1),
  't/day=2/a.parquet': day(2),
  'shops/1.parquet': shops(1),
  'shops/2.parquet': shops(2),
};
const ALL = Object.keys(twoDays).sort();

test('a run reads only the files that changed, and those that their keys could meet', async () => {
  const lake = await described(twoDays, nightly());
  expect(await filesRead(lake)).toEqual([true, ALL]);
  expect(await filesRead(lake)).toEqual([true, []]);
  await lake.write({ 't/day=3/a.parquet': day(3), 'shops/3.parquet': shops(3) });
  expect(await filesRead(lake)).toEqual([true, ['shops/3.parquet', 't/day=3/a.parquet']]);
  await lake.refresh();
  expect(await filesRead(lake)).toEqual([true, []]);
  await lake.write({ 't/day=3/b.parquet': day(1) });
  expect(await filesRead(lake)).toEqual([
    false,
    ['shops/1.parquet', 't/day=1/a.parquet', 't/day=3/a.parquet', 't/day=3/b.parquet'],
  ]);
  rmSync(lake.path('t/day=3'), { recursive: true });
  expect(await filesRead(lake, { full: true })).toEqual([true, ALL]);
});

test.each([
  ['the clock', 'FROM t WHERE CAST(seen AS DATE) > current_date'],
  ['the clock, in a function', 'FROM t WHERE CAST(seen AS TIMESTAMP) > now()'],
  ['an age', 'FROM t WHERE age(CAST(seen AS TIMESTAMP)) < INTERVAL 0 DAY'],
  ['chance', 'FROM t WHERE random() + total < 0'],
])('a rule that depends on %s runs every time', async (_, sql) => {
  const lake = await described(twoDays, nightly({ rules: [{ name: 'r', sql }] }));
  await check(lake.catalog, { now });
  expect(await filesRead(lake)).toEqual([true, ALL.slice(2)]);
});

test('a changed limit, or a damaged cache, has the files read again', async () => {
  const lake = await described(twoDays, nightly());
  await check(lake.catalog, { now });
  const folder = lake.workspace.statePath('check-cache');
  writeFileSync(join(folder, readdirSync(folder)[0]), '{"formatVersion":1,"digests":[');
  expect(await filesRead(lake)).toEqual([true, ALL]);
  writeFileSync(join(lake.workspace.root, 'entities/0.yaml'), nightly().replace('"max": 5', '"max": 1'));
  expect(await filesRead(lake)).toEqual([false, ALL.slice(2)]);
});

test('the cache holds no value of a personal column, also after it is marked', async () => {
  const lake = await described(twoDays, nightly());
  const folder = lake.workspace.statePath('check-cache');
  const stored = async () =>
    (await check(lake.catalog, { now })) && readFileSync(join(folder, readdirSync(folder)[0]), 'utf8');
  expect(await stored()).toContain('2024-01-22');
  writeFileSync(join(lake.workspace.root, 'entities/0.yaml'), nightly({}, { is_pii: true }));
  expect(await stored()).not.toMatch(/2024-01|example/);
});

test('rows that are deleted from an unchanged file no longer count', async () => {
  const lake = new TestLake();
  const fields = [{ id: 1, name: 'id', type: 'long' }];
  const files = ['a', 'b'].map((name, i) => ({
    path: `data/${name}.parquet`,
    select: `SELECT unnest([${i ? '2, 3, -1' : '1, 2'}])::BIGINT AS id`,
  }));
  await writeIceberg(lake.path('t'), { fields, files });
  await lake.scan();
  const contract = entity('t', [field('id', 'BIGINT', { unique: true, constraints: { min: 0 } })], {
    rules: [{ name: 'r', sql: 'FROM t WHERE id < 0' }],
  });
  await writeFiles(lake.workspace.root, { 'entities/t.yaml': contract });
  const failures = async () =>
    (await check(lake.catalog)).checks.flatMap(({ kind, cause }) => (cause ? `${kind} ${cause.files}` : []));
  expect(await failures()).toEqual([
    'unique data/a.parquet,data/b.parquet',
    'range data/b.parquet',
    'sql data/b.parquet',
  ]);
  const vector = { path: 'data/v.puffin', vector: ['data/b.parquet', [0, 2]], sequence: 2 };
  await writeIceberg(lake.path('t'), { fields, files: [...files, vector], name: 'v2.metadata.json' });
  expect(await failures()).toEqual([]);
});

test('large files, which are searched by filters and by their bounds, give the same counts and places', async () => {
  const rows = (odd) =>
    parquet(`SELECT -9223372036854775808 + if(${odd} AND i = 7, 8, i) + if(${odd}, 200000, 0) AS id, if(${odd} AND i = 159999, 'x', if(i = 1, NULL, 'a')) AS code,
      if(${odd} AND i = 5, 'nan', '1')::DOUBLE AS total FROM range(160000) t(i)`);
  const fields = [
    field('id', 'BIGINT', { unique: true }),
    field('code', 'VARCHAR', { ...rare, constraints: { enum: ['a'], pattern: '^[a-z]$' } }),
    field('total', 'DOUBLE', { constraints: { min: 0 } }),
  ];
  const lake = await described({ 't/a.parquet': rows(false), 't/b.parquet': rows(true) }, entity('t', fields));
  const { checks } = await check(lake.catalog);
  expect(
    checks.flatMap((one) => (one.status === 'passed' ? [] : `${labelOf(one)} ${one.observed} ${one.cause.files}`)),
  ).toEqual(['unique id 1 b.parquet', 'enum code 1 b.parquet', 'range total 1 b.parquet']);
});
