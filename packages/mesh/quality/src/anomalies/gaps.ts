import { at, groupBy } from '@cadastre/core/collections';
import { known, median, type Range } from './expected.ts';
import { type Feed, runsOf, type Timeline } from './timeline.ts';

/** With fewer rows than this in a period, one with none is to be expected now and then. */
const LEAST_ROWS = 10;
/** A series with more gaps than this for each period that it has is not regular. */
const MOST_GAPS = 0.05;

export interface Gap {
  /** The slots that have no rows. */
  readonly places: readonly [number, ...number[]];
  /** The least and most rows of the slots around it. */
  readonly expected: Range;
}

/**
 * Where a regular series has no rows, or `undefined` if it is not regular. A weekday that mostly has none is not missed.
 * The end of the whole table is left to freshness, but a feed that stops while the others go on has a gap.
 */
export function gapsIn({ slots, cycle, isDaily, whole }: Timeline, feed: Feed): Gap[] | undefined {
  const { rows } = feed;
  const counts = known(rows);
  const first = rows.findIndex((value) => value !== undefined);
  const last = rows.findLastIndex((value) => value !== undefined);
  if (counts.length < 7 || (median(counts) < LEAST_ROWS && new Set(counts).size > 1)) return undefined;
  const places = [...rows.keys()];
  const phases = groupBy(places.slice(first, last + 1), (place) => place % cycle);
  const isDue = (place: number): boolean => {
    const twins = (phases.get(place % cycle) ?? []).filter((other) => other !== place);
    if (twins.length === 0) return !isDaily || new Date(at(slots, place).start).getUTCDay() % 6 !== 0;
    const filled = twins.filter((other) => rows[other] !== undefined).length;
    // A long outage can take most of a weekday's turns, so the others are the measure.
    return filled / twins.length > (0.5 * counts.length) / (last + 1 - first);
  };
  const isMissed = (place: number): boolean =>
    rows[place] === undefined &&
    (feed === whole || whole.rows[place] !== undefined) &&
    !at(slots, place).isOpen &&
    isDue(place);
  const runs = runsOf(places.slice(first).filter(isMissed), (place) => rows[place] === undefined);
  if (runs.length > Math.max(2, MOST_GAPS * counts.length)) return undefined;
  return runs.map((run) => {
    const near = [...known(rows.slice(0, run[0])).slice(-7), ...known(rows.slice(run[0])).slice(0, 7)];
    return { places: run, expected: { min: Math.min(...near), max: Math.max(...near) } };
  });
}
