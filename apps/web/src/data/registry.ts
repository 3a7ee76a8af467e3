import type { Named } from '@cadastre/registry/model';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { href } from '../router.ts';
import { get, post } from './http.ts';

export function useGet<T>(path: string, params: object): UseQueryResult<T> {
  return useQuery({ queryKey: [path, params], queryFn: ({ signal }) => get<T>(path, params, signal) });
}

/** For the routes that read with a body. */
export function useAnswer<T>(path: string, body: object): UseQueryResult<T> {
  return useQuery({ queryKey: [path, body], queryFn: ({ signal }) => post<T>(path, body, signal) });
}

export const did = ({ namespace, name }: Named): string => `${namespace}:${name}`;

export function namedBy(text: string): Named {
  const [namespace = '', ...rest] = text.split(':');
  return { namespace, name: rest.join(':') };
}

export const datasetHref = (named: Named): string => href('dataset', { did: did(named) });
