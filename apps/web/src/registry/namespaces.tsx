import { grouped } from '@cadastre/core/text';
import type { Namespace } from '@cadastre/registry/model';
import type { ReactNode } from 'react';
import { Facts, Page, Section } from '../components/page.tsx';
import { Failure, Loaded } from '../components/states.tsx';
import type { Column } from '../components/table.tsx';
import { asOf, useGet, useMayWrite } from '../data/registry.ts';
import { href, useParam } from '../router.ts';
import { DeleteButton, NewDatasetButton, NewNamespaceButton } from './changes.tsx';
import { FileCount } from './file-count.tsx';
import { createdText, DATASET_COLUMNS, describing, List, ownerOf } from './parts.tsx';

const COLUMNS: Column<Namespace>[] = [
  { head: 'Namespace', cell: ({ name }) => <a href={href('namespace', { name })}>{name}</a> },
  { head: 'Owner', cell: ownerOf },
  describing,
  { head: 'Created', kind: 'short', cell: createdText },
];

export function NamespacesPage(): ReactNode {
  return (
    <Page
      title="Namespaces"
      lead="Every file, dataset and named query is in one. Its owner decides who writes there."
      actions={<NewNamespaceButton />}
    >
      <div className="card stacking">
        <List path="namespaces" label="Namespaces" columns={COLUMNS}>
          Make one with <code>cadastre namespace create</code>.
        </List>
      </div>
    </Page>
  );
}

export function NamespacePage(): ReactNode {
  const name = useParam('name') ?? '';
  const query = useGet<Namespace>('namespace', { name });
  const counting = useGet<{ files: number; queries: number }>('namespace/counts', { name });
  const [counts, mayWrite] = [counting.data, useMayWrite(name)];
  return (
    <Page
      title={name || 'Namespace'}
      above={<a href={href('namespaces')}>Namespaces</a>}
      lead={query.data?.description}
      actions={<DeleteButton kind="namespace" name={name} namespace={name} />}
    >
      <Loaded query={query}>
        {(namespace) => (
          <>
            <div className="card">
              <Facts
                facts={{
                  Owner: ownerOf(namespace),
                  Created: createdText(namespace),
                  Files: counts && (
                    <FileCount
                      total={counts.files}
                      query={`files where namespace = "${name.replaceAll('"', '\\"')}"`}
                      asOf={asOf(counting)}
                    />
                  ),
                  'Named queries': counts && (
                    <>
                      <a href={href('named-queries', { namespace: name })}>{grouped(counts.queries)}</a>
                      <small>{asOf(counting)}</small>
                    </>
                  ),
                }}
              />
            </div>
            {counting.isError && <Failure error={counting.error} retry={counting.refetch} />}
            <div className="stacking">
              <Section title="Datasets" actions={mayWrite && <NewDatasetButton namespace={name} />}>
                <List path="datasets" params={{ namespace: name }} label="Datasets" columns={DATASET_COLUMNS} hasCounts>
                  <a href={href('query')}>Run a query</a>, and save its result as one.
                </List>
              </Section>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
