import { useMemo, useSyncExternalStore } from 'react';

// Places are kept after the `#`, so that any web server can serve the app under any path.

export type Params = Readonly<Record<string, string | number | boolean | readonly string[] | null | undefined>>;

export function queryText(params: Params, start = ''): string {
  const query = new URLSearchParams(start);
  for (const [name, value] of Object.entries(params)) {
    query.delete(name);
    for (const one of [value].flat())
      if (one !== undefined && one !== null && one !== '') query.append(name, String(one));
  }
  return query.size ? `?${query}` : '';
}

export function href(page: string, params: Params = {}): string {
  return `#/${page}${queryText(params)}`;
}

function placeOf(hash: string): { page: string; query: string } {
  const [, page = '', query = ''] = /^#?\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return { page, query };
}

/** `replace` leaves no step in the history, as suits typing and dragging. */
export function go(target: string, { replace = false } = {}): void {
  if (replace) location.replace(target);
  else location.assign(target);
}

/** The present place with some parameters changed. */
export function changed(params: Params): string {
  const { page, query } = placeOf(location.hash);
  return `#/${page}${queryText(params, query)}`;
}

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function usePlace(): { page: string; params: URLSearchParams } {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => {
    const { page, query } = placeOf(hash);
    return { page, params: new URLSearchParams(query) };
  }, [hash]);
}

export function useParam(name: string): string | undefined {
  return usePlace().params.get(name) ?? undefined;
}

/** A parameter that must be one of some values. */
export function useChoice<T extends string>(name: string, choices: readonly T[]): T | undefined {
  const value = useParam(name);
  return choices.find((choice) => choice === value);
}
