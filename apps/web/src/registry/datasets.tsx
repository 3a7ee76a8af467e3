import type { QueryPage } from '@cadastre/registry/api';
import type { Dataset, RegistryFile } from '@cadastre/registry/model';
import { filesQueryOf } from '@cadastre/registry/use-cases';
import type { ReactNode } from 'react';
import { Facts, Page, Section } from '../components/page.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { Pager, Table } from '../components/table.tsx';
import { asOf, MESH, namedBy, useAnswer, useGet } from '../data/registry.ts';
import { useSession } from '../data/session.ts';
import { PAGE_SIZE } from '../data/source.ts';
import { moment, mqlName } from '../format.ts';
import { href, useParam } from '../router.ts';
import { DeleteButton, NewDatasetButton } from './changes.tsx';
import { FileCount, filesHref } from './file-count.tsx';
import { createdText, DATASET_COLUMNS, FILE_COLUMNS, Flags, List, MetadataTable, RuleTable } from './parts.tsx';

export function DatasetsPage(): ReactNode {
  const user = useSession().data?.user;
  return (
    <Page
      title="Datasets"
      lead="Named sets of files. Each asset of the catalog is one too, in the namespace mesh."
      actions={user && <NewDatasetButton />}
    >
      <div className="card stacking">
        <List path="datasets" label="Datasets" columns={DATASET_COLUMNS} hasCounts>
          Make one with <code>cadastre dataset create</code>, or save the result of a <a href={href('query')}>query</a>.
        </List>
      </div>
    </Page>
  );
}

export function DatasetLinks({ dids }: { readonly dids: readonly string[] }): ReactNode {
  return (
    <ul className="inline">
      {dids.map((did) => (
        <li key={did}>
          <a href={href('dataset', { did })}>{did}</a>
        </li>
      ))}
    </ul>
  );
}

/** For a namespace that MQL cannot name, the query is one whose refusal the page shows. */
function membersQuery(dataset: Dataset): string {
  try {
    return filesQueryOf(dataset);
  } catch {
    return `files from ${mqlName(dataset.namespace, dataset.name)}`;
  }
}

function Members({ dataset }: { readonly dataset: Dataset }): ReactNode {
  const query = membersQuery(dataset);
  const files = useAnswer<QueryPage>('query', {
    query,
    includeRetired: true,
    cursor: useParam('cursor'),
    limit: PAGE_SIZE,
  });
  return (
    <div className="stacking">
      <Section title="Files" actions={<a href={filesHref(query)}>Open as a query</a>}>
        <Loaded query={files}>
          {(page) =>
            page.items.length === 0 ? (
              <Empty title="It has no files of its own.">
                Add some with <code>cadastre dataset add-files</code>.
              </Empty>
            ) : (
              <>
                <Table label="Files" columns={FILE_COLUMNS} rows={page.items as RegistryFile[]} />
                <Pager page={page} total={dataset.file_count} />
              </>
            )
          }
        </Loaded>
      </Section>
    </div>
  );
}

export function DatasetPage(): ReactNode {
  const did = useParam('did') ?? '';
  const { namespace, name } = namedBy(did);
  const query = useGet<Dataset>('dataset', { did });
  return (
    <Page
      title={did || 'Dataset'}
      above={<a href={href('datasets')}>Datasets</a>}
      lead={query.data?.description}
      actions={query.data && <DeleteButton kind="dataset" name={did} namespace={namespace} />}
    >
      <Loaded query={query}>
        {(dataset) => {
          const { parents = [], children = [], metadata, file_meta_requirements: rules } = dataset;
          const changed = dataset.updated_timestamp ?? dataset.created_timestamp;
          const facts = {
            Namespace: <a href={href('namespace', { name: namespace })}>{namespace}</a>,
            Asset: namespace === MESH && <a href={href('asset', { name })}>{name}</a>,
            Files: <FileCount total={dataset.file_count} query={membersQuery(dataset)} asOf={asOf(query)} />,
            Flags: (dataset.frozen || dataset.monotonic) && <Flags {...dataset} />,
            Created: createdText(dataset),
            'Part of': parents.length > 0 && <DatasetLinks dids={parents} />,
            Subsets: children.length > 0 && <DatasetLinks dids={children} />,
          };
          return (
            <>
              <div className="card">
                <Facts facts={facts} />
              </div>
              {Object.keys(metadata).length > 0 && (
                <MetadataTable
                  metadata={metadata}
                  note={namespace === MESH && `From the catalog, as of ${moment(changed)}.`}
                />
              )}
              {Object.keys(rules).length > 0 && <RuleTable title="Rules for its files" rules={rules} />}
              <Members dataset={dataset} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
