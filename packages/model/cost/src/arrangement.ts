import { type Column, findColumn, indexOfColumn } from '@cadastre/contract/columns';
import type { FilePlacement } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { groupBy } from '@cadastre/core/collections';
import { derivedValue } from './derive.ts';
import { type KeyColumn, sourceOf } from './key.ts';
import { type Filter, type Predicate, predicateOf } from './predicate.ts';
import { repeated, type StorageFormat, totalWork, type Work } from './price.ts';
import { keyTest, type Prunable, partialTest } from './prune.ts';

/** Files under one partition key. */
export interface Store {
  /** Its value of the column that splits the stores, or null where there is only one. */
  readonly value: Value;
  readonly key: readonly KeyColumn[];
  readonly files: readonly (FilePlacement & { readonly rows: number })[];
  /** The table of its real files, of which some may be partitioned further. */
  readonly surveyed?: { readonly survey: Prunable };
  /** How many columns it holds. */
  readonly width: number;
  /** Its real files are of a row format, whatever the rest of its arrangement is priced as. */
  readonly hasRowFiles?: boolean;
}

export interface PricedQuestion {
  /** How many columns it selects. */
  readonly selected: number;
  readonly filters: readonly Filter[];
  /** It is asked once for each of these values of a column. */
  readonly forEach?: { readonly column: string; readonly values: ReadonlySet<Value> };
}

/** One item of a workload: a question or an SQL statement, as far as pricing is concerned. */
export interface WeightedQuery extends Omit<PricedQuestion, 'filters'> {
  readonly predicate: Predicate;
  /** How many times it runs in one run of the workload. */
  readonly times: number;
}

/** How many of the queries that a `forEach` makes read a file: one if the file has a single value of that column, or else all. */
function queriesIn(
  store: Store,
  splitBy: Column | undefined,
  { forEach }: WeightedQuery,
): (partition: readonly Value[]) => number {
  if (!forEach) return () => 1;
  if (splitBy && findColumn([splitBy], forEach.column)) return () => Number(forEach.values.has(store.value));
  const position = indexOfColumn(store.key.map(sourceOf), forEach.column);
  if (position < 0) return () => forEach.values.size;
  const derived = store.key[position]?.derived;
  if (!derived) return (partition) => Number(forEach.values.has(partition[position] ?? null));
  const reaching = groupBy(forEach.values, (value) => derivedValue(derived, value));
  return (partition) => reaching.get(partition[position] ?? null)?.length ?? 0;
}

function workOfQuery(store: Store, splitBy: Column | undefined, query: WeightedQuery, format: StorageFormat): Work {
  if (splitBy && !keyTest([splitBy], query.predicate)([store.value])) return { files: 0, cells: 0 };
  const queriesOn = queriesIn(store, splitBy, query);
  const isTouched = keyTest(store.key, query.predicate);
  const mayMatch = store.surveyed ? partialTest(store.surveyed.survey, query.predicate) : () => true;
  let [files, rows] = [0, 0];
  for (const file of store.files) {
    const times = isTouched(file.partition) && mayMatch(file) ? queriesOn(file.partition) : 0;
    files += times;
    rows += times * file.rows;
  }
  const columns = store.hasRowFiles || format === 'row' ? store.width : query.selected;
  return repeated({ files, cells: rows * columns }, query.times);
}

/** What one run of a workload reads in one store. */
export function workloadIn(
  store: Store,
  splitBy: Column | undefined,
  queries: readonly WeightedQuery[],
  format: StorageFormat,
): Work {
  return totalWork(queries.map((query) => workOfQuery(store, splitBy, query, format)));
}

/** What a question reads in one store. A filter prunes only on the store's key or on the column that splits the stores. */
export function workIn(
  store: Store,
  splitBy: Column | undefined,
  question: PricedQuestion,
  format: StorageFormat,
): Work {
  return workOfQuery(store, splitBy, { ...question, predicate: predicateOf(question.filters), times: 1 }, format);
}
