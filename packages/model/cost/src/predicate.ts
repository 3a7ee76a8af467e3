import type { Value } from '@cadastre/contract/values';

export type Comparison = '=' | '!=' | '<' | '<=' | '>' | '>=';

/** A condition on rows, with every negation pushed down to the leaves. Values are text, read as the column's type. */
export type Predicate =
  | { readonly kind: 'and' | 'or'; readonly of: readonly Predicate[] }
  | { readonly kind: 'compare'; readonly column: string; readonly op: Comparison; readonly value: string }
  | { readonly kind: 'null' | 'not-null'; readonly column: string };

/** Holds for every row. It stands for whatever is not understood, and so prunes nothing. */
export const ANYTHING: Predicate = { kind: 'and', of: [] };

/** A question's condition on one column: one of some values, or a range that includes both ends. */
export type Filter =
  | { readonly column: string; readonly values: readonly Value[] }
  | { readonly column: string; readonly min?: string; readonly max?: string };

function predicateOfFilter(filter: Filter): Predicate {
  const { column } = filter;
  const compare = (op: Comparison, value: string | undefined): Predicate =>
    value === undefined ? ANYTHING : { kind: 'compare', column, op, value };
  if ('values' in filter) {
    return {
      kind: 'or',
      of: filter.values.map((value) => (value === null ? { kind: 'null', column } : compare('=', value))),
    };
  }
  return { kind: 'and', of: [compare('>=', filter.min), compare('<=', filter.max)] };
}

export function predicateOf(filters: readonly Filter[]): Predicate {
  return { kind: 'and', of: filters.map(predicateOfFilter) };
}

export function leavesOf(predicate: Predicate): Exclude<Predicate, { of: unknown }>[] {
  return 'of' in predicate ? predicate.of.flatMap(leavesOf) : [predicate];
}

/** The columns that a predicate tests, each once. */
export function columnsIn(predicate: Predicate): string[] {
  return [...new Set(leavesOf(predicate).map(({ column }) => column))];
}
