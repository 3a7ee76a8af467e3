import { cpSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { grouped } from '@cadastre/core/text';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import {
  type Benchmark,
  BIN,
  faster,
  fastest,
  medians,
  memory,
  mustAgree,
  type Result,
  type Sample,
  timeDuckDb,
  timeProcess,
} from '../harness.ts';

const FILES = 10;
const ROWS_PER_FILE = 1_000_000;
const NOW = '2024-06-01 00:00:00';
const CHECK = [BIN, 'check', '--now', NOW, '--json'];
const DAYS = 365;
const TABLE = "'lake/orders/*.parquet'";

/** A column: its name, its type, how its values are made from the row number `i` and a hash `h`, and what is promised. */
type Spec = readonly [name: string, type: string, sql: string, promises?: Promises];

interface Promises {
  readonly unique?: true;
  readonly freshness_indicator?: true;
  readonly rare?: true;
  readonly min?: number | string;
  readonly max?: number | string;
  readonly enum?: readonly string[];
  readonly pattern?: string;
}

const oneOf = (name: string, values: readonly string[]): Spec => [
  name,
  'VARCHAR',
  `[${values.map(literal)}][1 + h % ${values.length}]`,
  { enum: values },
];

const COLUMNS: readonly Spec[] = [
  ['id', 'BIGINT', 'i + 1', { unique: true, min: 1 }],
  ['customer_id', 'BIGINT', '1 + h % 500000', { min: 1 }],
  ['product_id', 'INTEGER', '1 + h % 20000', { min: 1 }],
  ['store_id', 'INTEGER', '1 + h % 300', { min: 1, max: 300 }],
  ['quantity', 'INTEGER', '1 + h % 20', { min: 1, max: 100 }],
  ['price', 'DECIMAL(10,2)', 'h % 100000 / 100', { min: 0, max: 10000 }],
  ['tax', 'DECIMAL(10,2)', 'h % 20000 / 100', { min: 0 }],
  ['total', 'DOUBLE', 'h % 1000000 / 100', { min: 0, max: 10000 }],
  ['discount', 'DOUBLE', 'CASE WHEN h % 50 > 0 THEN h % 101 / 100 END', { rare: true, min: 0, max: 1 }],
  ['weight', 'DOUBLE', 'h % 30000 / 1000', { min: 0, max: 50 }],
  oneOf('state', ['open', 'paid', 'shipped', 'returned']),
  oneOf('channel', ['web', 'app', 'store']),
  oneOf('currency', ['EUR', 'USD', 'JPY', 'GBP', 'TRY']),
  ['sku', 'VARCHAR', "'SKU-' || (10000 + h % 5000)", { pattern: '^SKU-\\d{5}$' }],
  [
    'email',
    'VARCHAR',
    "CASE WHEN h % 40 > 0 THEN 'user' || h % 500000 || '@example.com' END",
    { rare: true, pattern: '^[^@]+@[^@]+$' },
  ],
  ['city', 'VARCHAR', "'city ' || h % 2000"],
  ['note', 'VARCHAR', "'note ' || h"],
  ['is_gift', 'BOOLEAN', 'h % 10 = 0'],
  ['ship_date', 'DATE', "DATE '2024-02-01' + CAST(h % 120 AS INTEGER)", { min: '2020-01-01' }],
  ['placed_at', 'TIMESTAMP', `TIMESTAMP '${NOW}' - to_seconds(ROWS - i)`, { freshness_indicator: true }],
];

function entityOf(columns: readonly Spec[]): string {
  const fields = columns.map(([name, data_type, , { unique, freshness_indicator, rare, ...constraints } = {}]) => ({
    name,
    data_type,
    is_nullable: Boolean(rare),
    null_expectation: rare && 'rare',
    unique,
    freshness_indicator,
    constraints,
  }));
  const sources = { lakehouse: { table: 'orders', table_type: 'event' } };
  const about = { entity: 'orders', description: 'Orders', owner: 'checkout', classification: 'internal' };
  return JSON.stringify({ ...about, sources, lineage: { upstream: [] }, fields, freshness: { sla_minutes: 60 } });
}

/** Each check on rows: a condition that no row may meet, or an aggregate that has to hold. The peer is spared the checks on the schema. */
function testsOf(columns: readonly Spec[]): ({ none: string } | { holds: string })[] {
  const tests = columns.flatMap(
    ([name, , , { unique, freshness_indicator, rare, min, max, enum: values, pattern } = {}]) => [
      rare ? { holds: `count(${name}) >= 0.95 * count(*)` } : { none: `${name} IS NULL` },
      unique && { holds: `count(DISTINCT ${name}) = count(${name})` },
      min === undefined ? min : { none: `${name} < '${min}'${max === undefined ? '' : ` OR ${name} > '${max}'`}` },
      values && { none: `${name} NOT IN (${values.map(literal)})` },
      pattern === undefined ? pattern : { none: `NOT regexp_matches(${name}, ${literal(pattern)})` },
      freshness_indicator && { holds: `max(${name}) >= TIMESTAMP '${NOW}' - INTERVAL 1 HOUR` },
    ],
  );
  return [...tests.filter((test) => test !== undefined), { holds: 'count(*) > 0' }];
}

/** A query for each check, which DuckDB answers from footers and dictionaries where it can, or one scan for all. */
function peerForms(columns: readonly Spec[]): string[][] {
  const tests = testsOf(columns);
  const each = tests.map((test) =>
    'none' in test ? `count(*) = 0 FROM ${TABLE} WHERE ${test.none}` : `${test.holds} FROM ${TABLE}`,
  );
  const together = tests.map((test) => ('none' in test ? `count_if(${test.none}) = 0` : test.holds));
  return [each, [`unnest([${together}]) FROM ${TABLE}`]].map((selects) => [
    'SET parquet_metadata_cache = true',
    'CREATE TABLE results (passed BOOLEAN)',
    ...selects.map((select) => `INSERT INTO results SELECT ${select}`),
    'SELECT count_if(passed), count(*) FROM results',
  ]);
}

/** Writes files of as many rows each, unless an earlier run left them. The newest row is as old as `NOW`. */
async function writeOrders(folder: string, paths: readonly string[], rowsPerFile: number): Promise<void> {
  const select = COLUMNS.map(([name, type, sql], n) => {
    const own = sql
      .replace(/\bh\b/g, `CAST(hash(i + ${n}e9::BIGINT) >> 2 AS BIGINT)`)
      .replace('ROWS', String(paths.length * rowsPerFile));
    return `CAST(${own} AS ${type}) AS ${name}`;
  });
  const copies = paths.flatMap((path, i) => {
    const file = join(folder, 'lake/orders', path);
    mkdirSync(dirname(file), { recursive: true });
    return existsSync(file)
      ? []
      : `COPY (SELECT ${select} FROM range(${i * rowsPerFile}, ${(i + 1) * rowsPerFile}) t(i)) TO ${literal(file)}`;
  });
  await withEngine((engine) => engine.runEach(copies));
  mkdirSync(join(folder, 'entities'), { recursive: true });
  writeFileSync(join(folder, 'cadastre.yaml'), 'lakes: [lake]\n');
}

async function compare(folder: string, what: string, columns: readonly Spec[]): Promise<Result[]> {
  writeFileSync(join(folder, 'entities/orders.json'), entityOf(columns));
  timeProcess(folder, [BIN, 'build']);
  const [ours, ...peers] = await medians(3, [
    () => timeProcess(folder, [...CHECK, '--full']),
    ...peerForms(columns).map((statements) => () => timeDuckDb(folder, ...statements)),
  ]);
  const onRows = (JSON.parse(ours.stdout).checks as { kind: string; status: string }[]).filter(
    ({ kind }) => kind !== 'schema',
  );
  const passed = onRows.filter(({ status }) => status === 'passed');
  for (const { stdout } of peers) mustAgree(what, [passed.length, onRows.length], JSON.parse(stdout));
  const peer = fastest(peers);
  return [
    faster(
      `${onRows.length} checks, ${what}, against ${peer === peers[0] ? 'a query each' : 'one scan'}`,
      ours,
      peer,
      2,
    ),
    memory('its peak memory', ours, peer, 1000),
  ];
}

/** Each nightly run starts from the state of the night before, in which neither the catalog nor the checks have seen the last day. */
async function nightly(folder: string, rowsPerDay: number): Promise<Result> {
  const days = Array.from(
    { length: DAYS },
    (_, i) => `day=${new Date(Date.parse(`${NOW}Z`) - (DAYS - i) * 86_400_000).toISOString().slice(0, 10)}`,
  );
  await writeOrders(
    folder,
    days.map((day) => `${day}/part-0.parquet`),
    rowsPerDay,
  );
  writeFileSync(join(folder, 'entities/orders.json'), entityOf(COLUMNS));
  const [last, aside, state, yesterday] = [`lake/orders/${days.at(-1)}`, 'last-day', '.cadastre', 'yesterday'].map(
    (path) => join(folder, path),
  ) as [string, string, string, string];
  for (const old of [state, yesterday]) rmSync(old, { recursive: true, force: true });
  renameSync(last, aside);
  timeProcess(folder, [BIN, 'build']);
  timeProcess(folder, CHECK, [0, 1]);
  renameSync(aside, last);
  renameSync(state, yesterday);
  const run =
    (...flags: string[]) =>
    (): Sample => {
      rmSync(state, { recursive: true, force: true });
      cpSync(yesterday, state, { recursive: true });
      return timeProcess(folder, [...CHECK, ...flags]);
    };
  const [ours, full] = await medians(3, [run(), run('--full')]);
  mustAgree('a nightly run', ours.stdout, full.stdout);
  return faster(
    `after one new day of ${DAYS}, of ${grouped(rowsPerDay)} rows each, against a full run`,
    ours,
    full,
    10,
  );
}

const checks: Benchmark = async (folder) => {
  await writeOrders(
    folder,
    Array.from({ length: FILES }, (_, i) => `part-${i}.parquet`),
    ROWS_PER_FILE,
  );
  // A pattern on a column of mostly different values costs both sides the same, so it is shown with and without.
  const withoutPattern = COLUMNS.map(
    (column): Spec => (column[0] === 'email' ? [column[0], column[1], column[2], { rare: true }] : column),
  );
  return [
    ...(await compare(folder, '10 million rows, 20 columns', COLUMNS)),
    ...(await compare(folder, 'without the pattern on email', withoutPattern)),
    await nightly(join(folder, 'small-days'), 27_400),
    await nightly(join(folder, 'large-days'), 200_000),
  ];
};

export default checks;
