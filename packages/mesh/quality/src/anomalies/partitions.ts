import { type Column, findColumn } from '@cadastre/contract/columns';
import { type FileRecord, liveRows, type Survey } from '@cadastre/contract/survey';
import { at, distinct, groupBy, sum } from '@cadastre/core/collections';
import { count, few } from '@cadastre/core/text';
import { storedKeyColumn } from '@cadastre/cost/key';
import { identifier, literal } from '@cadastre/lake/query/quote';
import { causeOf } from '../checks/cause.ts';
import type { Cause } from '../checks/model.ts';
import { type Range, type Series, shareRanges, sideOf, sizeRanges } from './expected.ts';
import { type Anomaly, type Judgement, percent, rangeText } from './finding.ts';
import { gapsIn } from './gaps.ts';
import type { NullCounter } from './null-counts.ts';
import { DAY_MS } from './periods.ts';
import { type Feed, runsOf, type Timeline, timelineOf } from './timeline.ts';

/** A table with a timeline. */
interface Partitioned {
  /** As in SQL. */
  readonly name: string;
  readonly survey: Pick<Survey, 'partitionKey'>;
  /** As `cadastre sql` has them. */
  readonly columns: readonly Column[];
  readonly timeline: Timeline;
}

const PERIOD_FORMATS: Readonly<Record<string, string>> = {
  year: '%Y',
  month: '%Y-%m',
  day: '%Y-%m-%d',
  hour: '%Y-%m-%d-%H',
};

/** The condition of the rows in some files' partitions, by the key's columns at some places. */
function conditionOf(
  { survey, columns }: Partitioned,
  positions: readonly number[],
  files: readonly FileRecord[],
): string {
  const test = (position: number, value: string | null): string => {
    const name = at(survey.partitionKey, position);
    const column = storedKeyColumn(columns, name);
    const source = 'problem' in column ? undefined : column.derived?.source;
    const format = PERIOD_FORMATS[name.slice(0, name.indexOf('('))];
    // Iceberg can also cut a text time down to its day.
    if (source && !format) return `starts_with(CAST(${identifier(source.name)} AS VARCHAR), ${literal(value)})`;
    const sql = source && format ? `strftime(${identifier(source.name)}, '${format}')` : identifier(name);
    return value === null ? `${sql} IS NULL` : `${sql} = ${literal(value)}`;
  };
  const tests = distinct(
    files.map(({ partition }) => positions.map((i) => test(i, partition[i] ?? null)).join(' AND ')),
  );
  return tests.length > 1 ? `(${tests.join(' OR ')})` : tests.join();
}

function causeIn(table: Partitioned, feed: Feed, counts: Map<FileRecord, number>, more = ''): Cause {
  const { name, survey, columns, timeline } = table;
  // A bucket is no column that a query could name.
  const named = survey.partitionKey.flatMap((key, i) => (findColumn(columns, key) && feed.label ? i : []));
  const positions = [...new Set([...timeline.key.positions, ...named])];
  const query = `SELECT * FROM ${identifier(name)} WHERE ${conditionOf(table, positions, [...counts.keys()])}${more}`;
  return causeOf(name, survey, counts, query);
}

const placeText = ({ slots }: Timeline, { label }: Feed, place: number): string =>
  `${at(slots, place).text}${label && ` of ${label}`}`;

/** One anomaly for each period: that of the only feed that has one, or else the whole table's. */
function byPeriod(found: readonly (Anomaly & { readonly label: string })[]): Anomaly[] {
  return [...groupBy(found, ({ period }) => period).values()].map((same) => {
    const feeds = same.filter(({ label }) => label);
    const { label, ...shown } = feeds.length === 1 ? at(feeds, 0) : same[0];
    const others = feeds.filter((one) => one.label !== label).map((one) => one.label);
    return others.length ? { ...shown, message: `${shown.message}. So too ${few(others, 3)}` } : shown;
  });
}

function missingPartitions({ name, timeline }: Partitioned): Judgement | undefined {
  const { slots, whole, feeds } = timeline;
  if (!gapsIn(timeline, whole)) return undefined;
  const found = [whole, ...feeds].flatMap((feed) =>
    (gapsIn(timeline, feed) ?? []).map(({ places, expected }) => {
      const missed = places.map((place) => placeText(timeline, feed, place));
      const what =
        missed.length > 1
          ? `${count(missed.length, 'period')}, ${at(slots, places[0]).text} to ${missed.at(-1)}, have`
          : `${missed[0]} has`;
      return {
        label: feed.label,
        period: at(slots, places[0]).text,
        observed: 0,
        expected,
        message: `${what} no rows; ${rangeText('missing_partition', expected)} expected`,
        cause: { table: name, partitions: missed.slice(0, 20), partitionCount: missed.length, files: [], fileCount: 0 },
      };
    }),
  );
  const message = `none is missing from ${slots[0]?.text} to ${slots.at(-1)?.text}`;
  return { kind: 'missing_partition', anomalies: byPeriod(found), usual: { message, observed: 0 } };
}

