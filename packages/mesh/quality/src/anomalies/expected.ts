import { at } from '@cadastre/core/collections';

/** Values at even steps of time, oldest first. */
export type Series = readonly (number | undefined)[];

export interface Range {
  readonly min: number;
  readonly max: number;
}

/** How many of the usual errors the newest value has to be off. A jump in nulls that matters is far larger than they are. */
const DEVIATIONS = { size: 4, share: 6.5 };
/** A size within this factor of the expected one is never odd, and half or double always can be. */
const LEAST_FACTOR = 1.5;
/** Nor is a share of nulls within this distance. */
const LEAST_JUMP = 0.05;
const NEIGHBOURS = 7;
/** On each side, for what is usual on a weekday. */
const CYCLES = 8;
const LEAST_VALUES = 12;

function quantile(values: readonly number[], share: number): number {
  const sorted = new Float64Array(values).sort();
  const place = share * (sorted.length - 1);
  const below = sorted[Math.floor(place)] ?? 0;
  return below + (place % 1) * ((sorted[Math.ceil(place)] ?? 0) - below);
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

export const known = (series: Series): number[] => series.filter((value) => value !== undefined);

/** The standard deviation that normal errors of these sizes would have. A few outliers do not move it. */
const spreadOf = (errors: readonly number[]): number => quantile(errors.map(Math.abs), 0.8) / 1.2816;

/** The nearest known values on one side of a place, `step` apart. */
function beside(series: Series, place: number, step: number, most: number): number[] {
  const found: number[] = [];
  for (let i = place + step; i >= 0 && i < series.length && found.length < most; i += step) {
    const value = series[i];
    if (value !== undefined) found.push(value);
  }
  return found;
}

/** What the values before a place suggest for it, and those after it. A value never bears on its own forecast. */
interface Forecast {
  readonly before: readonly number[];
  readonly after: readonly number[];
}

/** Takes out the growth and the cycle, and follows the level by the median of the neighbours. */
function forecastsOf(series: Series, cycle: number): Forecast[] {
  const lag = Math.max(cycle, 3);
  const slope = median(known(series.map((value, i) => minus(value, series[i - lag])))) / lag;
  const flat = series.map((value, i) => minus(value, slope * i));
  // Each whole cycle has a level, counted from the newest.
  const levels = Array.from({ length: Math.ceil(flat.length / cycle) }, (_, age) => {
    const start = Math.max(0, flat.length - (age + 1) * cycle);
    return median(known(flat.slice(start, start + cycle)));
  });
  const offsets = flat.map((value, i) => minus(value, levels[Math.floor((flat.length - 1 - i) / cycle)]));
  const twins = flat.map((_, i) =>
    cycle > 1 ? [-cycle, cycle].flatMap((step) => beside(offsets, i, step, CYCLES)) : [],
  );
  const seasons = twins.map(median);
  const plain = flat.map((value, i) => minus(value, seasons[i]));
  return series.map((_, i) => {
    const { length } = at(twins, i);
    const [before = [], after = []] = [-1, 1].map((step) => {
      const near = beside(plain, i, step, NEIGHBOURS);
      if (near.length < 3 || (cycle > 1 && length === 0)) return [];
      // The only other such weekday may be the odd one.
      const others = cycle > 1 && length < 2 ? [median(beside(flat, i, step, NEIGHBOURS))] : [];
      return [median(near) + at(seasons, i), ...others].map((value) => value + slope * i);
    });
    return { before, after };
  });
}

export function minus(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? undefined : a - b;
}

const nearestOf = ({ before, after }: Forecast): number | undefined => before[0] ?? after[0];

/**
 * Gives the errors that a value may be off by at each place. A spread from few values is uncertain, and among many series
 * or many old values one is bound to be far off. So what passed while it was new goes on passing.
 */
function toleranceOf(deviations: number, { length }: Series, values: number, among: number): (place: number) => number {
  return (place) => Math.sqrt(deviations ** 2 + 2 * Math.log(among) + 4 * Math.log(length - place)) * (1 + 8 / values);
}

/**
 * The range that each count of rows is expected in. It covers what both sides suggest, so a lasting change of level is odd
 * only while it is new. `among` is how many series are judged together.
 */
export function sizeRanges(rows: Series, cycle: number, among = 1): (Range | undefined)[] {
  const logs = rows.map((value) => (value === undefined ? undefined : Math.log1p(value)));
  const forecasts = forecastsOf(logs, cycle);
  const errors = forecasts.map((forecast, i) => minus(logs[i], nearestOf(forecast)));
  const { length } = known(errors);
  if (length < LEAST_VALUES) return rows.map(() => undefined);
  const [spread, toleranceAt] = [spreadOf(known(errors)), toleranceOf(DEVIATIONS.size, rows, length, among)];
  // Small counts vary by their square root, unless these show that they vary less.
  const scaled = errors.map((error, i) => error && error * Math.sqrt(1 + (rows[i] ?? 0)));
  const dispersion = Math.min(1, spreadOf(known(scaled)));
  return forecasts.map(({ before, after }, i) => {
    const deviations = toleranceAt(i);
    const factor = Math.max(LEAST_FACTOR, Math.exp(deviations * spread));
    // Rounded, because a whole number does not come back whole from its logarithm.
    const expected = [...before, ...after].map((value) => Math.max(0, Number(Math.expm1(value).toPrecision(12))));
    if (expected.length === 0) return undefined;
    const [least, most] = [Math.min(...expected), Math.max(...expected)];
    const chance = (value: number): number => deviations * dispersion * Math.sqrt(value + 1);
    return {
      min: Math.max(0, Math.floor(Math.min(least / factor, least - chance(least)))),
      max: Math.ceil(Math.max(most * factor, most + 1.2 * chance(most))),
    };
  });
}

/** The range that each share of nulls is expected in, from those before it. A column that stays null is a fault that lasts. */
export function shareRanges(shares: Series, rows: Series, cycle: number, among = 1): (Range | undefined)[] {
  // On this scale, chance moves every share alike.
  const angles = shares.map((share) => share && Math.asin(Math.sqrt(share)));
  const shareAt = (angle: number): number => Math.sin(Math.min(Math.max(angle, 0), Math.PI / 2)) ** 2;
  const forecasts = forecastsOf(angles, cycle);
  const errors = known(forecasts.map((forecast, i) => minus(angles[i], nearestOf(forecast))));
  if (errors.length < LEAST_VALUES) return shares.map(() => undefined);
  const [spread, toleranceAt] = [spreadOf(errors), toleranceOf(DEVIATIONS.share, shares, errors.length, among)];
  return forecasts.map(({ before }, i) => {
    if (before.length === 0) return undefined;
    const margin = toleranceAt(i) * Math.max(spread, 0.5 / Math.sqrt(rows[i] || 1));
    const [least, most] = [Math.min(...before), Math.max(...before)];
    return {
      min: Math.max(0, Math.min(shareAt(least - margin), shareAt(least) - LEAST_JUMP)),
      max: Math.min(1, Math.max(shareAt(most + margin), shareAt(most) + LEAST_JUMP)),
    };
  });
}

/** -1 below the range, 1 above it, and otherwise 0. */
export function sideOf(value: number | undefined, range: Range | undefined): number {
  return value === undefined || !range ? 0 : Number(value > range.max) - Number(value < range.min);
}
