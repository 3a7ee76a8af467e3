import { recordsIn } from '@cadastre/contract/survey';
import { nullCounters } from '@cadastre/quality/anomalies/null-counts';
import { judgePartitions } from '@cadastre/quality/anomalies/partitions';
import { judgeByRuns, type Measurement } from '@cadastre/quality/anomalies/runs';
import { dailyLoads, dayText, type Load, nightAfter, surveyOfLoads } from './series.ts';

/** What a run on the night after the last load warns of, each as a kind and a period. */
export type Judge = (loads: readonly (Load | undefined)[]) => string[];

export const byPartitions: Judge = (loads) => {
  const survey = surveyOfLoads(loads);
  const table = { name: 't', survey, columns: survey.columns };
  return judgePartitions(
    table,
    [...recordsIn(survey.files)],
    nullCounters(survey),
    nightAfter(loads.length - 1),
  ).flatMap(({ kind, anomalies }) => anomalies.map(({ period }) => `${kind} ${period}`));
};

/** The same loads, appended to a table with no key that was checked each night. */
export const byRuns: Judge = (loads) => {
  const measurements: Measurement[] = [];
  for (const [day, load] of loads.entries()) {
    const { rows = 0, nulls = {} } = measurements.at(-1) ?? {};
    const added = load?.nulls.map((own, i) => [i, own + (nulls[i] ?? 0)]);
    measurements.push({
      time: nightAfter(day),
      rows: rows + (load?.rows ?? 0),
      nulls: added ? Object.fromEntries(added) : nulls,
    });
  }
  const present = measurements.pop() as Measurement;
  const columns = new Map(Object.keys(present.nulls).map((i) => [`c${i}`, i]));
  return judgeByRuns(measurements, present, columns).flatMap(({ kind, anomalies }) =>
    anomalies.map(() => `${kind} ${dayText(loads.length - 1)}`),
  );
};

const scaled = ({ rows, nulls }: Load, factor: number): Load => ({
  rows: Math.round(rows * factor),
  nulls: nulls.map((own) => Math.round(own * factor)),
});

/** Shares of tables. */
export interface Rates {
  /** A sound table gets a warning on one night that it did not get on the night before. */
  readonly falseAlarms: number;
  /** It gets any warning from a first run, which judges all its past at once. */
  readonly firstRunAlarms: number;
  readonly halved: number;
  readonly doubled: number;
  /** A fifth of the day's rows lose their value in a column that had 2% nulls. */
  readonly nullJump: number;
}

/** Judges generated tables of 21 to 365 days, sound and with a fault in the last day. */
export function anomalyRates(judge: Judge, noise: number, tables: number, firstSeed = 1): Rates {
  const totals = { falseAlarms: 0, firstRunAlarms: 0, halved: 0, doubled: 0, nullJump: 0 };
  for (let seed = firstSeed; seed < firstSeed + tables; seed++) {
    const loads = dailyLoads(seed, 21 + ((seed * 89) % 345), noise);
    const [earlier, last] = [loads.slice(0, -1), loads.at(-1) as Load];
    const isCaught = (load: Load, kind: RegExp): number =>
      Number(judge([...earlier, load]).some((one) => kind.test(one) && one.endsWith(dayText(earlier.length))));
    const tonight = judge(loads);
    const before = tonight.length ? judge(earlier) : [];
    totals.falseAlarms += Number(tonight.some((one) => !before.includes(one)));
    totals.firstRunAlarms += Number(tonight.length > 0);
    totals.halved += isCaught(scaled(last, 0.5), /_size/);
    totals.doubled += isCaught(scaled(last, 2), /_size/);
    totals.nullJump += isCaught({ ...last, nulls: last.nulls.with(2, Math.round(0.22 * last.rows)) }, /null_jump/);
  }
  return Object.fromEntries(Object.entries(totals).map(([name, total]) => [name, total / tables])) as unknown as Rates;
}
