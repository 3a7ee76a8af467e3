import { parserOf, type Value } from '@cadastre/contract/values';
import { at, distinct } from '@cadastre/core/collections';
import { identifier, literal } from '@cadastre/lake/query/quote';
import type { ListFilter } from './needs.ts';

/** A place on the time line, and the comparison that holds for the times before it. */
interface Edge {
  readonly nanos: bigint;
  readonly before: string;
}

/** A list of times and whole periods, which may overlap. Each item is known by its place in the list. */
export interface Periods {
  /** The items that a value lies in. */
  numbersOf(value: Value): readonly number[];
  /** The same as a list, in SQL. */
  readonly sql: string;
}

/** Cuts the time line at each item's ends, so that a value is placed by a binary search however long the list is. */
export function periodsOf({ column, values, spans }: ListFilter, type: string): Periods {
  const parse = parserOf(type) as (text: string) => bigint | undefined;
  const edge = (text: string, op = '<'): Edge => ({
    nanos: (parse(text) as bigint) + (op === '<' ? 0n : 1n),
    before: `${op} ${literal(text)}`,
  });
  const items = values.flatMap((value, number) => {
    if (value === null) return [];
    const span = spans?.get(value);
    const end = span ? (span.before === undefined ? undefined : edge(span.before)) : edge(value, '<=');
    return { number, start: edge(span?.from ?? value), end };
  });
  const edges = distinct(
    items.flatMap(({ start, end }) => (end ? [start, end] : [start])),
    ({ nanos }) => nanos,
  ).sort((a, b) => (a.nanos < b.nanos ? -1 : 1));
  const segmentOf = (nanos: bigint): number => {
    let from = 0;
    for (let to = edges.length; from < to; ) {
      const middle = (from + to) >> 1;
      if (at(edges, middle).nanos <= nanos) from = middle + 1;
      else to = middle;
    }
    return from;
  };
  const segments = Array.from({ length: edges.length + 1 }, (): number[] => []);
  for (const { number, start, end } of items) {
    for (const segment of segments.slice(segmentOf(start.nanos), end && segmentOf(end.nanos))) segment.push(number);
  }
  const ofNull = values.includes(null) ? [values.indexOf(null)] : [];
  const name = identifier(column);
  const search = (first: number, last: number): string => {
    if (first === last) return `[${at(segments, first)}]`;
    const middle = (first + last) >> 1;
    return `CASE WHEN ${name} ${at(edges, middle).before} THEN ${search(first, middle)} ELSE ${search(middle + 1, last)} END`;
  };
  return {
    numbersOf(value) {
      if (value === null) return ofNull;
      const nanos = parse(value);
      // A value that cannot be placed, such as infinity, rules nothing out.
      return nanos === undefined ? items.map(({ number }) => number) : at(segments, segmentOf(nanos));
    },
    sql: `CAST(CASE WHEN ${name} IS NULL THEN [${ofNull}] ELSE ${search(0, edges.length)} END AS INTEGER[])`,
  };
}
