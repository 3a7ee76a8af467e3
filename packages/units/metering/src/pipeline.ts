import { PERIODS } from './network.ts';
import type { Consumption } from './schema.ts';
import type { Reading } from './source.ts';

export interface Step<Row> {
  readonly rows: Row[];
  readonly dropped: number;
}

/** A reading as it arrives, when anything may be missing. */
export type RawReading = { readonly [Key in keyof Reading]?: Reading[Key] | null };

const REQUIRED = ['subscriber', 'period', 'region', 'index', 'unit'] as const;
const keyOf = (subscriber: string, period: string | undefined): string => `${subscriber} ${period}`;

/** Drops a reading that lacks a required field. An index of 0 is a reading. */
export function screen(raw: readonly RawReading[]): Step<Reading> {
  const rows = raw.filter((reading): reading is Reading => REQUIRED.every((key) => (reading[key] ?? '') !== ''));
  return { rows, dropped: raw.length - rows.length };
}

/** Keeps the first reading for each subscriber and period. */
export function deduplicate(readings: readonly Reading[]): Step<Reading> {
  const first = new Map<string, Reading>();
  for (const reading of readings) {
    const key = keyOf(reading.subscriber, reading.period);
    if (!first.has(key)) first.set(key, reading);
  }
  return { rows: [...first.values()], dropped: readings.length - first.size };
}

/** The rise since the previous period. The first period has none to give, which is not counted as a drop. */
export function consume(readings: readonly Reading[]): Step<Consumption> {
  const indexes = new Map(readings.map(({ subscriber, period, index }) => [keyOf(subscriber, period), index]));
  const later = readings.filter(({ period }) => period !== PERIODS[0]);
  const rows = later.flatMap(({ subscriber, period, region, type, index }) => {
    const previous = indexes.get(keyOf(subscriber, PERIODS[PERIODS.indexOf(period) - 1]));
    return previous === undefined ? [] : { subscriber, period, region, type, m3: index - previous };
  });
  return { rows, dropped: later.length - rows.length };
}

export interface PipelineRun {
  readonly rows: Consumption[];
  readonly dropped: { readonly screen: number; readonly deduplicate: number; readonly consumption: number };
}

export function runPipeline(raw: readonly RawReading[]): PipelineRun {
  const screened = screen(raw);
  const unique = deduplicate(screened.rows);
  const { rows, dropped } = consume(unique.rows);
  return { rows, dropped: { screen: screened.dropped, deduplicate: unique.dropped, consumption: dropped } };
}
