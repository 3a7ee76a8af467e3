import type { Value } from '@cadastre/contract/values';
import type { TimeSpan } from './time-span.ts';

export type Comparison = '=' | '!=' | '<' | '<=' | '>' | '>=';

/** A condition on rows, with every negation pushed down to the leaves. Values are text, read as the column's type. */
export type Predicate =
  | { readonly kind: 'and' | 'or'; readonly of: readonly Predicate[] }
  | { readonly kind: 'compare'; readonly column: string; readonly op: Comparison; readonly value: string }
  | { readonly kind: 'null' | 'not-null'; readonly column: string };

export type Leaf = Exclude<Predicate, { of: unknown }>;

/** Holds for every row. It stands for whatever is not understood, and so prunes nothing. */
export const ANYTHING: Predicate = { kind: 'and', of: [] };

/** A question's condition on one column: one of some values, or a range that includes both ends. */
export type Filter = {
  readonly column: string;
  /** What those of its values and ends stand for that name a whole period, such as a day. `typedFilter` sets it. */
  readonly spans?: ReadonlyMap<string, TimeSpan>;
} & ({ readonly values: readonly Value[] } | { readonly min?: string; readonly max?: string });

function predicateOfFilter(filter: Filter): Predicate {
  const { column, spans } = filter;
  const compare = (op: Comparison, value: string | undefined): Predicate =>
    value === undefined ? ANYTHING : { kind: 'compare', column, op, value };
  const between = (min?: string, max?: string): Predicate => {
    const [first, last] = [min, max].map((end) => (end === undefined ? end : spans?.get(end)));
    return {
      kind: 'and',
      of: [compare('>=', first?.from ?? min), last ? compare('<', last.before) : compare('<=', max)],
    };
  };
  if (!('values' in filter)) return between(filter.min, filter.max);
  return {
    kind: 'or',
    of: filter.values.map((value) => {
      if (value === null) return { kind: 'null', column };
      return spans?.has(value) ? between(value, value) : compare('=', value);
    }),
  };
}

export function predicateOf(filters: readonly Filter[]): Predicate {
  return { kind: 'and', of: filters.map(predicateOfFilter) };
}

export const OPPOSITE = { '=': '!=', '!=': '=', '<': '>=', '<=': '>', '>': '<=', '>=': '<' } as const;

/** Holds for exactly the rows that a predicate does not, which include those where a compared value is null. */
export function complementOf(predicate: Predicate): Predicate {
  if ('of' in predicate) return { kind: predicate.kind === 'and' ? 'or' : 'and', of: predicate.of.map(complementOf) };
  const { column } = predicate;
  if (predicate.kind !== 'compare') return { kind: predicate.kind === 'null' ? 'not-null' : 'null', column };
  return {
    kind: 'or',
    of: [
      { ...predicate, op: OPPOSITE[predicate.op] },
      { kind: 'null', column },
    ],
  };
}

export function leavesOf(predicate: Predicate): Leaf[] {
  const leaves: Leaf[] = [];
  const visit = (part: Predicate): unknown => ('of' in part ? part.of.forEach(visit) : leaves.push(part));
  visit(predicate);
  return leaves;
}

/** The columns that a predicate tests, each once. */
export function columnsIn(predicate: Predicate): string[] {
  return [...new Set(leavesOf(predicate).map(({ column }) => column))];
}
