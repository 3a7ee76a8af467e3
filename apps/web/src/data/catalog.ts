import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { get } from './http.ts';
import { type RouteQuery, type RouteResult, type Routes, SITE_WRITTEN } from './source.ts';

async function ask<R extends keyof Routes>(
  route: R,
  query: RouteQuery<R>,
  signal: AbortSignal,
): Promise<RouteResult<R>> {
  if (!SITE_WRITTEN) return get(route, query, signal);
  return (await import('./site.ts')).SITE[route](query);
}

/** With `keep`, the last answer stays on the screen until the next one is there. */
export function useCatalog<R extends keyof Routes>(
  route: R,
  query: RouteQuery<R>,
  { keep = false, enabled = true } = {},
): UseQueryResult<RouteResult<R>> {
  return useQuery({
    queryKey: [route, query],
    queryFn: ({ signal }) => ask(route, query, signal),
    placeholderData: keep ? keepPreviousData : undefined,
    enabled,
  });
}
