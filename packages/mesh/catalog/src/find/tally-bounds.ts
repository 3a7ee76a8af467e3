import type { Column } from '@cadastre/contract/columns';
import { liveRows } from '@cadastre/contract/survey';
import { compareScalars, NANOS_PER_DAY, type Scalar } from '@cadastre/contract/values';
import { sum } from '@cadastre/core/collections';
import { sameName } from '@cadastre/core/text';
import { isTime } from '@cadastre/cost/key';
import type { Slice, Tally } from './comparison.ts';
import { type Bound, type Bounds, boundsIn, clipped, compareBounds, filesWithin, type Holder } from './holder.ts';
import type { RowIdentity } from './row-identity.ts';

/** Times go by their day, since a table whose last row is at 23:00 does not lack the last hour. */
function coarse(column: Column, { scalar }: Bound): Scalar {
  if (!isTime(column) || typeof scalar !== 'bigint') return scalar;
  return scalar - (((scalar % NANOS_PER_DAY) + NANOS_PER_DAY) % NANOS_PER_DAY);
}

/** Says whether any of a holder's files may have a value. It has to be asked in ascending order. */
function admission({ survey, files }: Holder, column: Column): (value: Bound) => boolean {
  const ahead = boundsIn(survey, files, column)?.sort(([a], [b]) => compareBounds(b, a));
  const compare = (a: Bound, b: Bound): number => compareScalars(coarse(column, a), coarse(column, b));
  return (value) => {
    if (!ahead) return true;
    for (let next = ahead.at(-1); next; ahead.pop(), next = ahead.at(-1))
      if (compare(next[1], value) >= 0) return compare(next[0], value) <= 0;
    return false;
  };
}

/** A slice for each end of each file's part of the question. The assets whose bounds rule that value out lack it. */
function slicesAlong<E>(holders: readonly Holder<E>[], column: Column): Slice<E>[] {
  const ends: Bounds[][] = [];
  let range: string | undefined;
  for (const holder of holders) {
    const own = holder.filters.find((filter) => sameName(filter.column, column.name));
    if (own && 'values' in own && own.values.length > 1) return [];
    if (own && !('values' in own)) range = own.column;
    const files = filesWithin(
      holder,
      holder.filters.filter((filter) => filter !== own),
    );
    ends.push((boundsIn(holder.survey, files, column) ?? []).map((bounds) => clipped(bounds, own, column.type)));
  }
  const tests = holders.map((holder) => admission(holder, column));
  const slices = new Map<string, Slice<E>>();
  for (const value of ends.flat(2).sort(compareBounds)) {
    const admits = tests.map((test) => test(value));
    const key = admits.map(Number).join('');
    const [first = value] = (range && slices.get(key)?.bounds.get(range)) || [];
    const held = new Map(holders.flatMap(({ entry }, i) => (admits[i] ? [[entry, 1] as const] : [])));
    if (held.size > 0) slices.set(key, { held, rows: 1, bounds: new Map(range ? [[range, [first, value]]] : []) });
  }
  return [...slices.values()];
}

/** What the files' bounds and row counts suggest, where storage cannot be read. */
export async function tallyBounds<E>(holders: readonly Holder<E>[], identity: RowIdentity): Promise<Tally<E>> {
  const slices: Slice<E>[][] = [];
  for (const column of [...identity.counted, ...identity.others]) slices.push(slicesAlong(holders, column));
  let rows = 0;
  for (const holder of holders) rows = Math.max(rows, sum(filesWithin(holder, holder.filters), liveRows));
  const totals = new Map(holders.map(({ entry, files }) => [entry, sum(files, liveRows)]));
  return { slices: slices.flat(), totals, rows };
}
