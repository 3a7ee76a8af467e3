/** A table and a workload that advice is judged on. */
export interface Study {
  readonly what: string;
  readonly rows: number;
  /** A `SELECT` over `range`, whose one column is `i`. */
  readonly select: string;
  /** They read the table `t`. */
  readonly queries: readonly string[];
  /** Layouts that an owner might pick, a Z-order and the best that was found without the search, as `--compare` takes them. */
  readonly rivals: readonly string[];
}

const ROWS = 10_000_000;

const times = (count: number, query: (n: number) => string): string[] =>
  Array.from({ length: count }, (_, n) => query(n));

const day = (days: number, year = 2024): string => new Date(Date.UTC(year, 0, 1 + days)).toISOString().slice(0, 10);

const inTimeOrder = `TIMESTAMP '2024-01-01' + to_milliseconds(i * ${Math.floor((365 * 86_400_000) / ROWS)})`;

/** A year of sensor readings, stored in the order of their time. */
const timeSeries: Study = {
  what: 'a time series',
  rows: ROWS,
  select: `SELECT ${inTimeOrder} AS ts, hash(i, 1) % 2000 AS sensor, 'site-' || sensor % 12 AS site,
    'metric-' || hash(i, 2) % 6 AS metric, (hash(i, 3) % 1000000) / 100 AS value`,
  queries: [
    ...times(
      12,
      (n) => `SELECT metric, avg(value) FROM t WHERE ts >= '${day(n * 29)}' AND ts < '${day(n * 29 + 1)}' GROUP BY ALL`,
    ),
    ...times(
      8,
      (n) =>
        `SELECT sensor, max(value) FROM t WHERE site = 'site-${n}' AND ts >= '${day(n * 40)}' AND ts < '${day(n * 40 + 30)}' GROUP BY ALL`,
    ),
    ...times(
      4,
      (n) => `SELECT ts::DATE, avg(value) FROM t WHERE site = 'site-${n * 3}' AND metric = 'metric-${n}' GROUP BY ALL`,
    ),
  ],
  rivals: [
    'day(ts)',
    'metric',
    'metric, month(ts), site',
    'none; order-by zorder(ts, site, metric); row-group-rows 30720',
    'site; row-group-rows 16384',
  ],
};

const TENANTS = [1, 2, 3, 5, 9, 17, 30, 55, 90, 140, 200, 270, 350, 480];

/** Orders of 500 tenants in no order. A tenant's share falls with its rank: the first has a ninth of all rows. */
const tenants: Study = {
  what: 'skewed tenants',
  rows: ROWS,
  select: `SELECT i AS id, 'tenant-' || floor(pow(501, (hash(i, 1) % 1000000) / 1000000))::INT AS tenant,
    DATE '2024-01-01' + (hash(i, 2) % 365)::INT AS day, 'state-' || hash(i, 3) % 5 AS state,
    (hash(i, 4) % 1000000) / 100 AS total`,
  queries: [
    ...TENANTS.map((n) => `SELECT state, sum(total) FROM t WHERE tenant = 'tenant-${n}' GROUP BY ALL`),
    ...times(
      8,
      (n) =>
        `SELECT day, sum(total) FROM t WHERE tenant = 'tenant-${TENANTS[n]}' AND day BETWEEN '${day(n * 40)}' AND '${day(n * 40 + 29)}' GROUP BY ALL`,
    ),
    ...times(
      2,
      (n) =>
        `SELECT tenant, sum(total) FROM t WHERE state = 'state-${n}' AND day = '${day(100 + n * 90)}' GROUP BY ALL`,
    ),
  ],
  rivals: [
    'month(day)',
    'tenant',
    'bucket64(tenant), month(day)',
    'none; order-by zorder(tenant, day); row-group-rows 30720',
    'bucket64(tenant); order-by day; row-group-rows 16384',
  ],
};

/** Events of a million accounts in no order, read one account at a time, with a report by country now and then. */
const lookUps: Study = {
  what: 'point look-ups',
  rows: ROWS,
  select: `SELECT i AS id, (hash(i, 1) % 1000000)::BIGINT AS account, 'country-' || hash(i, 2) % 20 AS country,
    DATE '2024-01-01' + (hash(i, 3) % 365)::INT AS day, (hash(i, 4) % 1000000) / 100 AS amount`,
  queries: [
    ...times(30, (n) => `SELECT id, day, amount FROM t WHERE account = ${(n % 10) * 93_337 + 11}`),
    "SELECT day, sum(amount) FROM t WHERE country = 'country-7' GROUP BY ALL",
  ],
  rivals: [
    'bucket16(account)',
    'none; bloom-filters account',
    'bucket256(account), bucket4(country)',
    'none; order-by zorder(account, country); row-group-rows 30720',
    'none; order-by account; row-group-rows 16384; file-rows 262144',
  ],
};

// The last bits of hash(i, 1) and hash(i, 2) go together, so the tables below hash twice.

/** Payments in no order, read by a range of accounts or by a range of amounts. */
const ranges: Study = {
  what: 'ranges of two columns',
  rows: 2 * ROWS,
  select: `SELECT i AS id, (hash(hash(i, 1)) % 1000000)::BIGINT AS account, (hash(hash(i, 2)) % 1000000) / 100 AS amount,
    DATE '2024-01-01' + (hash(hash(i, 3)) % 365)::INT AS day`,
  queries: [
    ...times(
      20,
      (n) => `SELECT count(*), sum(amount) FROM t WHERE account BETWEEN ${n * 49_000} AND ${n * 49_000 + 5_000}`,
    ),
    ...times(20, (n) => `SELECT count(*), max(account) FROM t WHERE amount BETWEEN ${n * 490} AND ${n * 490 + 50}`),
  ],
  rivals: [
    'none; order-by account',
    'none; order-by bands13(account), amount',
    'none; order-by zorder(account, amount)',
    'none; order-by zorder(account, amount); row-group-rows 30720',
    'none; order-by bands26(account), amount; row-group-rows 30720',
  ],
};

