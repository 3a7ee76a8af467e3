import { grouped } from '@cadastre/core/text';
import type { GlossaryColumn } from '@cadastre/views/schemas/assets';
import type { ReactNode } from 'react';
import { Badge, None, TableNames } from '../components/badges.tsx';
import { Choice, refine, SearchBox, Toggle } from '../components/controls.tsx';
import { Page } from '../components/page.tsx';
import { ReadAt } from '../components/read-at.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { type Column, Pager, Table } from '../components/table.tsx';
import { useCatalog } from '../data/catalog.ts';
import { PAGE_SIZE } from '../data/source.ts';
import { href, useParam } from '../router.ts';

const SHOWN_TABLES = 3;

const COLUMNS: Column<GlossaryColumn>[] = [
  {
    head: 'Column',
    cell: ({ name, personal }) => (
      <>
        <code className="name">{name}</code> {personal && <Badge tone="warn">personal</Badge>}
      </>
    ),
  },
  { head: 'Type', cell: ({ type }) => <code>{type}</code> },
  { head: 'Semantic type', kind: 'short', cell: ({ semanticType }) => semanticType ?? <None /> },
  { head: 'Meaning', kind: 'wide', cell: ({ description }) => description ?? <None /> },
  {
    head: 'Tables',
    kind: 'wide',
    cell: ({ name, tables, tableCount }) => (
      <>
        <TableNames tables={tables.slice(0, SHOWN_TABLES)} />
        {tableCount > SHOWN_TABLES && (
          <small>
            <a href={href('', { q: name })}>and {grouped(tableCount - SHOWN_TABLES)} more</a>
          </small>
        )}
      </>
    ),
  },
];

export function GlossaryPage(): ReactNode {
  const [q, semanticType, cursor] = [useParam('q'), useParam('semanticType'), useParam('cursor')];
  const personal = useParam('personal') === 'true' || undefined;
  const types = useCatalog('overview', {}).data?.semanticTypes ?? [];
  const columns = useCatalog('columns', { q, personal, semanticType, cursor, limit: PAGE_SIZE }, { keep: true });
  return (
    <Page
      title="Glossary"
      lead={
        <>
          Every column, once for each type and meaning that tables give it.
          <ReadAt query={columns} />
        </>
      }
    >
      <div className="card stacking">
        <div className="toolbar">
          <SearchBox label="Search columns and meanings" />
          <Choice
            label="Semantic type"
            value={semanticType ?? ''}
            options={[['', 'any'], ...types]}
            onChange={(semanticType) => refine({ semanticType })}
          />
          <Toggle label="Personal data only" checked={!!personal} onChange={(on) => refine({ personal: on || null })} />
        </div>
        <Loaded query={columns}>
          {(page) =>
            page.total === 0 ? (
              <Empty title="No column matches.">
                Meanings and personal-data flags come from contracts. <code>cadastre entity draft &lt;asset&gt;</code>{' '}
                writes a first one.
              </Empty>
            ) : (
              <>
                <Table label="Columns" columns={COLUMNS} rows={page.items} />
                <Pager page={page} total={page.total} />
              </>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}
