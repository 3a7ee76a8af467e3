import { noticesOf } from '@cadastre/contract/notices';
import type { TableDetail } from '@cadastre/views/schemas/detail';
import type { ReactNode } from 'react';
import { Facts, Page } from '../components/page.tsx';
import { Loaded, Notice, Notices } from '../components/states.tsx';
import { useCatalog } from '../data/catalog.ts';
import { href, useParam } from '../router.ts';
import { Columns } from './columns.tsx';
import { contractFacts, contractNotices, healthFacts } from './contract-facts.tsx';
import { History } from './history.tsx';
import { Lineage } from './lineage.tsx';
import { Rules } from './rules.tsx';

function whatItIs({ kind, contract, name }: TableDetail): ReactNode {
  const { file, lakehouse } = contract?.sources ?? {};
  if (kind === 'asset') return <a href={href('asset', { name })}>An asset, with a page of its own</a>;
  if (kind === 'union') return 'A union of the assets that it is made from';
  if (!contract) return 'A table outside the catalog, which contracts or lineage events name';
  if (file) return 'A reference table, which is read from its file at each use';
  return lakehouse ? 'A contract whose table has no entry' : 'A contract with no rows that Cadastre can read';
}

function Body(table: TableDetail): ReactNode {
  const { name, kind, contract } = table;
  const columns = contract?.fields.map(({ name, data_type, description }) => ({ name, type: data_type, description }));
  const missing = kind === 'reference' && contract?.sources?.lakehouse?.table;
  return (
    <>
      <div className="card">
        <Facts facts={{ Kind: whatItIs(table), ...(contract && { ...contractFacts(table), ...healthFacts(table) }) }} />
      </div>
      {missing && (
        <Notice>
          <p>The catalog has no asset named {missing}. Scan the table, or correct or remove its entity file.</p>
        </Notice>
      )}
      <Notices texts={[...noticesOf(name, contract, null, new Date()), ...contractNotices(table)]} />
      {columns && <Columns {...table} columns={columns} partitionKey={[]} />}
      <Rules {...table} />
      {contract && <History {...table} />}
      <Lineage {...table} />
    </>
  );
}

/** The page of a table that has no entry. */
export function TablePage(): ReactNode {
  const name = useParam('name') ?? '';
  const query = useCatalog('table', { name });
  return (
    <Page
      title={query.data?.name ?? (name || 'Table')}
      above={<a href={href('')}>Overview</a>}
      lead={query.data?.contract?.description}
    >
      <Loaded query={query}>{(table) => <Body {...table} />}</Loaded>
    </Page>
  );
}
