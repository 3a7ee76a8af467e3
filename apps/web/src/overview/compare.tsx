import { driftSummary, joinPages } from '@cadastre/catalog/drift/summary';
import { count, few, grouped } from '@cadastre/core/text';
import type { DriftPage, NewTables } from '@cadastre/views/schemas/assets';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Failure } from '../components/states.tsx';
import { get } from '../data/http.ts';
import { moment } from '../format.ts';

interface Comparison {
  readonly pages: readonly DriftPage[];
  readonly added: NewTables;
}

function Outcome({ pages, added }: Comparison): ReactNode {
  const report = joinPages(pages);
  const named = added.paths.length > 0 && `: ${few(added.paths, 5)}`;
  const needsRefresh = added.count > 0 || report.stale.length > 0;
  const isClean =
    !needsRefresh && added.unlisted + report.unchecked.length + report.behind.length === 0 && !report.partial;
  return (
    <div className={isClean ? 'notice good' : 'notice warn'}>
      <p>
        Compared with storage at {moment(pages[0]?.comparedAt ?? '')}. {driftSummary(report)}
      </p>
      <p>
        {added.count ? count(added.count, 'new table has', 'new tables have') : 'No new table was found'}
        {added.count > 0 && <> no entry{named}</>}.
        {added.unlisted > 0 && ` ${count(added.unlisted, 'folder')} could not be listed, and may hold more.`}
      </p>
      {needsRefresh && (
        <p>
          Run <code>cadastre refresh</code> to take what storage has.
        </p>
      )}
    </div>
  );
}

/** Does what `cadastre drift` does, and then looks for tables that have no entry. */
export function useComparison(assets: number): { button: ReactNode; outcome: ReactNode } {
  const [[compared, setCompared], client] = [useState(0), useQueryClient()];
  const compare = useMutation({
    async mutationFn(): Promise<Comparison> {
      const pages: DriftPage[] = [];
      setCompared(0);
      for (let cursor: string | null = ''; cursor !== null; ) {
        const page: DriftPage = await get('drift', { cursor, limit: 250 });
        pages.push(page);
        setCompared((before) => before + page.entries);
        cursor = page.next;
      }
      return { pages, added: await get('drift/new-tables') };
    },
    onSettled: () => client.invalidateQueries(),
  });
  const doing = compared < assets ? `Compared ${grouped(compared)} of ${grouped(assets)}…` : 'Looking for new tables…';
  return {
    // A button that is disabled would lose the focus.
    button: (
      <button type="button" aria-disabled={compare.isPending} onClick={() => compare.isPending || compare.mutate()}>
        {compare.isPending ? doing : 'Compare with storage'}
      </button>
    ),
    outcome: (
      <div role="status" className="announced">
        {compare.isError && <Failure error={compare.error} />}
        {compare.isSuccess && <Outcome {...compare.data} />}
      </div>
    ),
  };
}
