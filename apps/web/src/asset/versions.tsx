import { changesText } from '@cadastre/contract/version-text';
import { grouped } from '@cadastre/core/text';
import type { AssetDetail } from '@cadastre/views/schemas/assets';
import type { ReactNode } from 'react';
import { Badge } from '../components/badges.tsx';
import { Section } from '../components/page.tsx';
import { Table } from '../components/table.tsx';
import { moment } from '../format.ts';

const MOST_SHOWN = 14;

export function Versions({ name, versions }: AssetDetail): ReactNode {
  if (versions.length === 0) return null;
  const shown = versions.filter(({ current }, i) => current || i < MOST_SHOWN);
  const note = shown.length < versions.length && (
    <>
      <code>cadastre show {name}</code> lists all {grouped(versions.length)}.
    </>
  );
  return (
    <div className="stacking">
      <Section title="Kept versions" note={note}>
        <Table
          label="Versions"
          rows={shown}
          columns={[
            {
              head: 'Version',
              kind: 'short',
              cell: ({ number, current }) => (
                <>
                  {number} {current && <Badge tone="accent">current</Badge>}
                </>
              ),
            },
            { head: 'Published', kind: 'short', cell: ({ publishedAt }) => moment(publishedAt) },
            { head: 'Rows', kind: 'number', cell: ({ rows }) => grouped(rows) },
            { head: 'What changed', kind: 'wide', cell: ({ changes }) => changesText(changes) },
          ]}
        />
      </Section>
    </div>
  );
}
