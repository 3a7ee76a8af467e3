import { noticesOf } from '@cadastre/contract/notices';
import type { AssetFormat } from '@cadastre/contract/survey';
import { byteSize, count, few } from '@cadastre/core/text';
import type { AssetDetail } from '@cadastre/views/schemas/detail';
import type { ReactNode } from 'react';
import { ChecksBadge, None, When } from '../components/badges.tsx';
import { Facts, Page } from '../components/page.tsx';
import { Loaded, Notices } from '../components/states.tsx';
import { useCatalog } from '../data/catalog.ts';
import { href, useParam } from '../router.ts';
import { Advice } from './advice.tsx';
import { Columns } from './columns.tsx';
import { contractFacts, contractNotices, healthFacts } from './contract-facts.tsx';
import { CoverageMap } from './coverage.tsx';
import { DriftNow, Stale } from './drift.tsx';
import { History } from './history.tsx';
import { Lineage } from './lineage.tsx';
import { Partitions } from './partitions.tsx';
import { Rules } from './rules.tsx';
import { Usage } from './usage.tsx';
import { Versions } from './versions.tsx';

const FORMATS: Record<AssetFormat, { table?: string; files: string }> = {
  parquet: { files: 'Parquet' },
  csv: { files: 'CSV' },
  jsonl: { files: 'JSON Lines' },
  delta: { table: 'Delta table', files: 'Parquet' },
  iceberg: { table: 'Iceberg table', files: 'Parquet' },
};

function Format({ format, package: from, partitionKey, files, deletedRows }: AssetDetail): ReactNode {
  const { table, files: kind } = FORMATS[format ?? 'parquet'];
  return (
    <>
      {table ?? (from ? 'Published product' : partitionKey.length ? 'Partitioned folders' : 'Plain files')}
      <small>
        {count(files, `${kind} file`)}
        {deletedRows > 0 && `, which also hold ${count(deletedRows, 'deleted row')}`}
      </small>
    </>
  );
}

function Body({ asset }: { readonly asset: AssetDetail }): ReactNode {
  const { name, package: from, partitionKey, contract, findings, failed, error } = asset;
  const drift = useCatalog('drift', { asset: name });
  const matches = drift.data?.entries === 1 && drift.data.stale.length + drift.data.unchecked.length === 0;
  const measuredAt = (matches && drift.data?.comparedAt) || asset.verifiedAt;
  const facts = {
    ...contractFacts(asset),
    Version: from?.version,
    Subject: asset.subject !== name && asset.subject,
    Format: <Format {...asset} />,
    Key: partitionKey.length ? <code>{partitionKey.join(', ')}</code> : <None>none</None>,
    Size: (
      <>
        {count(asset.rows ?? 0, 'row')}, {byteSize(asset.bytes)}
        {measuredAt ? <When at={measuredAt} /> : <small>as its manifest says</small>}
      </>
    ),
  };
  const health = { ...healthFacts(asset), Drift: <DriftNow asset={asset} page={drift.data} /> };
  const behind = drift.data?.entries ? drift.data.behind.map(({ input }) => input) : asset.behind;
  const warnings = [
    ...behind.map((input) => `Its input ${input} has changed since this was made. Publish it again.`),
    ...noticesOf(name, contract, asset.deprecated, new Date()),
    ...contractNotices(asset),
    ...(error ? [`The last refresh kept this entry as it was: ${error}`] : []),
    ...findings.flatMap(({ code, message }) => (code === 'unread-files' ? [] : `${message}.`)),
    ...(failed.length
      ? [
          `${count(failed.length, 'file')} cannot be read: ${few(
            failed.map(({ path, reason }) => (path === reason ? path : `${path} (${reason})`)),
            3,
            '; ',
          )}.`,
        ]
      : []),
  ];
  return (
    <>
      <div className="card">
        <Facts facts={facts} />
        <Facts facts={health} />
      </div>
      <Stale drift={drift} />
      <Notices texts={warnings} />
      <Columns {...asset} />
      <Rules {...asset} />
      <Partitions {...asset} measuredAt={measuredAt} />
      <CoverageMap {...asset} measuredAt={measuredAt} />
      <History {...asset} />
      <Versions {...asset} />
      <Lineage {...asset} behind={behind} />
      <Advice {...asset} />
      <Usage {...asset} />
    </>
  );
}

/** A table that was never read has no figures to show. */
function Refused({ asset }: { readonly asset: AssetDetail }): ReactNode {
  const drift = useCatalog('drift', { asset: asset.name });
  const facts = {
    ...contractFacts(asset),
    Location: <code>{asset.location}</code>,
    Checks: <ChecksBadge checks={asset.checks} />,
    Drift: <DriftNow asset={asset} page={drift.data} />,
  };
  return (
    <>
      <div className="card">
        <Facts facts={facts} />
      </div>
      <Notices texts={[`The last scan could not read this table: ${asset.error}.`]} />
      {drift.data?.stale[0] && <Stale drift={drift} />}
      <Lineage {...asset} />
    </>
  );
}

export function AssetPage(): ReactNode {
  const name = useParam('name') ?? '';
  const query = useCatalog('asset', { name });
  return (
    <Page
      title={query.data?.name ?? (name || 'Asset')}
      above={<a href={href('')}>Assets</a>}
      lead={query.data?.description}
    >
      <Loaded query={query}>{(asset) => (asset.refused ? <Refused asset={asset} /> : <Body asset={asset} />)}</Loaded>
    </Page>
  );
}
