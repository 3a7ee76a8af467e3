import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, dayText, prepare, times } from '../advice.ts';
import { type Benchmark, medians, memory, timeDuckDb, within } from '../harness.ts';

const select = `SELECT TIMESTAMP '2024-01-01' + to_seconds((hash(i, 1) % 31536000)::BIGINT) AS ts,
  'region-' || hash(i, 2) % 12 AS region, 'kind-' || hash(i, 3) % 6 AS kind, 'tenant-' || hash(i, 4) % 300 AS tenant,
  (hash(i, 5) % 1000000)::BIGINT AS account, (hash(i, 6) % 5)::INT AS state, hash(i, 7) % 2 = 0 AS paid,
  DATE '2024-01-01' + (hash(i, 8) % 90)::INT AS due, (hash(i, 9) % 1000000) / 100 AS amount`;

/** Every column but the amount is filtered on, so all eight are candidates. */
const queries = [
  ...times(10, (n) => `region = 'region-${n}' AND ts >= '${dayText(n * 30)}' AND ts < '${dayText(n * 30 + 7)}'`),
  ...times(10, (n) => `tenant = 'tenant-${n * 29}' AND state = ${n % 5}`),
  ...times(10, (n) => `account = ${n * 99_991}`),
  ...times(10, (n) => `kind = 'kind-${n % 6}' AND NOT paid AND due <= '${dayText(n * 9)}'`),
].map((where) => `SELECT sum(amount) FROM t WHERE ${where}`);

const speed: Benchmark = async (folder) => {
  await prepare(folder, { select, queries });
  const copies = ['region', 'kind, state'].map(
    (key, i) => `COPY (FROM 'lake/t/part-0.parquet') TO 'layout-${i}' (FORMAT parquet, PARTITION_BY (${key}))`,
  );
  const [ours, peer] = await medians(3, [
    () => cadastre(folder, 'advise', 't', '--workload', 'workload.sql'),
    () => {
      for (const i of copies.keys()) rmSync(join(folder, `layout-${i}`), { recursive: true, force: true });
      return timeDuckDb(folder, ...copies);
    },
  ]);
  const what = `advise, 10 million rows and 8 candidate columns, ${JSON.parse(ours.stdout).stores[0].keysTried} keys`;
  return [within(`${what}, against DuckDB writing two layouts`, ours, peer, 1), memory(what, ours, peer, 2000)];
};

export default speed;
