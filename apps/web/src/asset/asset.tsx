import { noticesOf } from '@cadastre/contract/notices';
import { columnsText, targetText } from '@cadastre/contract/table-rules';
import { byteSize, count, few, grouped } from '@cadastre/core/text';
import type { AssetDetail } from '@cadastre/views/schemas/assets';
import type { ReactNode } from 'react';
import { ChecksBadge, FreshnessBadge, None, TableNames } from '../components/badges.tsx';
import { Facts, Page, Section } from '../components/page.tsx';
import { Loaded, Notices } from '../components/states.tsx';
import { useCatalog } from '../data/catalog.ts';
import { href, useParam } from '../router.ts';
import { Columns } from './columns.tsx';
import { CoverageMap } from './coverage.tsx';
import { DriftNow, Stale } from './drift.tsx';
import { History } from './history.tsx';
import { Partitions } from './partitions.tsx';
import { Usage } from './usage.tsx';
import { Versions } from './versions.tsx';

const MOST_LINKS = 30;

function Neighbours({ name, upstream, downstream, contract }: AssetDetail): ReactNode {
  const side = (tables: AssetDetail['upstream']): ReactNode =>
    tables.length === 0 ? (
      <None>nothing known</None>
    ) : (
      <>
        <TableNames tables={tables.slice(0, MOST_LINKS)} />
        {tables.length > MOST_LINKS && <None>and {grouped(tables.length - MOST_LINKS)} more</None>}
      </>
    );
  const related = (contract?.relationships ?? []).map(
    (one) => `${columnsText(one.source_column)} → ${targetText(one)}`,
  );
  const links = (
    <>
      <a href={href('lineage', { focus: name })}>Lineage</a>
      <a href={href('relationships', { focus: name })}>Relationships</a>
    </>
  );
  return (
    <Section title="Upstream and downstream" actions={links}>
      <Facts facts={{ 'Made from': side(upstream), Feeds: side(downstream), 'Refers to': few(related, MOST_LINKS) }} />
    </Section>
  );
}

function Body({ asset }: { readonly asset: AssetDetail }): ReactNode {
  const { name, package: from, partitionKey, contract, findings, failed, error } = asset;
  const drift = useCatalog('drift', { asset: name });
  const facts = {
    Owner: asset.owner ?? <None>none</None>,
    Contact: contract?.contact,
    Version: from?.version,
    Status: contract?.status,
    Tags: contract?.tags?.join(', '),
    Classification: contract?.classification,
    Subject: asset.subject !== name && asset.subject,
    Key: partitionKey.length ? <code>{partitionKey.join(', ')}</code> : <None>none</None>,
    Size: `${count(asset.rows ?? 0, 'row')}, ${byteSize(asset.bytes)}`,
    Files: `${grouped(asset.files)} ${asset.format}`,
    Freshness: <FreshnessBadge freshness={asset.freshness} />,
    Checks: <ChecksBadge checks={asset.checks} />,
    Drift: <DriftNow asset={asset} page={drift.data} />,
  };
  const behind = drift.data?.entries ? drift.data.behind.map(({ input }) => input) : asset.behind;
  const warnings = [
    ...behind.map((input) => `Its input ${input} has changed since this was made. Publish it again.`),
    ...noticesOf(name, contract, asset.deprecated, new Date()),
    ...asset.contractProblems,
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
      </div>
      <Stale drift={drift} />
      <Notices texts={warnings} />
      <Columns {...asset} />
      <div className="pair">
        <CoverageMap {...asset} />
        <Partitions {...asset} />
      </div>
      <History {...asset} />
      <Versions {...asset} />
      <Neighbours {...asset} />
      <Usage {...asset} />
    </>
  );
}

/** A table that was never read has no figures to show. */
function Refused({ asset }: { readonly asset: AssetDetail }): ReactNode {
  const drift = useCatalog('drift', { asset: asset.name });
  const facts = {
    Owner: asset.owner ?? <None>none</None>,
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
      <Neighbours {...asset} />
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
