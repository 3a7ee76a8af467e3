import { kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { timeText, type Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { count, grouped } from '@cadastre/core/text';
import { literal } from '@cadastre/lake/query/quote';
import type { StoredColumn } from './column.ts';
import { type Aggregate, type Probe, passedIf, type Verdict } from './model.ts';
import type { TableReader } from './table-reader.ts';
import { isoTimesOf, NONE, type Times, timesOf } from './times.ts';

const MINUTE_MS = 60_000;
/** How far a writer's clock may be ahead of ours. */
const SKEW_MINUTES = 15;
/** A day begins this much earlier on Kiritimati than in UTC. */
const EARLIEST_ZONE_MINUTES = 14 * 60;

const minutesText = (minutes: number): string => `${grouped(Number(minutes.toFixed(1)))} min`;

const utcText = (now: Date, ahead: number): string =>
  timeText(BigInt(now.getTime() + ahead * MINUTE_MS) * 1_000_000n) ?? '9999-12-31 23:59:59';

/** The latest instant, local time and day that are not in the future. */
async function latestOf({ engine }: TableReader, zone: string, now: Date): Promise<string[]> {
  const instant = `${utcText(now, SKEW_MINUTES)}+00:00`;
  const select = `SELECT CAST(timezone(${literal(zone)}, CAST(${literal(instant)} AS TIMESTAMPTZ)) AS VARCHAR)`;
  const local = String(at(await engine.texts(select), 0)[0]);
  return [instant, local, utcText(now, SKEW_MINUTES + EARLIEST_ZONE_MINUTES).slice(0, 10)];
}

/** Of the newest instant, local time and day: the newest of all in milliseconds, and whether one is in the future. */
async function newestOf({ engine }: TableReader, zone: string, maxima: readonly Value[], latest: readonly string[]) {
  const instants = (values: readonly Value[]): string[] =>
    values.map((value, i) =>
      i === 0
        ? `CAST(${literal(value)} AS TIMESTAMPTZ)`
        : `timezone(${literal(zone)}, CAST(${literal(value)} AS TIMESTAMP))`,
    );
  const [found, limits] = [instants(maxima), instants(latest)];
  const isAhead = found.map((instant, i) => `${instant} > ${limits[i]}`).join(' OR ');
  const select = `SELECT epoch_ms(greatest(${found.join(', ')})), CASE WHEN ${isAhead} THEN 1 END`;
  const [millis = null, ahead = null] = at(await engine.texts(select), 0);
  return { millis: millis === null ? undefined : Number(millis), isAhead: ahead !== null };
}

const listed = ({ zoned, local, day }: Times): string[] => [zoned, local, day];

/** Of the instants, local times and days. */
const maximaOf = ({ field }: StoredColumn, times: readonly string[]): Aggregate[] =>
  times.map((max, i) => ({ max, type: i === 0 ? TIMESTAMPTZ : 'TIMESTAMP', isPersonal: field.is_pii }));

const unreadIn = ({ raw }: StoredColumn, times: readonly string[]): string =>
  `${raw} IS NOT NULL AND ${times.map((time) => `${time} IS NULL`).join(' AND ')}`;

/** Values that tell no age. */
interface Ignored {
  readonly text: string;
  readonly samples: readonly string[];
}

/** What a column's values say of the table's age. */
interface Reading {
  readonly millis?: number;
  readonly future?: Ignored;
  readonly unread?: Ignored;
}

/** Scans the column once more, in every spelling and without the times that are in the future. */
async function closeReading(column: StoredColumn, reader: TableReader, latest: readonly string[]): Promise<Reading> {
  const { zone, read, raw, dialect } = column;
  const all = timesOf(dialect, raw, read.type);
  const times = listed(all);
  const tests = times.map((time, i) => {
    const bound = dialect.cast(literal(at(latest, i)), at([TIMESTAMPTZ, 'TIMESTAMP', 'DATE'], i));
    return time === NONE ? 'false' : `${time} > ${bound}`;
  });
  const [isFuture, isUnread] = [`(${tests.join(' OR ')})`, unreadIn(column, times)];
  // What is in the future changes with the clock, so the cache cannot answer it. It is asked only if there is any.
  const answers = await reader.scan([...maximaOf(column, times), { count: isUnread }]);
  const newest = await newestOf(reader, zone, answers.slice(0, times.length), latest);
  const past = times.map((time, i) => `CASE WHEN NOT (${tests[i]}) THEN ${time} END`);
  const without = newest.isAhead ? await reader.scan([...maximaOf(column, past), { count: isFuture }]) : undefined;
  const { millis } = without ? await newestOf(reader, zone, without.slice(0, times.length), latest) : newest;
  const ignored = async (found: number, condition: string, what: string): Promise<Ignored | undefined> => {
    if (found === 0) return undefined;
    const samples = await reader.samples(column, condition);
    const example = samples[0] === undefined ? '' : `, such as "${samples[0]}"`;
    return { text: `${count(found, `${read.type} value`)} ${what}${example}`, samples };
  };
  return {
    millis,
    future: await ignored(
      Number(without?.at(-1) ?? 0),
      isFuture,
      `in the future${all.local === NONE ? '' : ` (is its zone ${zone}?)`} cannot count`,
    ),
    unread: await ignored(Number(answers.at(-1)), isUnread, 'cannot be read as a time'),
  };
}

/** A table that has rows and no time cannot be fresh. */
export function ageless(why: string, samples?: readonly string[]): Verdict {
  return { status: 'failed', observed: null, message: `no value tells an age: ${why}`, samples };
}

function verdictOn({ millis, future, unread }: Reading, { field }: StoredColumn, limit: number, now: Date): Verdict {
  const ignored = [future?.text, unread?.text].filter(Boolean).join('; ');
  if (millis === undefined) {
    const fix = '. Times are read year first, as in 2024-01-31 08:00:00+09:00 or 20240131, or as seconds since 1970';
    return ageless(
      ignored ? ignored + (unread ? fix : '') : 'the column is null in every row',
      (future ?? unread)?.samples,
    );
  }
  const [age, date] = [Math.max(0, now.getTime() - millis) / MINUTE_MS, new Date(millis)];
  const newest = field.is_pii || Number.isNaN(date.getTime()) ? '' : `, ${date.toISOString()},`;
  const message = `the newest value${newest} is ${minutesText(age)} old; up to ${minutesText(limit)} allowed${ignored && `; ${ignored}`}`;
  return {
    status: passedIf(age <= limit),
    observed: age,
    message,
    ...(ignored && age <= limit && { warning: ignored }),
  };
}

/**
 * The age of the newest value that is not in the future. The maximum is taken first and converted once, so a footer
 * can answer. Only a maximum in the future, or text that is not in ISO 8601, costs a scan of its own.
 */
export function freshnessProbe(column: StoredColumn, reader: TableReader, limit: number, now: Date): Probe {
  const { zone, read, raw, extremes: bounds, dialect } = column;
  const times = listed(read.type === 'VARCHAR' ? isoTimesOf(dialect, raw) : timesOf(dialect, raw, read.type));
  const conclude = async (answers: readonly Value[]): Promise<Verdict> => {
    const latest = await latestOf(reader, zone, now);
    const first = await newestOf(reader, zone, answers.slice(0, times.length), latest);
    const isSettled = !first.isAhead && !Number(answers[times.length]);
    return verdictOn(isSettled ? first : await closeReading(column, reader, latest), column, limit, now);
  };
  if (!bounds || !['date', 'timestamp'].includes(kindOf(read.type)))
    return { aggregates: [...maximaOf(column, times), { count: unreadIn(column, times) }], conclude };
  return { aggregates: [], conclude: () => conclude(times.map((time) => (time === NONE ? null : bounds[1]))) };
}
