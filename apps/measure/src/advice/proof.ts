import type { Proof } from '@cadastre/advisor/advice/prove';
import { count } from '@cadastre/core/text';
import { layoutText, percent } from '@cadastre/cost/layout-text';
import type { Block } from '@cadastre/output/document';

const rounded = (ms: number): number => Number(ms.toFixed(1));

function savingLines({ trials }: Proof): string[] {
  const [present, advised] = [trials.find((one) => one.present), trials.find((one) => one.advised)];
  if (!present || !advised || present === advised) return [];
  const saved = (before: number, after: number): string => percent(before - after, before);
  const heldBack =
    present.heldBackMs && advised.heldBackMs
      ? `, and ${saved(present.heldBackMs, advised.heldBackMs)} on the queries that were held back`
      : '';
  return [`It saved ${saved(present.measuredMs, advised.measuredMs)} of the time${heldBack}.`];
}

export function proofBlocks(proof: Proof): Block[] {
  const { trials, rounds, rankCorrelation, advisedToFastest, notes } = proof;
  const standing =
    advisedToFastest === 1 ? 'was the fastest' : `took ${percent(advisedToFastest - 1, 1)} longer than the fastest`;
  return [
    {
      head: ['Predicted cost', 'Measured ms', 'Write ms', 'Runs to repay', 'Files', 'Timed'],
      rows: trials.map((trial) => [
        trial.predicted,
        rounded(trial.measuredMs),
        trial.writeMs && Math.round(trial.writeMs),
        trial.present ? null : (trial.runsToRepay ?? 'never'),
        trial.files,
        `${layoutText(trial)}${trial.present ? ' (in use)' : trial.advised ? ' (advised)' : ''}`,
      ]),
    },
    {
      items: [
        `Medians of ${count(rounds, 'round')} on local disk. The advised layout ${standing}.`,
        ...savingLines(proof),
        ...(rankCorrelation === null
          ? []
          : [`Rank correlation of predicted and measured: ${rankCorrelation.toFixed(2)}.`]),
        ...notes,
      ],
    },
  ];
}
