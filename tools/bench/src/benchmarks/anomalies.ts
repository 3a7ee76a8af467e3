import { anomalyRates, byPartitions, byRuns } from '@cadastre/testing/anomaly-study';
import type { Benchmark, Result } from '../harness.ts';

const TABLES = 1000;
/** The thresholds were chosen, and are tested, on the seeds below this. */
const FIRST_SEED = 10_000;

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** How often the anomaly checks are right on generated series. Nothing is timed. */
const anomalies: Benchmark = async () =>
  Object.entries({ partitions: byPartitions, 'earlier runs': byRuns }).flatMap(([by, judge]) =>
    [0.03, 0.06, 0.1, 0.15].map((noise): Result => {
      const { falseAlarms, firstRunAlarms, halved, doubled, nullJump } = anomalyRates(judge, noise, TABLES, FIRST_SEED);
      return {
        what: `by ${by}, daily noise of ${percent(noise)}`,
        ours: `caught: halved ${percent(halved)}, doubled ${percent(doubled)}, nulls ${percent(nullJump)}`,
        peer: '',
        figure: `false alarms: ${(100 * falseAlarms).toFixed(2)}% of nights, ${percent(firstRunAlarms)} of first runs`,
        target: '< 1% of nights',
        met: falseAlarms < 0.01,
      };
    }),
  );

export default anomalies;
