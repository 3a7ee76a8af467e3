import { changesText } from '@cadastre/contract/version-text';
import { count, grouped, shellWord } from '@cadastre/core/text';
import type { AssetDetail, Commits } from '@cadastre/views/schemas/detail';
import type { ReactNode } from 'react';
import { Badge, None } from '../components/badges.tsx';
import { Section } from '../components/page.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { Table } from '../components/table.tsx';
import { useCatalog } from '../data/catalog.ts';
import { moment } from '../format.ts';

const TITLE = 'Versions';
const MOST_SHOWN = 14;

function KeptVersions({ name, versions }: AssetDetail): ReactNode {
  const shown = versions.filter(({ current }, i) => current || i < MOST_SHOWN);
  const note = shown.length < versions.length && (
    <>
      <code>cadastre show {shellWord(name)}</code> lists all {grouped(versions.length)}.
    </>
  );
  return (
    <Section title={TITLE} note={note}>
      <Table
        label={TITLE}
        rows={shown}
        columns={[
          {
            head: 'Version',
            kind: 'short',
            cell: ({ number, current, releases }) => (
              <>
                {number} {current && <Badge tone="accent">current</Badge>}
                {releases.length > 0 && <small>{releases.map((release) => `v${release}`).join(', ')}</small>}
              </>
            ),
          },
          { head: 'Published', kind: 'short', cell: ({ publishedAt }) => moment(publishedAt) },
          { head: 'Rows', kind: 'number', cell: ({ rows }) => grouped(rows) },
          { head: 'What changed', kind: 'wide', cell: ({ changes }) => changesText(changes) },
        ]}
      />
    </Section>
  );
}

function commitText(commit: Commits['commits'][number]): string {
  const { filesAdded, filesRemoved, rowsAdded, rowsRemoved, deletes, changesSchema } = commit;
  const files = (verb: string, total: number | null, rows: number | null) =>
    total && `${verb} ${count(total, 'file')}${rows === null ? '' : ` with ${count(rows, 'row')}`}`;
  const parts = [
    changesSchema === null ? 'changed the schema or properties' : changesSchema && 'changed the schema',
    files('added', filesAdded, rowsAdded),
    files('removed', filesRemoved, rowsRemoved),
    deletes && (deletes > 0 ? `added ${count(deletes, 'row delete')}` : `undid ${count(-deletes, 'row delete')}`),
  ];
  return parts.filter(Boolean).join('; ') || (filesAdded === null ? 'not recorded' : 'no data');
}

function TableCommits({ name }: AssetDetail): ReactNode {
  const query = useCatalog('asset/commits', { name });
  const note = query.data?.commits[0] && `The last ones in its metadata, as read at ${moment(query.data.readAt)}.`;
  return (
    <Section title={TITLE} note={note}>
      <Loaded query={query}>
        {({ commits, problem }) =>
          commits.length === 0 ? (
            <Empty title={problem ? `They could not be read: ${problem}.` : 'Its metadata lists none.'} />
          ) : (
            <Table
              label={TITLE}
              rows={commits}
              columns={[
                { head: 'Version', kind: 'short', cell: ({ version }) => version },
                { head: 'Committed', kind: 'short', cell: ({ at }) => (at ? moment(at) : <None />) },
                { head: 'Operation', cell: ({ operation }) => operation ?? <None /> },
                { head: 'What changed', kind: 'wide', cell: commitText },
              ]}
            />
          )
        }
      </Loaded>
    </Section>
  );
}

/** Of a product, those that `publish` keeps. Of a Delta or Iceberg table, those in its own metadata. */
export function Versions(asset: AssetDetail): ReactNode {
  if (asset.versions.length === 0 && !asset.hasCommits) return null;
  return <div className="stacking">{asset.hasCommits ? <TableCommits {...asset} /> : <KeptVersions {...asset} />}</div>;
}
