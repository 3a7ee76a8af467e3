import { dayText, proved, ROWS, times } from '../advice.ts';
import type { Benchmark } from '../harness.ts';

/** A year of sensor readings, stored in the order of their time. */
const timeSeries: Benchmark = (folder) =>
  proved(folder, {
    what: 'a time series',
    select: `SELECT TIMESTAMP '2024-01-01' + to_milliseconds(i * ${Math.floor((365 * 86_400_000) / ROWS)}) AS ts,
      hash(i, 1) % 2000 AS sensor, 'site-' || sensor % 12 AS site, 'metric-' || hash(i, 2) % 6 AS metric,
      (hash(i, 3) % 1000000) / 100 AS value`,
    queries: [
      ...times(
        12,
        (n) =>
          `SELECT metric, avg(value) FROM t WHERE ts >= '${dayText(n * 29)}' AND ts < '${dayText(n * 29 + 1)}' GROUP BY ALL`,
      ),
      ...times(
        8,
        (n) =>
          `SELECT sensor, max(value) FROM t WHERE site = 'site-${n}' AND ts >= '${dayText(n * 40)}' AND ts < '${dayText(n * 40 + 30)}' GROUP BY ALL`,
      ),
      ...times(
        4,
        (n) =>
          `SELECT ts::DATE, avg(value) FROM t WHERE site = 'site-${n * 3}' AND metric = 'metric-${n}' GROUP BY ALL`,
      ),
    ],
    rivals: ['day(ts)', 'month(ts)', 'site', 'metric', 'bucket64(sensor)'],
  });

export default timeSeries;
