import type { Contributions } from '@cadastre/advisor/advice/ranking';
import type { Candidate, StoreAdvice } from '@cadastre/advisor/advice/result';
import { distinct } from '@cadastre/core/collections';
import { count, grouped } from '@cadastre/core/text';
import { LAYOUT_PARTS, layoutText, percent } from '@cadastre/cost/layout-text';
import type { Block } from '@cadastre/output/document';

function tableOf(store: StoreAdvice): Block {
  const { present, compacted, candidates, compared, verdict } = store;
  const labelOf = (one: Candidate): string => {
    if (one === present) return ' (in use)';
    const labels = [
      one === compacted && 'compacted',
      verdict !== 'keep' && layoutText(one) === layoutText(store) && 'advised',
    ];
    return labels.some(Boolean) ? ` (${labels.filter(Boolean).join(', ')})` : '';
  };
  const others = distinct([...(compacted ? [compacted] : []), ...candidates, ...compared], layoutText);
  return {
    head: ['Cost', 'Saving', 'Files', 'Rows read', '× floor', 'Layout'],
    rows: [present, ...others]
      .sort((a, b) => a.cost - b.cost)
      .map((one) => [
        one.cost,
        percent(one.saving, present.cost),
        one.files,
        one.rowsRead ?? null,
        one.timesFloor ? Number(one.timesFloor.toFixed(1)) : null,
        `${one.estimated ? '~ ' : ''}${layoutText(one)}${labelOf(one)}`,
      ]),
  };
}

function verdictLines(store: StoreAdvice): string[] {
  const { verdict, saving, present, runsToRepay, layoutsTried, heldBack, holds, floor = 0 } = store;
  const action = verdict === 'compact' ? 'Compaction is enough' : `Use "${layoutText(store)}"`;
  const [from, to] = [grouped(Math.ceil(holds.from)), holds.to === null ? 'up' : `to ${grouped(Math.floor(holds.to))}`];
  const onHeldBack = heldBack
    ? `On the ${count(heldBack.queries, 'query', 'queries')} that the search did not see, it saves ${percent(heldBack.saving, heldBack.presentCost)}.`
    : 'The workload has too few queries of a kind to hold some back, so the saving may not hold for others.';
  return [
    `The floor is the ${count(floor, 'row')} that a run selects.`,
    ...(verdict === 'keep'
      ? [`Keep the layout in use: none of the ${grouped(layoutsTried)} tried saves enough to be worth a rewrite.`]
      : [
          `${action}: it saves ${percent(saving, present.cost)} a run. About ${count(runsToRepay ?? 0, 'run')} of the workload would repay the rewrite.`,
          onHeldBack,
        ]),
    holds.from === 0 && holds.to === null
      ? 'This holds at every file constant.'
      : `This holds for file constants from ${from} ${to}.`,
  ];
}

/** A store's whole layouts, as the refined model prices them. */
export function layoutBlocks(store: StoreAdvice, contributions: Contributions): Block[] {
  const parts = Object.entries(LAYOUT_PARTS).map(([part, title]) => {
    const saving = contributions[part as keyof Contributions];
    return [title, saving, percent(saving, store.present.cost)];
  });
  return [
    tableOf(store),
    { items: verdictLines(store) },
    store.verdict === 'keep' ? '' : { head: ['Part', 'Saving', 'Share'], rows: parts },
  ];
}
