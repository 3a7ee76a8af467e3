import { few } from '@cadastre/core/text';
import type { Asset, DriftPage } from '@cadastre/views/schemas/assets';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { DriftBadge } from '../components/badges.tsx';
import { Facts, Section } from '../components/page.tsx';
import { Failure, Notices } from '../components/states.tsx';
import { Table } from '../components/table.tsx';

/** How the page's own comparison of an asset ended, or else the last one that was recorded. */
export function DriftNow({ asset, page }: { readonly asset: Asset; readonly page?: DriftPage }): ReactNode {
  if (!page?.entries) return <DriftBadge status={asset.status} comparedAt={asset.comparedAt} behind={asset.behind} />;
  const [[stale], [unchecked], { comparedAt }] = [page.stale, page.unchecked, page];
  if (unchecked) return <DriftBadge status={unchecked.refused ? 'unreadable' : 'unchecked'} comparedAt={comparedAt} />;
  return (
    <DriftBadge
      status={stale?.degree ?? (asset.unreadFiles ? 'partial' : 'fresh')}
      comparedAt={comparedAt}
      behind={page.behind.map(({ input }) => input)}
    />
  );
}

/** The entry beside storage, if they differ. */
export function Stale({ drift }: { readonly drift: UseQueryResult<DriftPage> }): ReactNode {
  if (drift.isError) return <Failure error={drift.error} retry={drift.refetch} />;
  const [stale] = drift.data?.stale ?? [];
  if (!stale)
    return (
      <Notices
        texts={
          drift.data?.unchecked.map(
            ({ reason, refused }) =>
              `${refused ? 'The table cannot be read' : 'Storage could not be checked'}: ${reason}.`,
          ) ?? []
        }
      />
    );
  const { added, removed, changed } = stale.files;
  const paths = (list: readonly string[]): ReactNode => list.length > 0 && <code>{few(list, 3)}</code>;
  const note = stale.advice ?? (
    <>
      The rest of this page shows the entry. <code>cadastre refresh</code> takes what storage has.
    </>
  );
  return (
    <div className="alarming stacking">
      <Section title="The entry no longer matches storage" note={note}>
        <Table
          label="Differences"
          rows={stale.differences}
          columns={[
            { head: 'What', cell: ({ what }) => what },
            { head: 'The entry says', kind: 'wide', cell: ({ entry }) => entry },
            { head: 'Storage has', kind: 'wide', cell: ({ storage }) => <strong>{storage}</strong> },
            { head: 'Degree', kind: 'short', cell: ({ degree }) => degree },
          ]}
        />
        <Facts
          facts={{ 'Files added': paths(added), 'Files removed': paths(removed), 'Files changed': paths(changed) }}
        />
      </Section>
    </div>
  );
}
