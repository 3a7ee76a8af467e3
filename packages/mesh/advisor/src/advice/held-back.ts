import { groupBy, sum } from '@cadastre/core/collections';
import { columnsIn } from '@cadastre/cost/predicate';
import type { Query } from './workload.ts';

/** Queries are of one kind if they filter on the same columns. */
const kindOf = ({ predicate }: Query): string => JSON.stringify(columnsIn(predicate).sort());

/** Marks the third of every four queries of a kind, which the search is not to see. So it sees each kind, with other constants. */
export function holdBack(queries: readonly Query[]): Query[] {
  const seen = new Map<string, number>();
  return queries.map((query) => {
    const place = (seen.get(kindOf(query)) ?? 0) + 1;
    seen.set(kindOf(query), place);
    return { ...query, isHeldBack: place % 4 === 3 };
  });
}

/** How often the search takes each query to run. Those of a kind that it sees stand for the whole kind. */
export function searchWeights(queries: readonly Query[]): { times: number }[] {
  const seenTimes = ({ isHeldBack, times }: Query): number => (isHeldBack ? 0 : times);
  const scales = new Map(
    [...groupBy(queries, kindOf)].map(([kind, own]) => [
      kind,
      sum(own, ({ times }) => times) / (sum(own, seenTimes) || 1),
    ]),
  );
  return queries.map((query) => ({ times: seenTimes(query) * (scales.get(kindOf(query)) ?? 1) }));
}

export const heldBackWeights = (queries: readonly Query[]): { times: number }[] =>
  queries.map(({ isHeldBack, times }) => ({ times: isHeldBack ? times : 0 }));
