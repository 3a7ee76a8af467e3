import { type Column, namesOf, requireColumn } from '@cadastre/contract/columns';
import type { QuestionSpec } from '@cadastre/contract/question';
import { sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { grouped } from '@cadastre/core/text';
import type { PricedQuestion, WeightedQuery } from '@cadastre/cost/arrangement';
import { filterOf, typedFilter } from '@cadastre/cost/filter';
import { predicateOf } from '@cadastre/cost/predicate';
import { keyTest } from '@cadastre/cost/prune';
import { MAX_GROUPS, type Rows } from '../rows.ts';

/** A `forEach` question is timed for this many of its values, which represent the rest. */
const MOST_VALUES = 24;

export interface TableName {
  readonly schema?: string;
  readonly table: string;
}

export interface Query extends WeightedQuery {
  /** The columns that it selects. */
  readonly columns: readonly string[];
  /** Set for a statement that reads nothing but these rows, and so can be run as it was written. */
  readonly statement?: { readonly sql: string; readonly tables: readonly TableName[] };
  /** The search does not see it, so that it can show whether the advice holds for other queries. */
  readonly isHeldBack?: boolean;
}

export interface Remark {
  readonly place: string;
  readonly sql: string;
  readonly times: number;
  readonly reason: string;
}

export interface Workload {
  /** Where it comes from, in words. */
  readonly source: string;
  readonly queries: readonly Query[];
  readonly unpriced: readonly Remark[];
  /** Priced as reading every file, because nothing in their `WHERE` can prune. */
  readonly unpruned: readonly Remark[];
  /** How many statements read other tables only. */
  readonly elsewhere: number;
}

export function workloadOf(source: string, queries: readonly Query[]): Workload {
  return { source, queries: queries.filter(({ times }) => times > 0), unpriced: [], unpruned: [], elsewhere: 0 };
}

export function queryOf({ filters, ...question }: PricedQuestion, columns: readonly Column[], times: number): Query {
  return { ...question, predicate: predicateOf(filters), columns: namesOf(columns), times };
}

/** The questions that a product declares, each asked once. */
export async function declaredQueries(rows: Rows, questions: Readonly<Record<string, QuestionSpec>>): Promise<Query[]> {
  const queries: Query[] = [];
  for (const [name, { select, where = {}, forEach }] of Object.entries(questions)) {
    const filters = Object.entries(where).map(([column, condition]) => {
      const filter = typedFilter(filterOf(column, condition), requireColumn(rows.columns, column));
      if ('problem' in filter) throw new InputError(`The product's question ${name}: ${filter.problem}`);
      return filter;
    });
    const each = forEach === undefined ? [] : [requireColumn(rows.columns, forEach)];
    const groups = await rows.groups(each);
    if (!groups)
      throw new InputError(`The product's question ${name}: forEach has over ${grouped(MAX_GROUPS)} values.`);
    const isAsked = keyTest(each, predicateOf(filters));
    const values = new Set(groups.filter((group) => isAsked(group.values)).flatMap((group) => group.values));
    const columns = [...new Set(select.map((column) => requireColumn(rows.columns, column)))];
    const question = { selected: columns.length, filters, forEach: each[0] && { column: each[0].name, values } };
    queries.push(queryOf(question, columns, 1));
  }
  return queries;
}

/** At most so many items, taken at even steps through all their runs, and weighted to represent the rest. */
export function weightedSample<T extends { readonly times: number }>(items: readonly T[], most: number): readonly T[] {
  if (items.length <= most) return items;
  const step = sum(items, ({ times }) => times) / most;
  let passed = 0;
  return items.flatMap((item) => {
    const before = Math.round(passed / step);
    passed += item.times;
    const hits = Math.round(passed / step) - before;
    return hits > 0 ? { ...item, times: hits * step } : [];
  });
}

/** Queries with each `forEach` spelled out as conditions on single values. */
export function singleQueries(queries: readonly Query[]): Query[] {
  return queries.flatMap(({ forEach, ...query }): readonly Query[] => {
    if (!forEach) return [query];
    const values = [...forEach.values].sort().map((value) => ({ value, times: query.times }));
    return weightedSample(values, MOST_VALUES).map(({ value, times }) => ({
      ...query,
      times,
      predicate: { kind: 'and', of: [query.predicate, predicateOf([{ column: forEach.column, values: [value] }])] },
    }));
  });
}
