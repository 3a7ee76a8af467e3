import { count } from '@cadastre/core/text';
import { known, median, minus, type Series, shareRanges, sideOf, sizeRanges } from './expected.ts';
import { type Anomaly, type Judgement, percent, rangeText } from './finding.ts';
import { DAY_MS, HOUR_MS, periodText } from './periods.ts';

// A table with no time in its key has a series all the same: what earlier runs measured of it.

export const DAYS_COMPARED = 63;
/** How far from a whole number of days ago a run may have been, and how far apart measurements are kept. */
export const LEEWAY_MS = 6 * HOUR_MS;

export interface Measurement {
  /** The run's clock. */
  readonly time: number;
  readonly rows: number;
  /** By a digest of each column's name, since a name can be a value that was read as a header. */
  readonly nulls: Readonly<Record<string, number>>;
}

/** One for each day, at about this time of day. The last is the present one. */
function daily(past: readonly Measurement[], present: Measurement): (Measurement | undefined)[] {
  const days: (Measurement | undefined)[] = Array.from({ length: DAYS_COMPARED });
  for (const one of past) {
    const age = Math.round((present.time - one.time) / DAY_MS);
    const offBy = ({ time }: Measurement): number => Math.abs(present.time - age * DAY_MS - time);
    const [place, nearest] = [DAYS_COMPARED - age, days[DAYS_COMPARED - age]];
    if (age > 0 && place >= 0 && offBy(one) <= LEEWAY_MS && (!nearest || offBy(one) < offBy(nearest)))
      days[place] = one;
  }
  return [...days, present];
}

const changesIn = (totals: Series): Series => totals.map((total, i) => minus(total, totals[i - 1]));

/** Whether the table has mostly gained rows each day. It is then judged by what it gained, and otherwise by all its rows. */
function isGrowing(totals: Series): boolean {
  const changes = known(changesIn(totals.slice(0, -1)));
  return median(changes) > 0 && changes.filter((change) => change < 0).length <= changes.length / 10;
}

function sizeJudgement(rows: Series, isGain: boolean, period: string): Judgement | undefined {
  const ranges = sizeRanges(
    rows.map((value) => (value !== undefined && value < 0 ? undefined : value)),
    7,
  );
  const [[before, observed], [then, expected]] = [rows.slice(-2), ranges.slice(-2)];
  if (observed === undefined || !expected) return undefined;
  // A load that came late, or was taken back, makes up for the day before.
  const both = then && { min: then.min + expected.min, max: then.max + expected.max };
  const makesUp = isGain && both && sideOf(before, then) !== 0 && sideOf((before ?? 0) + observed, both) === 0;
  const found = isGain
    ? `${observed < 0 ? 'lost' : 'gained'} ${count(Math.abs(observed), 'row')} in a day`
    : `has ${count(observed, 'row')}`;
  const usual = {
    observed,
    expected,
    message: `it ${found}; ${rangeText('table_size', expected)}${isGain ? ' more' : ''} expected`,
  };
  return { kind: 'table_size', anomalies: sideOf(observed, expected) && !makesUp ? [{ ...usual, period }] : [], usual };
}

/** Judges a table by the runs of earlier days. `columns` gives the digest of each column's name. */
export function judgeByRuns(
  past: readonly Measurement[],
  present: Measurement,
  columns: ReadonlyMap<string, string>,
): Judgement[] {
  const days = daily(past, present);
  const period = periodText('day', Math.floor(present.time / DAY_MS));
  const totals = days.map((day) => day?.rows);
  const isGain = isGrowing(totals);
  const judged = (series: Series): Series => (isGain ? changesIn(series) : series);
  const rows = judged(totals);
  const size = sizeJudgement(rows, isGain, period);
  if (!size) return [];
  const anomalies = [...columns].flatMap(([column, digest]): Anomaly | [] => {
    const shares = judged(days.map((day) => day?.nulls[digest])).map((nulls, i) =>
      nulls === undefined || !((rows[i] ?? 0) > 0) ? undefined : Math.min(1, Math.max(0, nulls / (rows[i] ?? 1))),
    );
    if (!shares.some(Boolean)) return [];
    const [observed, expected] = [shares.at(-1), shareRanges(shares, rows, 7, columns.size).at(-1)];
    if (observed === undefined || !expected || !sideOf(observed, expected)) return [];
    const message = `${percent(observed)} null${isGain ? ' in the new rows' : ''}; ${rangeText('null_jump', expected)} expected`;
    return { column, period, observed, expected, message };
  });
  return [size, { kind: 'null_jump', anomalies, usual: { message: `no jump in ${count(columns.size, 'column')}` } }];
}
