import { count, grouped } from '@cadastre/core/text';

const UNITS = [
  ['year', 525_960],
  ['day', 1_440],
  ['hour', 60],
] as const;

export function duration(minutes: number): string {
  const [unit, size] = UNITS.find(([, size]) => minutes >= 2 * size) ?? ['minute', 1];
  const amount = minutes / size;
  return count(Number(amount.toFixed(amount < 10 ? 1 : 0)), unit);
}

export function age(minutes: number): string {
  return minutes < 0 ? `${duration(-minutes)} ahead` : `${duration(minutes)} old`;
}

/** From ISO text, or from seconds since 1970. */
export function moment(time: string | number): string {
  const date = new Date(typeof time === 'number' ? time * 1000 : time);
  return Number.isNaN(date.getTime()) ? String(time) : `${date.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

export function whole(value: number): string {
  return grouped(Math.round(value));
}

export function compact(value: number): string {
  return value < 100_000 ? whole(value) : value.toLocaleString('en', { notation: 'compact', maximumFractionDigits: 1 });
}

/** `namespace:name` as MQL reads it. */
export function mqlName(namespace: string, name: string): string {
  return `${namespace}:${/^[\w./-]+$/.test(name) ? name : `"${name.replaceAll('"', '\\"')}"`}`;
}

/** Of times in ISO text: `at` one, or `between` the two. */
export function period({ oldest, newest }: { oldest: string | null; newest: string | null }): string {
  const [from, to] = [moment(oldest ?? ''), moment(newest ?? '')];
  return from === to ? `at ${to}` : `between ${from} and ${to}`;
}
