import type { User } from '@cadastre/registry/model';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import { href } from '../router.ts';
import { get, refusals } from './http.ts';
import { SITE_WRITTEN } from './source.ts';

export interface Session {
  readonly user: User | null;
  readonly methods: { readonly password: boolean; readonly oidc: boolean };
  readonly requireSignIn: boolean;
  readonly singleSignOnFailure?: string;
}

const SESSION = { queryKey: ['session'], queryFn: () => get<Session>('auth/me'), enabled: !SITE_WRITTEN };
const RECHECK_MS = 60_000;

export function useSession(): UseQueryResult<Session> {
  return useQuery(SESSION);
}

/** A session may run out or be revoked, and reading goes on without one, so the server is asked now and then. */
export function useWatchedSession(page: string): UseQueryResult<Session> {
  const session = useQuery({ ...SESSION, refetchInterval: RECHECK_MS, refetchOnWindowFocus: true });
  const { refetch } = session;
  useEffect(() => {
    const ask = (): void => void refetch({ cancelRefetch: false });
    ask();
    refusals.addEventListener('unauthenticated', ask);
    return () => refusals.removeEventListener('unauthenticated', ask);
  }, [page, refetch]);
  return session;
}

/** The sign-in page, which then leads back here. */
export function signInHref(): string {
  return location.hash.startsWith('#/sign-in') ? location.hash : href('sign-in', { next: location.hash });
}
