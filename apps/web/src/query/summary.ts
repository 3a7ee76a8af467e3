import { count } from '@cadastre/core/text';
import type { QuerySummary } from '@cadastre/registry/api';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { post } from '../data/http.ts';

/** All that decides which records a query gives. */
export interface Asked {
  readonly query: string;
  readonly includeRetired: boolean;
  readonly seed: number;
}

/** It is counted once for all pages of a result, and forgotten with it. */
export function useSummary(asked: Asked, enabled: boolean): UseQueryResult<QuerySummary> {
  return useQuery({
    queryKey: ['query/count', asked],
    queryFn: ({ signal }) => post<QuerySummary>('query/count', asked, signal),
    enabled,
    staleTime: Infinity,
    gcTime: 0,
  });
}

const NOUNS = { files: ['file'], datasets: ['dataset'], queries: ['named query', 'named queries'] } as const;

export function countText({ kind, count: found }: QuerySummary): string {
  const [one, many] = NOUNS[kind];
  return count(found, one, many);
}
