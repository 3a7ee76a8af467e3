import { byteSize, count, few } from '@cadastre/core/text';
import type { Overview } from '@cadastre/views/schemas/assets';
import type { ReactNode } from 'react';
import { Page, Section } from '../components/page.tsx';
import { Empty, Loaded, Notice } from '../components/states.tsx';
import { useCatalog } from '../data/catalog.ts';
import { SITE_WRITTEN } from '../data/source.ts';
import { period } from '../format.ts';
import { Assets } from './assets.tsx';
import { NeedsAttention } from './attention.tsx';
import { useComparison } from './compare.tsx';
import { Tiles } from './concerns.tsx';

function totalsOf({ assets, rows, files, bytes, verified }: Overview): string {
  return [
    `${count(assets, 'asset')} with ${count(rows, 'row')} in ${count(files, 'file')}, ${byteSize(bytes)} in all.`,
    verified.newest ? `Storage last had these figures ${period(verified)}.` : [],
    verified.never
      ? `The figures of ${count(verified.never, 'product')} come from manifests, and have not been seen in storage.`
      : [],
  ]
    .flat()
    .join(' ');
}

function Body(overview: Overview): ReactNode {
  const { assets, problems, owners } = overview;
  return (
    <>
      {problems.length > 0 && (
        <Notice>
          <p>
            Some entity files have mistakes, so their contracts are left out. <code>cadastre validate</code> lists them.
          </p>
          <p className="message">{few(problems, 3, '\n')}</p>
        </Notice>
      )}
      {assets + owners.length > 0 && (
        <>
          <Tiles {...overview} />
          <NeedsAttention overview={overview} />
        </>
      )}
      {assets > 0 ? (
        <div className="stacking">
          <Section title="Assets" note={totalsOf(overview)}>
            <Assets />
          </Section>
        </div>
      ) : (
        <Empty title="The catalog is empty.">
          Run <code>cadastre scan &lt;path&gt;</code> on a lake, or <code>cadastre build</code> to gather published
          products.
        </Empty>
      )}
    </>
  );
}

export function OverviewPage(): ReactNode {
  const overview = useCatalog('overview', {});
  const assets = overview.data?.assets ?? 0;
  const { button, outcome } = useComparison(assets);
  return (
    <Page title="Overview" actions={!SITE_WRITTEN && assets > 0 && button}>
      {outcome}
      <Loaded query={overview}>{(data) => <Body {...data} />}</Loaded>
    </Page>
  );
}
