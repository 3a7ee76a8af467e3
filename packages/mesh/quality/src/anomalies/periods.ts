import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

/** A period is a whole number: of hours or days since 1970, or of months since the year 0. */
export type Unit = 'hour' | 'day' | 'month';

/** The columns of a partition key that tell time. */
export interface TimeKey {
  readonly unit: Unit;
  /** Their places in the key, coarsest first. */
  readonly positions: readonly number[];
  periodOf(partition: readonly Value[]): number | undefined;
}

const SPELLING =
  /^((?:19|20)\d\d)[-/._]?(\d\d)(?:[-/._]?(\d\d)(?:[-/T_ ]?(\d\d)(?::00(?::00)?(?:Z|\+00(?::00)?)?)?)?)?$/;
const PARTS = [/(^|_)(y|yr|year|yyyy)$/, /(^|_)(m|mon|month|mm)$/, /(^|_)(d|day|dd)$/, /(^|_)(h|hr|hour|hh)$/];
/** Six digits could be any number, so they are a month only under such a name. */
const MONTHLY = /month|date|period|^(dt|ds|ym|yyyymm)$/;
/** The others may be null, or a stray folder. */
const LEAST_SHARE = 0.9;

export function startOf(unit: Unit, period: number): number {
  return unit === 'month'
    ? Date.UTC(Math.floor(period / 12), period % 12)
    : period * (unit === 'day' ? DAY_MS : HOUR_MS);
}

export function periodText(unit: Unit, period: number): string {
  const text = new Date(startOf(unit, period)).toISOString();
  return unit === 'hour' ? `${text.slice(0, 10)} ${text.slice(11, 16)}` : text.slice(0, unit === 'day' ? 10 : 7);
}

/** When a text's period begins, in UTC. */
function timeIn(text: string): number | undefined {
  const [, year, month, day = '01', hour = '00'] = SPELLING.exec(text) ?? [];
  const iso = `${year}-${month}-${day}T${hour}:00:00.000Z`;
  const time = Date.parse(iso);
  // Date.parse turns 30 February into March.
  return !Number.isNaN(time) && new Date(time).toISOString() === iso ? time : undefined;
}

/** A column that begins a time, with those named for its finer parts. */
function candidatesIn(key: readonly string[]): number[][] {
  const named = PARTS.map((pattern) => key.findIndex((name) => pattern.test(fold(name))));
  return key.flatMap((_, first) =>
    [1, 2, 3, 4].map((part) => {
      const finer = named.slice(part);
      return [first, ...finer.slice(0, finer.includes(-1) ? finer.indexOf(-1) : undefined)];
    }),
  );
}

function timeKeyAt(
  key: readonly string[],
  positions: readonly number[],
  partitions: readonly (readonly Value[])[],
): TimeKey | undefined {
  const textOf = (partition: readonly Value[]): string =>
    positions.map((i) => partition[i]?.padStart(2, '0')).join('-');
  const times = new Map([...new Set(partitions.map(textOf))].map((text) => [text, timeIn(text)]));
  const read = [...times.values()].filter((time) => time !== undefined);
  const isBareNumber = [...times.keys()].some((text) => /^\d{6}$/.test(text));
  if (read.length === 0 || read.length < LEAST_SHARE * (times.size - 1)) return undefined;
  if (isBareNumber && !MONTHLY.test(fold(at(key, at(positions, 0))))) return undefined;
  const isDaily = read.every((time) => time % DAY_MS === 0);
  const unit = !isDaily ? 'hour' : read.every((time) => new Date(time).getUTCDate() === 1) ? 'month' : 'day';
  const periodOf = (partition: readonly Value[]): number | undefined => {
    const time = times.get(textOf(partition));
    if (time === undefined || unit !== 'month') return time && time / (unit === 'day' ? DAY_MS : HOUR_MS);
    return new Date(time).getUTCFullYear() * 12 + new Date(time).getUTCMonth();
  };
  return { unit, positions, periodOf };
}

const FINEST_FIRST: readonly Unit[] = ['hour', 'day', 'month'];

/** Finds the finest time in a partition key: `day=2024-01-31`, `dt=20240131/hour=08`, `year=2024/month=1` and the like. */
export function timeKeyOf(key: readonly string[], partitions: readonly (readonly Value[])[]): TimeKey | undefined {
  const candidates = new Map(candidatesIn(key).map((positions) => [String(positions), positions]));
  const found = [...candidates.values()].flatMap(
    (positions) => (new Set(positions).size === positions.length && timeKeyAt(key, positions, partitions)) || [],
  );
  return found.sort(
    (a, b) => FINEST_FIRST.indexOf(a.unit) - FINEST_FIRST.indexOf(b.unit) || b.positions.length - a.positions.length,
  )[0];
}
