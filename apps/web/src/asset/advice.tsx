import { count, grouped, shellWord } from '@cadastre/core/text';
import { definitionLines, LAYOUT_PARTS, layoutText, percent, repartitionCommand } from '@cadastre/cost/layout-text';
import type { ShownAdvice } from '@cadastre/views/schemas/advice';
import type { AssetDetail } from '@cadastre/views/schemas/detail';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Snippet } from '../components/controls.tsx';
import { Facts, Section } from '../components/page.tsx';
import { Empty, Failure, Notice } from '../components/states.tsx';
import { get } from '../data/http.ts';
import { SITE_WRITTEN } from '../data/source.ts';
import { moment, whole } from '../format.ts';

interface Advised {
  readonly asset: AssetDetail;
  readonly advice: ShownAdvice;
}

function NextStep({ asset: { name, package: from, hasCommits }, advice: { verdict, advised } }: Advised): ReactNode {
  if (from) return <Snippet label="Define" text={definitionLines(advised).join('\n')} />;
  if (hasCommits) {
    return (
      <p>
        Its own engine has to rewrite it. <code>cadastre advise {shellWord(name)}</code> prints the statements for that.
      </p>
    );
  }
  const command = verdict === 'compact' ? `cadastre compact ${shellWord(name)}` : repartitionCommand(name, advised);
  return <Snippet label="Apply" text={`${command} --apply`} />;
}

function Verdict({ asset, advice }: Advised): ReactNode {
  const { verdict, present, advised, presentCost, saving, runsToRepay, contributions = {} } = advice;
  const inUse = { 'In use': <code>{layoutText(present)}</code>, 'Cost of a run': `${whole(presentCost)} cells` };
  if (verdict === 'keep') return <Facts facts={{ Advice: 'Keep the layout in use', ...inUse }} />;
  const parts = Object.entries(LAYOUT_PARTS).flatMap(([part, title]) =>
    contributions[part] ? `${title} ${percent(contributions[part], presentCost)}` : [],
  );
  return (
    <>
      <Facts
        facts={{
          Saving: <strong className="figure">{percent(saving, presentCost)}</strong>,
          Advised: verdict === 'compact' ? 'Compaction is enough' : <code>{layoutText(advised)}</code>,
          'In use': inUse['In use'],
          'Cost of a run': `${whole(presentCost - saving)} cells, from ${whole(presentCost)}`,
          'Repaid after': runsToRepay !== null && `about ${count(runsToRepay, 'run')}`,
          'What saves it': parts.join(' · '),
        }}
      />
      <div className="inset">
        <NextStep asset={asset} advice={advice} />
      </div>
    </>
  );
}

/** Advice reads the table's rows, so the page shows the last that was given, and works out more only when asked. */
export function Advice(asset: AssetDetail): ReactNode {
  const { name } = asset;
  const asking = useMutation({ mutationFn: () => get<ShownAdvice>('advice', { name }) });
  const advice = asking.data ?? asset.advice;
  const note =
    advice &&
    `For ${count(advice.queries, 'query', 'queries')} of ${advice.workload}, worked out at ${moment(advice.advisedAt)}. ` +
      `A file counts as ${grouped(advice.fileConstant)} cells.`;
  const button = !SITE_WRITTEN && (
    <button type="button" aria-disabled={asking.isPending} onClick={() => asking.isPending || asking.mutate()}>
      {asking.isPending
        ? 'Reading its rows…'
        : `Advise on ${asset.package && !asset.unmeasured ? 'its questions' : 'the query log'}`}
    </button>
  );
  return (
    <Section title="Layout advice" note={note} actions={button}>
      {asking.isError && <Failure error={asking.error} />}
      {advice?.isOutdated && <Notice>The asset has changed since this advice was given.</Notice>}
      {advice ? (
        <Verdict asset={asset} advice={advice} />
      ) : (
        <Empty title="It has had no advice yet.">
          <code>cadastre advise {shellWord(name)}</code> finds its fastest layout, and the outcome shows here.
        </Empty>
      )}
    </Section>
  );
}
