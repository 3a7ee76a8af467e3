import { type FileRecord, liveRows } from '@cadastre/contract/survey';
import { at, groupBy, sum } from '@cadastre/core/collections';
import { partitionText } from '../checks/cause.ts';
import { DAY_MS, periodText, startOf, type TimeKey, timeKeyOf, type Unit } from './periods.ts';

/** The most steps that are judged, back from the newest: six weeks of hours, a year of days, or five years of months. */
const WINDOWS: Readonly<Record<Unit, number>> = { hour: 6 * 168, day: 371, month: 60 };
const WEEKS: Readonly<Record<Unit, number>> = { hour: 168, day: 7, month: 0 };
const LEAST_PERIODS = 7;
/** With more, the other columns of the key are ids and not a few feeds, and only the whole table is judged. */
const MOST_FEEDS = 50;

/** A period of a regular series, whether or not the table has it. */
export interface Slot {
  readonly text: string;
  readonly start: number;
  /** It has not ended, so more rows may come. */
  readonly isOpen: boolean;
}

/** The files of each slot: of the whole table, or of one combination of the key's other columns. */
export interface Feed {
  /** Such as `region=eu`. It is empty for the whole table. */
  readonly label: string;
  readonly files: readonly (readonly FileRecord[])[];
  /** `undefined` where there are none. */
  readonly rows: readonly (number | undefined)[];
}

export interface Timeline {
  readonly key: TimeKey;
  readonly slots: readonly Slot[];
  /** The slots in a week, or in a year of months. It is 1 where there is no cycle to allow for. */
  readonly cycle: number;
  readonly isDaily: boolean;
  readonly whole: Feed;
  readonly feeds: readonly Feed[];
}

/** The commonest distance between periods, if most have it. */
function stepOf(periods: readonly number[]): number | undefined {
  const distances = periods.slice(1).map((period, i) => period - at(periods, i));
  const [commonest] = [...groupBy(distances, Number).values()].sort((a, b) => b.length - a.length);
  return commonest && commonest.length >= 0.6 * distances.length ? commonest[0] : undefined;
}

/** A table's partitions in order of time, if its key has a time that comes at even steps. */
export function timelineOf(names: readonly string[], all: readonly FileRecord[], now: number): Timeline | undefined {
  const files = all.filter((file) => liveRows(file) > 0);
  const key = timeKeyOf(
    names,
    files.map(({ partition }) => partition),
  );
  if (!key) return undefined;
  const { unit } = key;
  const byPeriod = groupBy(files, ({ partition }) => key.periodOf(partition));
  // A day begins up to 14 hours before it does in UTC. Later periods are placeholders, or rows entered ahead.
  const begun = [...byPeriod.keys()].filter((period) => period !== undefined && startOf(unit, period) < now + DAY_MS);
  const periods = (begun as number[]).sort((a, b) => a - b).slice(-WINDOWS[unit]);
  const step = periods.length < LEAST_PERIODS ? undefined : stepOf(periods);
  if (step === undefined) return undefined;
  const last = at(periods, periods.length - 1);
  const inStep = periods.filter((period) => (last - period) % step === 0 && last - period < WINDOWS[unit] * step);
  // A stray old partition, such as one of 1970, does not begin the series.
  const first = inStep.find((period, i) => (inStep[i + 3] ?? Infinity) - period <= 4 * LEAST_PERIODS * step);
  if (first === undefined || inStep.length < LEAST_PERIODS) return undefined;
  const steps = Array.from({ length: (last - first) / step + 1 }, (_, i) => first + i * step);

  const feedOf = (label: string, own: readonly (readonly FileRecord[])[]): Feed => ({
    label,
    files: own,
    rows: own.map((some) => sum(some, liveRows) || undefined),
  });
  const whole = feedOf(
    '',
    steps.map((period) => byPeriod.get(period) ?? []),
  );
  const others = <T>(items: readonly T[]): T[] => items.filter((_, i) => !key.positions.includes(i));
  const labelled = whole.files.map((own) =>
    groupBy(own, ({ partition }) => partitionText(others(names), others(partition))),
  );
  const labels = [...new Set(labelled.flatMap((own) => [...own.keys()]))].sort();
  const week = WEEKS[unit] / step;
  return {
    key,
    slots: steps.map((period) => ({
      text: periodText(unit, period),
      start: startOf(unit, period),
      isOpen: startOf(unit, period + step) > now,
    })),
    cycle: Number.isInteger(week) && week > 1 ? week : unit === 'month' && step === 1 && steps.length >= 36 ? 12 : 1,
    isDaily: unit === 'day' && step === 1,
    whole,
    feeds:
      labels.length > 1 && labels.length <= MOST_FEEDS
        ? labels.map((label) =>
            feedOf(
              label,
              labelled.map((own) => own.get(label) ?? []),
            ),
          )
        : [],
  };
}

/** The places that are next to each other, in runs. `isBetween` tells which other places do not end a run. */
export function runsOf(places: readonly number[], isBetween: (place: number) => boolean): [number, ...number[]][] {
  const runs: [number, ...number[]][] = [];
  for (const place of places) {
    let previous = place - 1;
    const run = runs.at(-1);
    while (run && previous > at(run, run.length - 1) && isBetween(previous)) previous--;
    if (run?.at(-1) === previous) run.push(place);
    else runs.push([place]);
  }
  return runs;
}
