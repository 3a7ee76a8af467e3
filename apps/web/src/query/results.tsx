import { byteSize, clipped, count, grouped } from '@cadastre/core/text';
import type { QueryItem, QueryPage, QuerySummary } from '@cadastre/registry/api';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Section } from '../components/page.tsx';
import { Empty, Failure, Notices } from '../components/states.tsx';
import { type Column, Pager, Table } from '../components/table.tsx';
import { useAnswer } from '../data/registry.ts';
import { DATASET_COLUMNS, FILE_COLUMNS, QUERY_COLUMNS, valueIn } from '../registry/parts.tsx';
import { download, type Format } from './download.ts';
import { SaveDialog, type Saved } from './save.tsx';

const KINDS = {
  files: { columns: FILE_COLUMNS, one: 'file', many: 'files' },
  datasets: { columns: DATASET_COLUMNS, one: 'dataset', many: 'datasets' },
  queries: { columns: QUERY_COLUMNS, one: 'named query', many: 'named queries' },
};
const MOST_KEYS = 40;

interface ResultsProps {
  readonly asked: { readonly query: string; readonly includeRetired: boolean };
  readonly metadata: boolean;
  readonly page: QueryPage;
}

function Downloads({ asked, metadata }: ResultsProps): ReactNode {
  const [received, setReceived] = useState(0);
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);
  const saving = useMutation({
    mutationFn(format: Format) {
      running.current = new AbortController();
      setReceived(0);
      return download({ ...asked, metadata }, format, running.current.signal, setReceived);
    },
  });
  if (saving.isPending) {
    return (
      <button type="button" onClick={() => running.current?.abort()}>
        Stop downloading ({grouped(received)})
      </button>
    );
  }
  return (
    <>
      {saving.isError && !running.current?.signal.aborted && <Failure error={saving.error} />}
      <button type="button" onClick={() => saving.mutate('csv')}>
        Download CSV
      </button>
      <button type="button" onClick={() => saving.mutate('jsonl')}>
        Download JSON Lines
      </button>
    </>
  );
}

export function Results(props: ResultsProps): ReactNode {
  const { asked, metadata, page } = props;
  // The count comes after the first page, which does not wait for it.
  const summary = useAnswer<QuerySummary>('query/count', asked).data;
  const [saved, setSaved] = useState<Saved>();
  const { columns, one, many } = KINDS[page.kind];
  const keys = metadata ? [...new Set(page.items.flatMap((item) => Object.keys(item.metadata ?? {})))].sort() : [];
  const extra = keys.slice(0, MOST_KEYS).map(
    (key): Column<QueryItem> => ({
      head: key,
      kind: 'short',
      cell: (item) => <code>{clipped(valueIn(item.metadata ?? {}, key), 60)}</code>,
    }),
  );
  const isFiles = page.kind === 'files';
  const note = [
    summary && isFiles && `${byteSize(Number(summary.total_size))} in all.`,
    keys.length > MOST_KEYS && `The first ${MOST_KEYS} keys are shown.`,
  ];
  const actions = (
    <>
      {page.items.length > 0 && <Downloads {...props} />}
      <button type="button" onClick={() => setSaved('named query')}>
        Save query
      </button>
      {isFiles && (
        <button type="button" onClick={() => setSaved('dataset')}>
          Save as dataset
        </button>
      )}
    </>
  );
  return (
    <>
      <Notices texts={page.warnings} />
      <div className={keys.length ? 'sprawling' : 'stacking'}>
        <Section
          title={summary ? count(summary.count, one, many) : 'Result'}
          note={note.filter(Boolean).join(' ')}
          actions={actions}
        >
          {page.items.length === 0 ? (
            <Empty title="Nothing matches.">Loosen a condition, or check the names of the datasets and keys.</Empty>
          ) : (
            <>
              <Table label="Result" columns={[...(columns as Column<QueryItem>[]), ...extra]} rows={page.items} />
              <Pager page={page} total={summary?.count} />
            </>
          )}
        </Section>
      </div>
      {saved && <SaveDialog as={saved} asked={asked} onClose={() => setSaved(undefined)} />}
    </>
  );
}
