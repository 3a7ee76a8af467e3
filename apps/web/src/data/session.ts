import type { User } from '@cadastre/registry/model';
import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { href } from '../router.ts';
import { get } from './http.ts';
import { SITE_WRITTEN } from './source.ts';

export interface Session {
  readonly user: User | null;
  readonly methods: { readonly password: boolean; readonly oidc: boolean };
  readonly requireSignIn: boolean;
}

export function useSession(): UseQueryResult<Session> {
  return useQuery({ queryKey: ['session'], queryFn: () => get<Session>('auth/me'), enabled: !SITE_WRITTEN });
}

/** The sign-in page, which then leads back here. */
export function signInHref(): string {
  return location.hash.startsWith('#/sign-in') ? location.hash : href('sign-in', { next: location.hash });
}