const word = (seed: number, words: number): string => `'w' || hash(hash(i, ${seed})) % ${words}`;

/** A year of request logs in the order of their time, with ten columns of text. */
const wideText: Study = {
  what: 'a wide table of text',
  rows: ROWS,
  select: `SELECT ${inTimeOrder} AS ts, 'service-' || hash(hash(i, 1)) % 40 AS service,
    CASE WHEN hash(hash(i, 2)) % 100 < 2 THEN 'error' WHEN hash(hash(i, 2)) % 100 < 10 THEN 'warn' ELSE 'info' END AS level,
    'host-' || hash(hash(i, 3)) % 800 || '.internal' AS host, left(md5(i::VARCHAR), 16) AS request,
    'user-' || hash(hash(i, 4)) % 500000 AS login, '/api/' || ${word(5, 30)} || '/' || ${word(6, 100_000)} AS path,
    'Mozilla/5.0 (compatible; client ' || hash(hash(i, 7)) % 300 || ')' AS agent, 'region-' || hash(hash(i, 8)) % 8 AS region,
    'https://example.org/' || ${word(9, 200_000)} AS referrer,
    concat_ws(' ', 'handled', ${times(8, (n) => word(10 + n, 5_000))}) AS message`,
  queries: [
    ...times(
      12,
      (n) =>
        `SELECT ts, host, message FROM t WHERE service = 'service-${n * 3}' AND level = 'error' AND ts >= '${day(n * 28)}' AND ts < '${day(n * 28 + 14)}'`,
    ),
    ...times(8, (n) => `SELECT ts, path, referrer, message FROM t WHERE login = 'user-${n * 60_001 + 7}'`),
    ...times(
      4,
      (n) =>
        `SELECT agent, count(*), max(path) FROM t WHERE ts >= '${day(n * 90)}' AND ts < '${day(n * 90 + 1)}' GROUP BY ALL`,
    ),
  ],
  rivals: [
    'none; bloom-filters login',
    'service',
    'none; order-by zorder(login, ts); row-group-rows 30720',
    'month(ts); order-by level, login; row-group-rows 16384',
  ],
};

const shipped = (from: string, to: string): string => `l_shipdate >= DATE '${from}' AND l_shipdate < DATE '${to}'`;

/** The columns and ranges of TPC-H's `lineitem`, in the order of its key, under the filters of queries 6, 14 and 1. */
const lineItems: Study = {
  what: 'line items',
  rows: ROWS,
  select: `SELECT i // 4 AS l_orderkey, (hash(hash(i, 1)) % 400000)::BIGINT AS l_partkey, (hash(hash(i, 2)) % 20000)::BIGINT AS l_suppkey,
    (i % 4 + 1)::INT AS l_linenumber, (hash(hash(i, 3)) % 50 + 1)::DECIMAL(15,2) AS l_quantity,
    (l_quantity * (900 + l_partkey % 1100))::DECIMAL(15,2) AS l_extendedprice,
    (hash(hash(i, 4)) % 11 / 100)::DECIMAL(15,2) AS l_discount, (hash(hash(i, 5)) % 9 / 100)::DECIMAL(15,2) AS l_tax,
    DATE '1992-01-02' + (hash(hash(i // 4, 6)) % 2406 + hash(hash(i, 7)) % 121)::INT AS l_shipdate,
    l_shipdate + (hash(hash(i, 8)) % 60)::INT - 30 AS l_commitdate, l_shipdate + (hash(hash(i, 9)) % 30 + 1)::INT AS l_receiptdate,
    CASE WHEN l_receiptdate > DATE '1995-06-17' THEN 'N' WHEN hash(hash(i, 10)) % 2 = 0 THEN 'R' ELSE 'A' END AS l_returnflag,
    CASE WHEN l_shipdate > DATE '1995-06-17' THEN 'O' ELSE 'F' END AS l_linestatus,
    'instruction ' || hash(hash(i, 11)) % 4 AS l_shipinstruct, 'mode ' || hash(hash(i, 12)) % 7 AS l_shipmode,
    concat_ws(' ', ${times(4, (n) => word(13 + n, 5_000))}) AS l_comment`,
  queries: [
    ...times(
      20,
      (n) =>
        `SELECT sum(l_extendedprice * l_discount) FROM t WHERE ${shipped(day(0, 1993 + (n % 5)), day(0, 1994 + (n % 5)))} ` +
        `AND l_discount BETWEEN ${((n % 8) + 1) / 100} AND ${((n % 8) + 3) / 100} AND l_quantity < ${24 + (n % 2)}`,
    ),
    ...times(
      8,
      (n) =>
        `SELECT sum(l_extendedprice * (1 - l_discount)) FROM t WHERE ${shipped(day(n * 220, 1993), day(n * 220 + 30, 1993))}`,
    ),
    "SELECT l_returnflag, l_linestatus, sum(l_quantity), count(*) FROM t WHERE l_shipdate <= DATE '1998-09-02' GROUP BY ALL",
  ],
  rivals: [
    'none; order-by l_shipdate',
    'month(l_shipdate)',
    'none; order-by zorder(l_shipdate, l_discount, l_quantity)',
    'year(l_shipdate); order-by l_discount, l_quantity; row-group-rows 61440',
    'year(l_shipdate); order-by bands2(l_quantity), l_discount, l_shipdate; row-group-rows 32768',
  ],
};

export const STUDIES = { timeSeries, tenants, lookUps, ranges, wideText, lineItems };
