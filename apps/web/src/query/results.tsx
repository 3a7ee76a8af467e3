import { messageOf } from '@cadastre/core/errors';
import { byteSize, clipped } from '@cadastre/core/text';
import type { QueryItem, QueryPage, QuerySummary } from '@cadastre/registry/api';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Section } from '../components/page.tsx';
import { Empty, Notices } from '../components/states.tsx';
import { type Column, Pager, Table } from '../components/table.tsx';
import { asOf } from '../data/registry.ts';
import { DATASET_COLUMNS, FILE_COLUMNS, QUERY_COLUMNS, valueIn } from '../registry/parts.tsx';
import { countText } from './summary.ts';

const COLUMNS = { files: FILE_COLUMNS, datasets: DATASET_COLUMNS, queries: QUERY_COLUMNS };
const MOST_KEYS = 40;

interface ResultsProps {
  readonly includeRetired: boolean;
  readonly metadata: boolean;
  readonly page: QueryPage;
  readonly summary: UseQueryResult<QuerySummary>;
}

/** The queried keys come first, and last the bounds, of which a wide table has hundreds. */
function keysOf({ items, queriedKeys = [] }: QueryPage): string[] {
  const found = [...new Set(items.flatMap((item) => Object.keys(item.metadata ?? {})))].sort();
  const queried = queriedKeys.filter((key) => found.includes(key));
  return [...new Set([...queried, ...found.filter((key) => !/^(min|max)\./.test(key)), ...found])];
}

export function Results({ includeRetired, metadata, page, summary }: ResultsProps): ReactNode {
  const keys = metadata ? keysOf(page) : [];
  const extra = keys.slice(0, MOST_KEYS).map(
    (key): Column<QueryItem> => ({
      head: key,
      kind: 'short',
      cell: (item) => <code>{clipped(valueIn(item.metadata ?? {}, key), 60)}</code>,
    }),
  );
  const [name, ...attributes] = COLUMNS[page.kind] as [Column<QueryItem>, ...Column<QueryItem>[]];
  const queried = keys.filter((key) => page.queriedKeys?.includes(key)).length;
  const columns = [name, ...extra.slice(0, queried), ...attributes, ...extra.slice(queried)];
  const [isFiles, total] = [page.kind === 'files', summary.data];
  const note = [
    total && `${isFiles ? `${byteSize(Number(total.total_size))} in all,` : 'Counted'} ${asOf(summary)}.`,
    page.seed !== undefined && `Shuffled with the seed ${page.seed}.`,
    keys.length > MOST_KEYS && `The first ${MOST_KEYS} keys are shown.`,
  ];
  return (
    <>
      <Notices texts={page.warnings} />
      {summary.isError && (
        <div className="notice bad" role="alert">
          <p className="message">The result could not be counted. {messageOf(summary.error)}</p>
          <button type="button" onClick={() => summary.refetch()}>
            Try again
          </button>
        </div>
      )}
      <div className={keys.length ? 'sprawling' : 'stacking'}>
        <Section title={total ? countText(total) : 'Result'} note={note.filter(Boolean).join(' ')}>
          {page.items.length === 0 ? (
            <Empty title="Nothing matches.">
              {page.warnings.length ? 'See the warning above.' : 'Loosen a condition.'}
              {isFiles && !includeRetired && ' Retired files are left out unless you include them.'}
            </Empty>
          ) : (
            <>
              <Table label="Result" columns={columns} rows={page.items} />
              <Pager page={page} total={total?.count} />
            </>
          )}
        </Section>
      </div>
    </>
  );
}
