import type { ReactNode } from 'react';
import { Page } from '../components/page.tsx';
import { href, useParam } from '../router.ts';
import { List, QUERY_COLUMNS } from './parts.tsx';

export function NamedQueriesPage(): ReactNode {
  const namespace = useParam('namespace');
  return (
    <Page title={namespace ? `Named queries in ${namespace}` : 'Named queries'} lead="Saved MQL. Choose one to run it.">
      <div className="card stacking">
        <List path="named-queries" params={{ namespace }} label="Named queries" columns={QUERY_COLUMNS}>
          <a href={href('query')}>Run a query</a>, and save it under a name.
        </List>
      </div>
    </Page>
  );
}
