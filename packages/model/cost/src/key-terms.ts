import { type Column, findColumn } from '@cadastre/contract/columns';
import { sum } from '@cadastre/core/collections';
import type { WeightedQuery } from './arrangement.ts';
import { derivedColumn, isHashable, isOrdered, isTime, type KeyColumn, PERIODS } from './key.ts';
import { leavesOf } from './predicate.ts';

const BUCKET_COUNTS = [4, 16, 64, 256, 1024];

function testsOn(column: Column, { predicate, forEach }: WeightedQuery): string[] {
  const leaves = leavesOf(predicate).filter((leaf) => findColumn([column], leaf.column));
  const tests = leaves.map((leaf): string => (leaf.kind === 'compare' ? leaf.op : leaf.kind));
  return forEach && findColumn([column], forEach.column) ? [...tests, '='] : tests;
}

/** The columns that a workload filters on, the most often filtered first. Any other only adds files to the same rows. */
export function filteredColumns(columns: readonly Column[], queries: readonly WeightedQuery[]): Column[] {
  return columns
    .filter((column) => isOrdered(column) || isHashable(column))
    .map((column) => ({ column, times: sum(queries, (query) => (testsOn(column, query).length ? query.times : 0)) }))
    .filter(({ times }) => times > 0)
    .sort((a, b) => b.times - a.times)
    .map(({ column }) => column);
}

/** The key columns that can be made of a column with so many values. Personal data may only be hashed. */
export function termsOf(
  column: Column,
  values: number,
  queries: readonly WeightedQuery[],
  isPersonal: boolean,
): KeyColumn[] {
  const isLookedUp = isHashable(column) && queries.some((query) => testsOn(column, query).includes('='));
  const buckets = isLookedUp ? BUCKET_COUNTS.filter((count) => count * 2 <= values) : [];
  const periods = PERIODS.filter((period) => isTime(column) && !(period === 'day' && column.type === 'DATE'));
  return [
    ...(isOrdered(column) && !isPersonal ? [column] : []),
    ...[...(isPersonal ? [] : periods), ...buckets].map((transform) => derivedColumn(column, transform)),
  ];
}
