import { useMutation, useQueryClient } from '@tanstack/react-query';
import type { FormEvent, ReactNode } from 'react';
import { Page } from '../components/page.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { post } from '../data/http.ts';
import { useSession } from '../data/session.ts';
import { go, href, queryText, usePlace } from '../router.ts';

/** The server keeps the place to come back to in a cookie, which is small. */
const LONGEST_PLACE = 1400;

function singleSignOnHref(next: string): string {
  const place = next.length > LONGEST_PLACE ? next.replace(/\?.*/s, '') : next;
  return `api/auth/oidc/start${queryText({ next: `/${place}` })}`;
}

export function SignInPage(): ReactNode {
  const [session, client, { page, params }] = [useSession(), useQueryClient(), usePlace()];
  // Where reading needs a sign-in, this form stands in for the page that was asked for.
  const wanted = page === 'sign-in' ? params.get('next') : location.hash;
  const next = wanted?.startsWith('#/') ? wanted : href('');
  const signIn = useMutation({
    mutationFn: (form: FormData) => post('auth/login', { ...Object.fromEntries(form), cookie: true }),
    onSuccess() {
      go(next, { replace: true });
      return client.resetQueries();
    },
  });
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    signIn.mutate(new FormData(event.currentTarget));
  };
  return (
    <div className="slim">
      <Page
        title="Sign in"
        lead={session.data?.requireSignIn ? 'This server is for its users only.' : 'To save queries and datasets.'}
      >
        {params.has('failed') && session.data && (
          <div className="notice bad" role="alert">
            <strong>Single sign-on failed.</strong>
            <p>{session.data.singleSignOnFailure ?? 'Check that this browser takes cookies, and try again.'}</p>
          </div>
        )}
        <Loaded query={session}>
          {({ methods: { password, oidc } }) => (
            <div className="card padded stack">
              {oidc && (
                <a className="button" href={singleSignOnHref(next)}>
                  Use single sign-on
                </a>
              )}
              {password && (
                <form className="stack" onSubmit={submit}>
                  <label className="field">
                    User name
                    <input name="user" required autoComplete="username" autoCapitalize="none" />
                  </label>
                  <label className="field">
                    Password
                    <input name="password" type="password" required autoComplete="current-password" />
                  </label>
                  {signIn.isError && (
                    <p className="notice bad" role="alert">
                      {signIn.error.message}
                    </p>
                  )}
                  <button type="submit" className="primary" disabled={signIn.isPending}>
                    Sign in
                  </button>
                  <p className="muted">No account? Ask this server's admin.</p>
                </form>
              )}
              {!password && !oidc && (
                <Empty title="This server takes neither passwords nor single sign-on.">
                  Ask its admin for a certificate.
                </Empty>
              )}
            </div>
          )}
        </Loaded>
      </Page>
    </div>
  );
}
