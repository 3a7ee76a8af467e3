import { byteSize, count, few, grouped } from '@cadastre/core/text';
import type { Concern, DriftPage, Overview } from '@cadastre/views/schemas/assets';
import type { Listed } from '@cadastre/views/select';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Badge, ChecksBadge, DriftBadge, FreshnessBadge, None, TableName } from '../components/badges.tsx';
import { Choice, refine, SearchBox } from '../components/controls.tsx';
import { Page } from '../components/page.tsx';
import { Empty, Failure, Loaded, Notice } from '../components/states.tsx';
import { type Column, Pager, Table } from '../components/table.tsx';
import { useCatalog } from '../data/catalog.ts';
import { get } from '../data/http.ts';
import { PAGE_SIZE, SITE_WRITTEN } from '../data/source.ts';
import { compact } from '../format.ts';
import { href, useChoice, useParam } from '../router.ts';

const CONCERNS: Record<Concern, string> = {
  failing: 'Failing checks',
  late: 'Late',
  behind: 'Behind inputs',
  stale: 'Stale entries',
  unreadable: 'Unreadable',
  unchecked: 'Unreachable',
};
const KINDS = Object.keys(CONCERNS) as Concern[];

const COLUMNS: Column<Listed>[] = [
  {
    head: 'Asset',
    kind: 'wide',
    cell: ({ name, package: from, description, matches, refused, error, deprecated }) => (
      <>
        <strong>
          <TableName name={name} />
        </strong>
        {from && <span className="version">v{from.version}</span>} {deprecated && <Badge tone="warn">deprecated</Badge>}
        {description && <small className="clamped">{description}</small>}
        {refused && <small className="clamped">{error}</small>}
        {matches && <small className="match">Found in {few(matches, 3)}</small>}
      </>
    ),
  },
  { head: 'Owner', cell: ({ owner }) => owner ?? <None /> },
  {
    head: 'Key',
    cell: ({ partitionKey, refused }) =>
      partitionKey.length ? <code>{partitionKey.join(', ')}</code> : <None>{refused ? undefined : 'none'}</None>,
  },
  {
    head: 'Size',
    kind: 'number',
    cell: ({ bytes, rows, files }) =>
      rows === null ? (
        <None>not known</None>
      ) : (
        <>
          {byteSize(bytes)}
          <small>
            {compact(rows)} {rows === 1 ? 'row' : 'rows'}, {count(files, 'file')}
          </small>
        </>
      ),
  },
  { head: 'Freshness', kind: 'short', cell: ({ freshness }) => <FreshnessBadge freshness={freshness} /> },
  { head: 'Checks', kind: 'short', cell: ({ checks }) => <ChecksBadge checks={checks} /> },
  {
    head: 'Drift',
    kind: 'short',
    cell: ({ status, verifiedAt, behind }) => <DriftBadge {...{ status, verifiedAt, behind }} />,
  },
];

function Tiles({ assets, concerns }: Overview): ReactNode {
  const chosen = useChoice('concern', KINDS);
  const tiles = [
    [undefined, 'Assets', assets] as const,
    ...KINDS.map((one) => [one, CONCERNS[one], concerns[one]] as const),
  ];
  return (
    <div className="tiles">
      {tiles.map(([concern, label, total]) => (
        <button
          key={label}
          type="button"
          className={
            concern && total > 0 ? `tile ${concern === 'unchecked' || concern === 'behind' ? 'warn' : 'bad'}` : 'tile'
          }
          aria-pressed={concern === chosen}
          onClick={() => refine({ concern })}
        >
          <span>{label}</span> <b>{grouped(total)}</b>
        </button>
      ))}
    </div>
  );
}

function Assets(): ReactNode {
  const [q, cursor, concern] = [useParam('q'), useParam('cursor'), useChoice('concern', KINDS)];
  const chosen = useChoice('order', ['name', 'size']);
  const order = chosen ?? (q ? undefined : 'health');
  const assets = useCatalog('assets', { q, concern, order, cursor, limit: PAGE_SIZE }, { keep: true });
  return (
    <div className="card stacking">
      <div className="toolbar">
        <SearchBox label="Search assets, columns and descriptions" />
        <Choice
          label="Order"
          value={chosen ?? ''}
          options={[['', q ? 'best match' : 'problems first'], 'name', 'size']}
          onChange={(order) => refine({ order })}
        />
      </div>
      <Loaded query={assets}>
        {(page) =>
          page.total === 0 ? (
            <Empty title={q ? `No asset has “${q}”.` : 'No asset has this problem.'}>
              {q && 'Try fewer or shorter words, or '}
              <a href={href('')}>{q ? 'show' : 'Show'} every asset</a>.
            </Empty>
          ) : (
            <>
              <Table label="Assets" columns={COLUMNS} rows={page.items} />
              <Pager page={page} total={page.total} />
            </>
          )
        }
      </Loaded>
    </div>
  );
}

export function OverviewPage(): ReactNode {
  const [overview, client] = [useCatalog('overview', {}), useQueryClient()];
  const [compared, setCompared] = useState(0);
  const compare = useMutation({
    async mutationFn(): Promise<void> {
      setCompared(0);
      for (let cursor: string | null = ''; cursor !== null; ) {
        const page: DriftPage = await get('drift', { cursor, limit: 250 });
        setCompared((before) => before + page.entries);
        cursor = page.next;
      }
    },
    onSettled: () => client.invalidateQueries(),
  });
  const { assets = 0, rows = 0, files = 0, bytes = 0, problems = [] } = overview.data ?? {};
  const button = (
    <button type="button" disabled={compare.isPending} onClick={() => compare.mutate()}>
      {compare.isPending ? `Compared ${grouped(compared)} of ${grouped(assets)}…` : 'Compare with storage'}
    </button>
  );
  return (
    <Page
      title="Overview"
      lead={
        assets
          ? `${count(rows, 'row')} in ${count(files, 'file')}, ${byteSize(bytes)} in all.`
          : 'Every asset, and its health.'
      }
      actions={!SITE_WRITTEN && assets > 0 && button}
    >
      {compare.isError && <Failure error={compare.error} />}
      {problems.length > 0 && (
        <Notice>
          <p>
            Some entity files have mistakes, so their contracts are left out. <code>cadastre validate</code> lists them.
          </p>
          <p className="message">{few(problems, 3, '\n')}</p>
        </Notice>
      )}
      {overview.isError ? (
        <Failure error={overview.error} retry={overview.refetch} />
      ) : overview.data?.assets === 0 ? (
        <Empty title="The catalog is empty.">
          Run <code>cadastre scan &lt;path&gt;</code> on a lake, or <code>cadastre build</code> to gather published
          products.
        </Empty>
      ) : (
        <>
          {overview.data && <Tiles {...overview.data} />}
          <Assets />
        </>
      )}
    </Page>
  );
}
