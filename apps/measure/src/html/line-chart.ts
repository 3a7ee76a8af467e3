import type { Figures } from '@cadastre/advisor/evaluate';
import { grouped } from '@cadastre/core/text';
import { priceOf } from '@cadastre/cost/price';
import { escaped, figureHtml, seriesClass } from './markup.ts';

const [WIDTH, HEIGHT] = [480, 320];
const PLOT = { left: 58, right: WIDTH - 22, top: 26, bottom: HEIGHT - 44 };
/** A crossing further out than this many times the sweep would squeeze the swept part out of sight. */
const MOST_STRETCH = 3;
const MOST_LABELS = 6;

/** Round numbers from zero to just past a value. */
function ticksTo(most: number): number[] {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 5) / 5));
  const step = unit * ([1, 2, 5].find((factor) => most / (unit * factor) <= 6) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, i) => i * step);
}

function tickText(value: number): string {
  const power = value < 1_000_000 ? 0 : Math.min(4, Math.floor(Math.log10(value) / 3));
  return `${grouped(value / 1000 ** power)}${['', 'k', 'M', 'G', 'T'][power]}`;
}

/** Each arrangement's cost in a mix as a line in the file constant, with the points where two cross. */
export function costChart({ arrangements, sweep, breakEven, fileConstant }: Figures, mix: string): string {
  const lines = Object.entries(arrangements).map(([name, { mixes }]) => ({
    name,
    costAt: (constant: number): number => priceOf(mixes[mix] ?? { cells: 0, files: 0 }, constant).cost,
  }));
  const swept = sweep.reduce((most, { constant }) => Math.max(most, constant), fileConstant);
  const crossings = breakEven.filter((point) => point.mix === mix && point.constant <= swept * MOST_STRETCH);
  const across = ticksTo(Math.max(swept, ...crossings.map(({ constant }) => constant * 1.1)));
  const right = across.at(-1) ?? 1;
  const up = ticksTo(Math.max(...lines.map(({ costAt }) => costAt(right))));
  const x = (constant: number): number => Math.round(PLOT.left + (constant / right) * (PLOT.right - PLOT.left));
  const y = (cost: number): number => Math.round(PLOT.bottom - (cost / (up.at(-1) ?? 1)) * (PLOT.bottom - PLOT.top));
  const line = (kind: string, x1: number, y1: number, x2: number, y2: number, title = ''): string =>
    `<line class="${kind}" x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}">${title && `<title>${escaped(title)}</title>`}</line>`;
  const text = (words: string, left: number, top: number, anchor: string, kind = 'tick'): string =>
    `<text class="${kind}" x="${left}" y="${top}" text-anchor="${anchor}">${escaped(words)}</text>`;

  const parts = [
    ...up.flatMap((cost) => [
      line('grid', PLOT.left, y(cost), PLOT.right, y(cost)),
      text(tickText(cost), PLOT.left - 8, y(cost) + 4, 'end'),
    ]),
    ...across.map((constant) => text(tickText(constant), x(constant), PLOT.bottom + 18, 'middle')),
    text('File constant c', (PLOT.left + PLOT.right) / 2, HEIGHT - 4, 'middle'),
    line('now', x(fileConstant), PLOT.top - 4, x(fileConstant), PLOT.bottom),
    text(`c = ${grouped(fileConstant)}`, x(fileConstant), PLOT.top - 10, 'middle'),
    ...lines.map(({ name, costAt }, i) =>
      line(`cost ${seriesClass(i)}`, x(0), y(costAt(0)), x(right), y(costAt(right)), name),
    ),
    ...crossings.flatMap(({ between, constant, exact }) => {
      const cost = lines.find(({ name }) => name === between[0])?.costAt(constant) ?? 0;
      const title = escaped(`${between.join(' and ')} break even at c = ${exact}`);
      const label = text(grouped(Number(constant.toFixed(1))), x(constant), y(cost) - 11, 'middle', 'label');
      return [
        `<circle class="crossing" cx="${x(constant)}" cy="${y(cost)}" r="5"><title>${title}</title></circle>`,
        crossings.length <= MOST_LABELS ? label : '',
      ];
    }),
  ];
  const caption = `Mix ${mix}`;
  const svg = `<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${escaped(`${caption}: cost against the file constant`)}">${parts.join('\n')}</svg>`;
  return figureHtml(caption, Object.keys(arrangements), svg);
}
