import { byteSize, count, few } from '@cadastre/core/text';
import type { Listed } from '@cadastre/views/select';
import type { ReactNode } from 'react';
import { Badge, ChecksBadge, DriftBadge, FreshnessBadge, None, TableName } from '../components/badges.tsx';
import { Choice, refine, SearchBox } from '../components/controls.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { type Column, Pager, Table } from '../components/table.tsx';
import { useCatalog } from '../data/catalog.ts';
import { PAGE_SIZE } from '../data/source.ts';
import { compact } from '../format.ts';
import { href, useChoice, useParam } from '../router.ts';
import { useConcern } from './concerns.tsx';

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
    cell: ({ status, comparedAt, behind }) => <DriftBadge {...{ status, comparedAt, behind }} />,
  },
];

export function Assets(): ReactNode {
  const [q, cursor, concern] = [useParam('q'), useParam('cursor'), useConcern()];
  const chosen = useChoice('order', ['name', 'size']);
  const order = chosen ?? (q ? undefined : 'health');
  const assets = useCatalog('assets', { q, concern, order, cursor, limit: PAGE_SIZE }, { keep: true });
  return (
    <>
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
    </>
  );
}
