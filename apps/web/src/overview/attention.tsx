import { sum } from '@cadastre/core/collections';
import { count, few, grouped } from '@cadastre/core/text';
import type { Attention, Overview } from '@cadastre/views/schemas/assets';
import type { AttentionQuery } from '@cadastre/views/select';
import type { ReactNode } from 'react';
import { Badge, None, TableName, When } from '../components/badges.tsx';
import { Choice, refine } from '../components/controls.tsx';
import { Page, Section } from '../components/page.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { type Column, Pager, Table } from '../components/table.tsx';
import { useCatalog } from '../data/catalog.ts';
import { PAGE_SIZE } from '../data/source.ts';
import { period } from '../format.ts';
import { href, useParam } from '../router.ts';
import { CONCERNS, Tiles, useConcern } from './concerns.tsx';

const TITLE = 'Needs attention';
const ON_OVERVIEW = 6;

const COLUMNS: Column<Attention>[] = [
  {
    head: 'Table',
    cell: ({ name, asset }) => (
      <strong className="long-name">
        <TableName name={name} asset={asset} />
      </strong>
    ),
  },
  {
    head: 'Owner',
    cell: ({ owner, contact }) => (
      <>
        {owner ?? <None>no owner</None>}
        {contact && <small>{contact}</small>}
      </>
    ),
  },
  {
    head: 'What is wrong',
    kind: 'wide',
    cell: ({ problems }) => (
      <ul className="problems">
        {problems.map(({ concern, text, at }) => (
          <li key={concern}>
            <Badge tone={CONCERNS[concern].tone}>{CONCERNS[concern].word}</Badge> <span>{text}.</span> <When at={at} />
          </li>
        ))}
      </ul>
    ),
  },
];

function useAttentionQuery(): AttentionQuery {
  return { concern: useConcern(), owner: useParam('owner'), unowned: useParam('unowned') === 'true' || undefined };
}

function Owners({ owners }: Overview): ReactNode {
  const { owner, unowned } = useAttentionQuery();
  // Options go by their places, since any text may be an owner's name.
  const place = owners.findIndex((one) => one.owner === (unowned ? null : owner));
  const options = owners.map((one, i) => [`${i}`, `${one.owner ?? 'no owner'} (${grouped(one.tables)})`] as const);
  const choose = (value: string): void => {
    const chosen = value ? owners[Number(value)] : undefined;
    refine({ owner: chosen?.owner, unowned: chosen?.owner === null || null });
  };
  return (
    <Choice
      label="Owner"
      value={place < 0 ? '' : `${place}`}
      options={[['', 'anyone'], ...options]}
      onChange={choose}
    />
  );
}

function summaryOf({ owners, checks }: Overview): string {
  const whose = owners.map(
    ({ owner, tables }) => `${grouped(tables)} ${owner === null ? 'with no owner' : `of ${owner}`}`,
  );
  const total = sum(owners, ({ tables }) => tables);
  return [
    total ? `${count(total, 'table')}: ${few(whose, 4)}.` : [],
    checks.newest ? `Checks last ran ${period(checks)}.` : 'No checks have been run. "cadastre check" runs them.',
  ]
    .flat()
    .join(' ');
}

/** The overview has the worst few, and leads to the page that has them all. */
export function NeedsAttention({ overview, whole }: { readonly overview: Overview; readonly whole?: true }): ReactNode {
  const [query, cursor] = [useAttentionQuery(), useParam('cursor')];
  const paging = whole ? { cursor, limit: PAGE_SIZE } : { limit: ON_OVERVIEW };
  const list = useCatalog('attention', { ...query, ...paging }, { keep: true });
  const hasAny = overview.owners.length > 0;
  return (
    <div className="stacking">
      <Section title={whole ? 'Tables' : TITLE} note={summaryOf(overview)} actions={hasAny && <Owners {...overview} />}>
        <Loaded query={list}>
          {(page) =>
            page.total === 0 ? (
              <Empty title={hasAny ? 'No table matches this filter.' : 'Nothing is known to be wrong.'}>
                {hasAny && <a href={href(whole ? 'attention' : '')}>Show every problem</a>}
              </Empty>
            ) : (
              <>
                <Table label={TITLE} columns={COLUMNS} rows={page.items} />
                {whole && <Pager page={page} total={page.total} />}
                {!whole && page.next && (
                  <p className="pager">
                    <a href={href('attention', { ...query })}>Show all {count(page.total, 'table')}</a>
                  </p>
                )}
              </>
            )
          }
        </Loaded>
      </Section>
    </div>
  );
}

export function AttentionPage(): ReactNode {
  return (
    <Page
      title={TITLE}
      above={<a href={href('')}>Overview</a>}
      lead="Every table that something is known to be wrong with, the worst first."
    >
      <Loaded query={useCatalog('overview', {})}>
        {(overview) => (
          <>
            <Tiles {...overview} />
            <NeedsAttention overview={overview} whole />
          </>
        )}
      </Loaded>
    </Page>
  );
}
