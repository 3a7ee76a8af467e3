import { kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { count, grouped } from '@cadastre/core/text';
import { literal } from '@cadastre/lake/query/quote';
import { HAS_ZONE, type StoredColumn } from './column.ts';
import { notEvaluated, type Probe, passedIf, type Verdict } from './model.ts';
import { countOf, type TableReader } from './table-reader.ts';

const MINUTE_MS = 60_000;

const minutesText = (minutes: number): string => `${grouped(Number(minutes.toFixed(1)))} min`;

/** A column's times, split into those that carry a zone and those that are in the column's. */
function timesOf({ raw, text, read, dialect }: StoredColumn): { zoned: string; local: string } {
  const finite = (time: string): string => `CASE WHEN ${dialect.isFiniteTime(time)} THEN ${time} END`;
  if (read.type === TIMESTAMPTZ) return { zoned: finite(raw), local: 'NULL' };
  if (read.type === 'DATE' || kindOf(read.type) === 'timestamp') return { zoned: 'NULL', local: finite(raw) };
  const hasZone = dialect.matches(text, HAS_ZONE);
  // A cast would drop a zone that it does not know, and shift the time without a word.
  const isPlain = dialect.matches(text, '^\\d{4}-\\d\\d-\\d\\d([ T][\\d:.]+)?$');
  return {
    zoned: `CASE WHEN ${hasZone} THEN ${dialect.tryCast(text, TIMESTAMPTZ)} END`,
    local: `CASE WHEN ${isPlain} THEN ${dialect.tryCast(text, 'TIMESTAMP')} END`,
  };
}

/** The age of the newest value. The maximum is taken first and converted once, so a footer can answer. */
export function freshnessProbe(column: StoredColumn, reader: TableReader, limit: number, now: Date): Probe {
  const { field, zone, read, raw, bounds } = column;
  const { zoned, local } = timesOf(column);
  const isUnread = `${raw} IS NOT NULL AND ${zoned} IS NULL AND ${local} IS NULL`;

  const conclude = async ([newestZoned = null, newestLocal = null, unread]: readonly Value[]): Promise<Verdict> => {
    const instants = `CAST(${literal(newestZoned)} AS TIMESTAMPTZ), timezone(${literal(zone)}, CAST(${literal(newestLocal)} AS TIMESTAMP))`;
    const [millis = null] = at(await reader.engine.texts(`SELECT epoch_ms(greatest(${instants}))`), 0);
    const age = millis === null ? undefined : (now.getTime() - Number(millis)) / MINUTE_MS;
    const samples = Number(unread) ? await reader.samples(column, isUnread) : [];
    const example = samples[0] === undefined ? '' : `, such as "${samples[0]}"`;
    const unreadText = Number(unread)
      ? `${count(Number(unread), `${read.type} value`)} cannot be read as a time${example}`
      : '';
    if (age === undefined && unreadText)
      return { ...notEvaluated('unreadable', `${unreadText}. Write times as 2024-01-31 08:00:00+09:00`), samples };
    if (age === undefined)
      return notEvaluated('no_values', 'the table has rows, but the column is null in all of them');
    const newest = field.is_pii ? '' : `, ${new Date(Number(millis)).toISOString()},`;
    const state = age < 0 ? `${minutesText(-age)} in the future (is its zone ${zone}?)` : `${minutesText(age)} old`;
    const message = `the newest value${newest} is ${state}; up to ${minutesText(limit)} allowed${unreadText && `; ${unreadText}`}`;
    return { status: passedIf(age <= limit), observed: age, message };
  };

  if (!bounds || !['date', 'timestamp'].includes(kindOf(read.type)))
    return { aggregates: [`max(${zoned})`, `max(${local})`, countOf(isUnread)], conclude };
  return {
    aggregates: [],
    conclude: () => conclude(read.type === TIMESTAMPTZ ? [bounds[1], null] : [null, bounds[1]]),
  };
}
