import { Component, type ComponentType, lazy, type ReactNode, Suspense, useEffect, useRef } from 'react';
import { Page } from './components/page.tsx';
import { Empty, Loading, Reload } from './components/states.tsx';
import { useSession } from './data/session.ts';
import { SITE_WRITTEN } from './data/source.ts';
import { AttentionPage } from './overview/attention.tsx';
import { OverviewPage } from './overview/overview.tsx';
import { ChecksPage } from './pages/checks.tsx';
import { FindPage } from './pages/find.tsx';
import { FreshnessPage } from './pages/freshness.tsx';
import { GlossaryPage } from './pages/glossary.tsx';
import { SignInPage } from './pages/sign-in.tsx';
import { href, usePlace } from './router.ts';
import { Sidebar } from './sidebar.tsx';

type Pages = typeof import('./registry.ts');

const ofRegistry = (name: keyof Pages): ComponentType =>
  lazy(async () => ({ default: (await import('./registry.ts'))[name] }));

const PAGES = new Map<string, ComponentType>(
  Object.entries({
    '': OverviewPage,
    asset: lazy(async () => ({ default: (await import('./asset/asset.tsx')).AssetPage })),
    table: lazy(async () => ({ default: (await import('./asset/table.tsx')).TablePage })),
    attention: AttentionPage,
    columns: GlossaryPage,
    lineage: lazy(async () => ({ default: (await import('./pages/graph.tsx')).LineagePage })),
    relationships: lazy(async () => ({ default: (await import('./pages/graph.tsx')).RelationshipsPage })),
    freshness: FreshnessPage,
    checks: ChecksPage,
    find: FindPage,
    measure: lazy(async () => ({ default: (await import('./measure/measure.tsx')).MeasurePage })),
    ...(!SITE_WRITTEN && {
      'sign-in': SignInPage,
      query: ofRegistry('QueryPage'),
      namespaces: ofRegistry('NamespacesPage'),
      namespace: ofRegistry('NamespacePage'),
      datasets: ofRegistry('DatasetsPage'),
      dataset: ofRegistry('DatasetPage'),
      categories: ofRegistry('CategoriesPage'),
      category: ofRegistry('CategoryPage'),
      'named-queries': ofRegistry('NamedQueriesPage'),
      file: ofRegistry('FilePage'),
    }),
  }),
);

function Missing(): ReactNode {
  return (
    <Page title="No such page">
      <Empty title="There is nothing at this address.">
        <a href={href('')}>Go to the overview</a>
      </Empty>
    </Page>
  );
}

/** Catches a fault in a page, and a script that an upgrade of the server has replaced. */
class Boundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    if (!this.state.failed) return this.props.children;
    return (
      <Page title="This page could not be shown">
        <Empty title="The server may have stopped, or Cadastre may have been upgraded.">
          <Reload />
        </Empty>
      </Page>
    );
  }
}

export function App(): ReactNode {
  const { page, params } = usePlace();
  const session = useSession().data;
  const Shown = session?.requireSignIn && !session.user ? SignInPage : (PAGES.get(page) ?? Missing);
  const view = [page, ...['name', 'did', 'fid', 'path'].map((name) => params.get(name))].join();
  const [main, last] = [useRef<HTMLElement>(null), useRef(view)];
  useEffect(() => {
    if (last.current === view) return;
    last.current = view;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
  return (
    <div className="shell">
      <button type="button" className="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <Sidebar page={page} />
      <main ref={main} tabIndex={-1}>
        <Boundary key={view}>
          <Suspense fallback={<Loading />}>
            <Shown />
          </Suspense>
        </Boundary>
      </main>
    </div>
  );
}