/** Whether the same day of most other months leans the same way, as at a month's end. */
function isMonthly(
  { slots, isDaily }: Timeline,
  rows: Series,
  ranges: readonly (Range | undefined)[],
  place: number,
): boolean {
  const dayOf = (i: number): number => {
    const { start } = at(slots, i);
    return new Date(start + DAY_MS).getUTCDate() === 1 ? 0 : new Date(start).getUTCDate();
  };
  const peers = isDaily
    ? [...slots.keys()].filter((i) => i !== place && ranges[i] && rows[i] && dayOf(i) === dayOf(place))
    : [];
  const alike = peers.filter((i) => {
    const { min, max } = ranges[i] as Range;
    // Halfway from the middle of the range to its end.
    const inner = { min: min ** 0.75 * max ** 0.25, max: min ** 0.25 * max ** 0.75 };
    return sideOf(rows[i], inner) === sideOf(rows[place], ranges[place]);
  });
  return alike.length >= 2 && alike.length > peers.length / 2;
}

function partitionSizes(table: Partitioned): Judgement | undefined {
  const { timeline } = table;
  const { slots, cycle, whole, feeds } = timeline;
  const rangesOf = (feed: Feed): (Range | undefined)[] =>
    sizeRanges(feed.rows, cycle, feed === whole ? 1 : 4 * feeds.length);
  const ofWhole = rangesOf(whole);
  const newest = slots.findLastIndex(({ isOpen }, i) => !isOpen && ofWhole[i] && whole.rows[i]);
  if (newest < 0) return undefined;
  const found = [whole, ...feeds].flatMap((feed) => {
    const { rows, label, files } = feed;
    const ranges = feed === whole ? ofWhole : rangesOf(feed);
    // The oldest may have begun late, or have been cut by retention.
    const first = rows.findIndex(Boolean);
    const isOdd = (i: number): boolean => {
      const side = sideOf(rows[i], ranges[i]);
      return (side > 0 || (side < 0 && i !== first && !at(slots, i).isOpen)) && !isMonthly(timeline, rows, ranges, i);
    };
    return [...slots.keys()].filter(isOdd).map((place) => {
      const [observed = 0, expected] = [rows[place], ranges[place] as Range];
      const message = `${placeText(timeline, feed, place)} has ${count(observed, 'row')}; ${rangeText('partition_size', expected)} expected`;
      const cause = causeIn(table, feed, new Map(at(files, place).map((file) => [file, liveRows(file)])));
      return { label, period: at(slots, place).text, observed, expected, message, cause };
    });
  });
  const [observed = 0, expected] = [whole.rows[newest], ofWhole[newest] as Range];
  const message = `${at(slots, newest).text} has ${count(observed, 'row')}; ${rangeText('partition_size', expected)} expected`;
  return { kind: 'partition_size', anomalies: byPeriod(found), usual: { message, observed, expected } };
}

/** Footers count deleted rows too, so shares are of the rows that files hold. */
function nullJumps(table: Partitioned, counters: ReadonlyMap<string, NullCounter>): Judgement | undefined {
  const { timeline } = table;
  const { slots, cycle, whole } = timeline;
  const rows = whole.files.map((files) => sum(files, (file) => file.rows));
  if (whole.rows.filter(Boolean).length < 14 || counters.size === 0) return undefined;
  const anomalies = [...counters].flatMap(([column, nullsIn]) => {
    const all = whole.files.map((files, i) =>
      files.length ? (nullsIn(files) ?? Number.NaN) / at(rows, i) : Number.NaN,
    );
    // A column has no past from before its first value.
    const first = all.findIndex((share) => share < 1);
    const shares = all.map((share, i) => (first < 0 || i < first || Number.isNaN(share) ? undefined : share));
    if (!shares.some(Boolean)) return [];
    const ranges = shareRanges(shares, rows, cycle, counters.size);
    const odd = [...slots.keys()].filter((i) => sideOf(shares[i], ranges[i]) !== 0);
    return runsOf(odd, (i) => shares[i] === undefined).map((run): Anomaly => {
      const [observed = 0, expected] = [shares[run[0]], ranges[run[0]] as Range];
      const files = run.flatMap((place) => at(whole.files, place));
      const isRise = observed > expected.max;
      const counts = new Map(files.map((file) => [file, isRise ? (nullsIn([file]) ?? 0) : liveRows(file)]));
      const period = at(slots, run[0]).text;
      return {
        column,
        period,
        observed,
        expected,
        message: `${percent(observed)} null ${run.length > 1 ? 'from' : 'in'} ${period}; ${rangeText('null_jump', expected)} expected`,
        cause: causeIn(table, whole, counts, isRise ? ` AND ${identifier(column)} IS NULL` : ''),
      };
    });
  });
  return { kind: 'null_jump', anomalies, usual: { message: `no jump in ${count(counters.size, 'column')}` } };
}

/** Judges a table by its own partitions. It gives nothing if they are no regular series in time, or too short a one. */
export function judgePartitions(
  about: Omit<Partitioned, 'timeline'>,
  files: readonly FileRecord[],
  counters: ReadonlyMap<string, NullCounter>,
  now: number,
): Judgement[] {
  const timeline = timelineOf(about.survey.partitionKey, files, now);
  if (!timeline) return [];
  const table = { ...about, timeline };
  return [missingPartitions(table), partitionSizes(table), nullJumps(table, counters)].filter(
    (one) => one !== undefined,
  );
}
