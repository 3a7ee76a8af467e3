import type { Named, Namespace } from '@cadastre/registry/model';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { moment } from '../format.ts';
import { href } from '../router.ts';
import { get, post } from './http.ts';
import { useSession } from './session.ts';

export function useGet<T>(path: string, params: object): UseQueryResult<T> {
  return useQuery({ queryKey: [path, params], queryFn: ({ signal }) => get<T>(path, params, signal) });
}

/** For the routes that read with a body. */
export function useAnswer<T>(path: string, body: object): UseQueryResult<T> {
  return useQuery({ queryKey: [path, body], queryFn: ({ signal }) => post<T>(path, body, signal) });
}

/** When an answer came, for the figures in it. */
export const asOf = ({ dataUpdatedAt }: { readonly dataUpdatedAt: number }): string =>
  `as of ${moment(dataUpdatedAt / 1000)}`;

/** The namespace of the catalog's own datasets, which nobody may change. */
export const MESH = 'mesh';

/** Only for what to offer. The server decides. */
export function useMayWrite(namespace: string): boolean {
  const [user, owned] = [useSession().data?.user, useGet<Namespace>('namespace', { name: namespace }).data];
  if (!user || !owned || namespace === MESH) return false;
  return user.admin || owned.owner_user === user.name || user.roles.includes(owned.owner_role ?? '');
}

export const did = ({ namespace, name }: Named): string => `${namespace}:${name}`;

export function namedBy(text: string): Named {
  const [namespace = '', ...rest] = text.split(':');
  return { namespace, name: rest.join(':') };
}

export const datasetHref = (named: Named): string => href('dataset', { did: did(named) });

export const namedQueryHref = (named: Named): string => href('named-queries', { did: did(named) });
