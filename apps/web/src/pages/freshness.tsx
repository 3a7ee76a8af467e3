import { groupBy } from '@cadastre/core/collections';
import type { Freshness } from '@cadastre/views/schemas/checks';
import { shareOfSla } from '@cadastre/views/select';
import type { ReactNode } from 'react';
import { FreshnessVerdict, hasNewSla, None, TableName } from '../components/badges.tsx';
import { Page, Section } from '../components/page.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { type Column, Pager, Table } from '../components/table.tsx';
import { useCatalog } from '../data/catalog.ts';
import { duration, moment } from '../format.ts';
import { useParam } from '../router.ts';

const TITLES = { critical: 'Critical', warning: 'Warning', info: 'For information' };

/** The bar is half full at the SLA, and full at twice the SLA. */
function Gauge(freshness: Freshness): ReactNode {
  if (freshness.ageMinutes === null) return <None />;
  const share = shareOfSla(freshness);
  const tone = hasNewSla(freshness) ? ' warn' : freshness.status === 'failed' ? ' bad' : '';
  return (
    <span className="gauge-line">
      <span className={`gauge${tone}`}>
        <i style={{ width: `${Math.min(100, share * 50)}%` }} />
      </span>
      {share < 2 ? `${Math.round(share * 100)}%` : `${Math.round(share).toLocaleString('en')}×`}
    </span>
  );
}

const COLUMNS: Column<Freshness>[] = [
  {
    head: 'Table',
    kind: 'wide',
    cell: ({ entity, asset, owner }) => (
      <>
        <TableName name={asset ?? entity} asset={asset !== null} />
        <small>{owner}</small>
      </>
    ),
  },
  { head: 'Newest value', kind: 'short', cell: (row) => <FreshnessVerdict {...row} /> },
  {
    head: 'SLA',
    kind: 'short',
    cell: (row) => (
      <>
        {duration(row.checkedSlaMinutes ?? row.slaMinutes)}
        {hasNewSla(row) && (
          <small className="wrapping">It is now {duration(row.slaMinutes)}. Run cadastre check.</small>
        )}
      </>
    ),
  },
  { head: 'Age against SLA', kind: 'short', cell: (row) => <Gauge {...row} /> },
  { head: 'Checked', kind: 'short', cell: ({ ranAt }) => (ranAt ? moment(ranAt) : <None>run cadastre check</None>) },
];

export function FreshnessPage(): ReactNode {
  const freshness = useCatalog('freshness', { cursor: useParam('cursor'), limit: 100 }, { keep: true });
  return (
    <Page
      title="Freshness"
      lead="How old each table's newest value was at its last check, against what its owner promised."
    >
      <Loaded query={freshness}>
        {(page) =>
          page.total === 0 ? (
            <Empty title="No table has an SLA.">
              Add <code>freshness: {'{ sla_minutes: 60 }'}</code> to a contract, mark a column as its{' '}
              <code>freshness_indicator</code>, and run <code>cadastre check</code>.
            </Empty>
          ) : (
            <div className="stack stacking even">
              {[...groupBy(page.items, ({ severity }) => severity)].map(([severity, rows]) => (
                <Section key={severity} title={TITLES[severity]}>
                  <Table label={TITLES[severity]} columns={COLUMNS} rows={rows} />
                </Section>
              ))}
              <Pager page={page} total={page.total} />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
