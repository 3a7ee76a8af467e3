import type { ArrangementFigures, Figures } from '@cadastre/advisor/evaluate';
import type { Measurement, Staleness } from '@cadastre/advisor/measure';
import { count, few, grouped } from '@cadastre/core/text';
import type { Ranking } from '@cadastre/cost/compare';
import { keyText } from '@cadastre/cost/key';
import { constantText } from '@cadastre/cost/price';
import type { Block } from '@cadastre/output/document';
import { searchBlocks } from './search-report.ts';

/** The rest are in the JSON and the CSV. */
export const MOST_STORES = 30;

export function storeText({ name, label }: { name: string; label?: string }): string {
  return label ? `${name} (${label})` : name;
}

export function overview(figures: Figures): Block[] {
  const { rows, format, arrangements } = figures;
  const all = Object.entries(arrangements);
  const [questions, mixes] = [Object.keys(all[0]?.[1].costs ?? {}), Object.keys(all[0]?.[1].mixes ?? {})];
  return [
    { heading: 'Arrangements' },
    `${count(rows, 'row')} in a ${format} format. Cost = cells + c × files. ${constantText(figures)}`,
    {
      head: ['Arrangement', 'Deciding parties', 'Layouts touched', 'Addresses', 'Files', ...questions],
      rows: all.map(([name, one]) => [
        name,
        one.decidingParties,
        one.layoutsTouched,
        one.addresses,
        one.files,
        ...Object.values(one.costs),
      ]),
    },
    {
      head: ['Arrangement', ...mixes.flatMap((mix) => [`Mix ${mix}`, 'Cost'])],
      rows: all.map(([name, one]) => [
        name,
        ...Object.values(one.mixes).flatMap(({ cells, files, cost }) => [
          `${grouped(cells)} + ${grouped(files)}c`,
          cost,
        ]),
      ]),
    },
  ];
}

export function perStore(arrangement: string, { stores, costs }: ArrangementFigures): Block[] {
  if (stores.length < 2) return [];
  const rest = stores.length - MOST_STORES;
  return [
    { heading: `Stores of ${arrangement}` },
    {
      head: [
        'Store',
        'Key',
        'Rows',
        'Files',
        ...Object.keys(costs).flatMap((question) => [`${question}: files`, 'cost']),
      ],
      rows: stores
        .slice(0, MOST_STORES)
        .map(({ name, label, key, unmeasured, rows, files, questions }) => [
          storeText({ name, label }),
          `${keyText(key)}${unmeasured ? ' (unmeasured)' : ''}`,
          rows,
          files,
          ...Object.values(questions).flatMap((price) => [price.files, price.cost]),
        ]),
    },
    rest > 0 ? `${count(rest, 'more store')} can be seen with --json or --format csv.` : '',
  ];
}

function rankingText({ between, holds, cheaper, flipsWithConstant, flipsWithMix }: Ranking): string[] {
  const pair = between.join(' and ');
  if (holds) {
    const verb = Object.values(cheaper).flat().includes(null) ? 'never costs more' : 'is cheaper';
    return [
      `Holds: ${holds} ${verb} than ${between.find((name) => name !== holds)}, at every swept constant in every mix.`,
    ];
  }
  const steady = Object.entries(cheaper).flatMap(([mix, winners]) =>
    winners[0] && winners.every((name) => name === winners[0])
      ? `Holds in mix ${mix}: of ${pair}, ${winners[0]} is cheaper at every swept constant.`
      : [],
  );
  const flips = [
    ...flipsWithConstant.map((mix) => `Flips with the constant: ${pair}, in mix ${mix}.`),
    ...(flipsWithMix.length ? [`Flips with the mix: ${pair}, at c = ${flipsWithMix.map(grouped).join(' / ')}.`] : []),
  ];
  const isTie = Object.values(cheaper)
    .flat()
    .every((name) => name === null);
  if (isTie) return [`Ties: ${pair} cost the same at every swept constant in every mix.`];
  return [...steady, ...(flips.length ? flips : [`Flips when both the mix and the constant change: ${pair}.`])];
}

export function comparison({ arrangements, sweep, breakEven, rankings }: Figures): Block[] {
  const names = Object.keys(arrangements);
  const [mixes, constants] = [new Set(sweep.map(({ mix }) => mix)), new Set(sweep.map(({ constant }) => constant))];
  const rows = [...mixes].flatMap((mix) =>
    [...constants].map((constant) => {
      const points = sweep.filter((point) => point.mix === mix && point.constant === constant);
      const least = Math.min(...points.map(({ cost }) => cost));
      const cheapest = points.flatMap(({ arrangement, cost }) => (cost === least ? arrangement : []));
      const costs = names.map((name) => points.find(({ arrangement }) => arrangement === name)?.cost);
      return [mix, constant, ...costs, cheapest.join(', ')];
    }),
  );
  const swept: Block[] = [
    { heading: 'Sweep of the file constant' },
    { head: ['Mix', 'c', ...names, 'Cheapest'], rows },
  ];
  if (names.length < 2) return swept;
  const points = breakEven.map(({ mix, between, constant, exact, cheaperBelow }) => [
    mix,
    between.join(', '),
    Number.isInteger(constant) ? grouped(constant) : `${exact} ≈ ${grouped(Number(constant.toFixed(2)))}`,
    cheaperBelow,
  ]);
  return [
    ...swept,
    { heading: 'Break-even' },
    points.length
      ? { head: ['Mix', 'Between', 'Same cost at c', 'Cheaper below'], rows: points }
      : 'No two arrangements change places at any constant.',
    { heading: 'Rankings' },
    { items: rankings.flatMap(rankingText) },
  ];
}

export function staleness({ entries, stale, unchecked, behind = [], unmeasured }: Staleness): Block[] {
  return [
    { heading: 'Stale entries in the workspace now' },
    { head: ['Entries', ...Object.keys(stale), 'unchecked'], rows: [[entries, ...Object.values(stale), unchecked]] },
    behind.length
      ? `Behind their inputs: ${few(
          behind.map(({ asset, input }) => `${asset} (${input})`),
          12,
        )}.`
      : '',
    unmeasured.length
      ? `Unmeasured, because they declare no questions that their key was chosen for: ${few(unmeasured, 12)}.`
      : '',
  ];
}

/** A measurement for people to read, on a terminal or as Markdown. */
export function reportOf(measurement: Measurement): Block[] {
  const { arrangements, search, workspace } = measurement;
  return [
    ...overview(measurement),
    ...Object.entries(arrangements).flatMap(([name, figures]) => perStore(name, figures)),
    ...comparison(measurement),
    ...(search ? searchBlocks(search) : []),
    ...(workspace ? staleness(workspace) : []),
  ];
}
