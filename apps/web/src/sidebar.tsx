import { useMutation, useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useLayoutEffect, useState } from 'react';
import { Choice } from './components/controls.tsx';
import { Failure } from './components/states.tsx';
import { post } from './data/http.ts';
import { signInHref, useWatchedSession } from './data/session.ts';
import { SITE_WRITTEN } from './data/source.ts';
import { stored } from './data/storage.ts';
import { moment } from './format.ts';
import { href } from './router.ts';

/** Each link's text and page, and a page that belongs under it. */
const GROUPS: Record<string, readonly (readonly [string, string, string?])[]> = {
  Catalog: [
    ['Overview', '', 'asset'],
    ['Glossary', 'columns'],
    ['Lineage', 'lineage'],
    ['Relationships', 'relationships'],
  ],
  Health: [
    ['Needs attention', 'attention'],
    ['Freshness', 'freshness'],
    ['Checks', 'checks'],
  ],
  Costs: [
    ['Find', 'find'],
    ['Measure', 'measure'],
  ],
  ...(!SITE_WRITTEN && {
    Registry: [
      ['Query', 'query', 'file'],
      ['Named queries', 'named-queries'],
      ['Datasets', 'datasets', 'dataset'],
      ['Namespaces', 'namespaces', 'namespace'],
      ['Categories', 'categories', 'category'],
    ],
  }),
};

const THEME_KEY = 'cadastre-theme';

function Theme(): ReactNode {
  const [theme, setTheme] = useState(() => stored(() => localStorage.getItem(THEME_KEY)) ?? 'system');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const choose = (chosen: string): void => {
    setTheme(chosen);
    stored(() => void localStorage.setItem(THEME_KEY, chosen));
  };
  return <Choice label="Theme" value={theme} options={['system', 'light', 'dark']} onChange={choose} />;
}

function Account({ page }: { readonly page: string }): ReactNode {
  const [user, client] = [useWatchedSession(page).data?.user, useQueryClient()];
  const signOut = useMutation({ mutationFn: () => post('auth/logout', {}), onSuccess: () => client.resetQueries() });
  if (!user) return <a href={signInHref()}>Sign in</a>;
  return (
    <div className="row">
      <strong>{user.name}</strong>
      <button type="button" className="quiet" onClick={() => signOut.mutate()}>
        Sign out
      </button>
      {signOut.isError && <Failure error={signOut.error} />}
    </div>
  );
}

export function Sidebar({ page }: { readonly page: string }): ReactNode {
  // On a narrow screen the menu is open only on the page where it was opened.
  const [openOn, setOpenOn] = useState<string>();
  if (openOn !== undefined && openOn !== page) setOpenOn(undefined);
  const isOpen = openOn === page;
  return (
    <header className={isOpen ? 'sidebar open' : 'sidebar'}>
      <div className="brand">
        <a href={href('')}>Cadastre</a>
        <button type="button" aria-expanded={isOpen} onClick={() => setOpenOn(isOpen ? undefined : page)}>
          Menu
        </button>
      </div>
      <nav aria-label="Main">
        {Object.entries(GROUPS).map(([group, links]) => (
          <div key={group}>
            <p className="group">{group}</p>
            {links.map(([text, own, below]) => (
              <a key={own} href={href(own)} aria-current={page === own ? 'page' : page === below || undefined}>
                {text}
              </a>
            ))}
          </div>
        ))}
      </nav>
      <div className="sidebar-foot">
        {SITE_WRITTEN ? <p className="muted">As of {moment(SITE_WRITTEN)}</p> : <Account page={page} />}
        {!SITE_WRITTEN && <a href="api/docs">API reference</a>}
        <Theme />
      </div>
    </header>
  );
}
