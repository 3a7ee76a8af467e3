import type { MeshAdvice } from '@cadastre/advisor/advise-all';
import { count, grouped } from '@cadastre/core/text';
import { layoutText, percent } from '@cadastre/cost/layout-text';
import type { Block } from '@cadastre/output/document';
import { remarks } from './remarks.ts';

/** The ranking of all assets, for people to read. */
export function meshBlocks({ assets, failed, presentCost, saving, workload }: MeshAdvice): Block[] {
  const read = assets.flatMap(({ layout, ...rest }) => (layout ? { ...rest, layout } : []));
  const unread = assets.length - read.length;
  return [
    { heading: `What a new layout would save on ${workload.source}` },
    {
      head: ['Asset', 'Queries', 'Cost', 'Saving', 'Share', 'Runs to repay', 'Advice'],
      rows: read.map((one) => [
        one.asset,
        one.queries,
        one.presentCost,
        one.saving,
        percent(one.saving, one.presentCost),
        one.runsToRepay,
        one.verdict === 'change' ? layoutText(one.layout) : one.verdict,
      ]),
    },
    {
      items: [
        `Together that is ${percent(saving, presentCost)} of the cost of one run. Costs are in cells.`,
        ...(unread > 0 ? [`Not read by this workload: ${count(unread, 'asset')}.`] : []),
        ...(workload.elsewhere > 0 ? [`Left out for reading only other tables: ${grouped(workload.elsewhere)}.`] : []),
        ...(saving > 0
          ? ['Give advise an asset for the reasons, and add --prove to time them or --apply to write.']
          : []),
      ],
    },
    ...(failed.length > 0
      ? [{ heading: 'Not ranked' }, { items: failed.map(({ asset, reason }) => `${asset}: ${reason}`) }]
      : []),
    ...remarks('Not priced', workload.unpriced),
  ];
}
