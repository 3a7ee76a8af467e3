import type { FileRecord, Survey } from '@cadastre/contract/survey';
import { Dice } from './dice.ts';

const FIRST_DAY = Date.UTC(2023, 0, 2);
const DAY_MS = 86_400_000;

export const dayText = (day: number): string => new Date(FIRST_DAY + day * DAY_MS).toISOString().slice(0, 10);

/** Two hours after a day has ended, when a nightly run would look at it. */
export const nightAfter = (day: number): number => FIRST_DAY + (day + 1) * DAY_MS + 7_200_000;

/** One day's load: its rows, and the nulls in each column. */
export interface Load {
  readonly rows: number;
  readonly nulls: readonly number[];
}

/**
 * Daily loads as a business makes them: from 200 to 2 million rows, shrinking by a third or growing fivefold in a year,
 * with a weekly cycle, a yearly one, a level that wanders, chance in the counts, and daily noise with heavy tails whose
 * standard deviation is `noise`. Some tables also peak at each month's end.
 */
export function dailyLoads(seed: number, days: number, noise: number): Load[] {
  const dice = new Dice(seed);
  const between = (low: number, high: number): number => low + ((high - low) * (dice.below(1e6) + 0.5)) / 1e6;
  const normal = (): number => Math.sqrt(-2 * Math.log(between(0, 1))) * Math.cos(between(0, 2 * Math.PI));
  // One day in ten is twice as noisy.
  const heavy = (): number => (normal() * (dice.oneIn(10) ? 2 : 1)) / Math.sqrt(1.3);
  const [base, growth] = [between(Math.log(200), Math.log(2e6)), between(Math.log(2 / 3), Math.log(5)) / 365];
  const weekend = Math.log(dice.pick([1, 0.8, 0.5, 0.2, 1.5]));
  const week = Array.from({ length: 7 }, (_, day) => 0.08 * normal() + (day > 4 ? weekend : 0));
  const [yearly, phase, monthEnd] = [between(0, 0.25), between(0, 2 * Math.PI), dice.oneIn(5) ? Math.log(1.3) : 0];
  const shares = [0, 0.001, 0.02, 0.3, 0.8].map((share) => ({ share, atWeekends: dice.oneIn(3) ? 1.2 : 1 }));
  let level = 0;
  return Array.from({ length: days }, (_, day) => {
    level += 0.01 * normal();
    const season = (week[day % 7] ?? 0) + yearly * Math.sin(phase + (2 * Math.PI * day) / 365);
    const mean = Math.exp(
      base + growth * day + level + season + (dayText(day + 1).endsWith('-01') ? monthEnd : 0) + noise * heavy(),
    );
    const rows = Math.max(1, Math.round(mean + Math.sqrt(mean) * normal()));
    const nulls = shares.map(({ share, atWeekends }) => {
      const own = share * (day % 7 > 4 ? atWeekends : 1) * (1 + (1 - share) * noise * heavy());
      const chance = Math.min(1, Math.max(0, own));
      return Math.min(
        rows,
        Math.max(0, Math.round(rows * chance + Math.sqrt(rows * chance * (1 - chance)) * normal())),
      );
    });
    return { rows, nulls };
  });
}

/** The survey of a table with a file for each load, and columns `c0`, `c1` and so on. */
export function surveyOfLoads(loads: readonly (Load | undefined)[]): Survey {
  const columns = (loads.find(Boolean)?.nulls ?? []).map((_, i) => ({ name: `c${i}`, type: 'BIGINT' }));
  const files = loads.flatMap((load, day): FileRecord | [] => {
    if (!load) return [];
    const stats = load.nulls.map((nulls) => [null, null, nulls] as const);
    return {
      path: `day=${dayText(day)}/a.parquet`,
      bytes: 1,
      schema: 0,
      partition: [dayText(day)],
      rows: load.rows,
      stats,
    };
  });
  const rows = files.reduce((total, file) => total + file.rows, 0);
  const all = [...columns, { name: 'day', type: 'DATE' }];
  return {
    format: 'parquet',
    partitionKey: ['day'],
    columns: all,
    rows,
    bytes: 0,
    schemas: [{ columns }],
    files,
    rejected: [],
    findings: [],
  };
}
