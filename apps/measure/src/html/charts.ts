import type { Figures } from '@cadastre/advisor/evaluate';
import { grouped } from '@cadastre/core/text';
import { priceOf } from '@cadastre/cost/price';
import { axisEnd, crossingsOn, tickText } from '@cadastre/views/cost-chart';
import { escaped, figureHtml, seriesClass } from './markup.ts';

const [WIDTH, HEIGHT] = [480, 320];
const PLOT = { left: 66, right: WIDTH - 22, top: 26, bottom: HEIGHT - 44 };

/** Round numbers from zero to just past a value. */
function ticksTo(most: number): number[] {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 5) / 5));
  const step = unit * ([1, 2, 5].find((factor) => most / (unit * factor) <= 6) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, i) => i * step);
}

/** Each arrangement's cost in a mix as a line in the file constant, with the points where two cross. */
export function costChart({ arrangements, sweep, breakEven, fileConstant }: Figures, mix: string): string {
  const work = new Map(
    Object.entries(arrangements).map(([name, { mixes }]) => [name, mixes[mix] ?? { cells: 0, files: 0 }]),
  );
  const breakEvens = breakEven.filter((point) => point.mix === mix);
  const across = ticksTo(axisEnd([fileConstant, ...sweep.map(({ constant }) => constant)], breakEvens));
  const end = across.at(-1) ?? 1;
  const up = ticksTo(Math.max(...[...work.values()].map((one) => priceOf(one, end).cost)));
  const x = (constant: number): number => Math.round(PLOT.left + (constant / end) * (PLOT.right - PLOT.left));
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
    ...[...work].map(([name, one], i) =>
      line(`cost ${seriesClass(i)}`, x(0), y(priceOf(one, 0).cost), x(end), y(priceOf(one, end).cost), name),
    ),
    ...crossingsOn({ end, pixels: PLOT.right - PLOT.left }, breakEvens, work).flatMap((crossing) => {
      const { between, constant, exact, cost, label } = crossing;
      const title = escaped(`${between.join(' and ')} break even at c = ${exact}`);
      return [
        `<circle class="crossing" cx="${x(constant)}" cy="${y(cost)}" r="5"><title>${title}</title></circle>`,
        label ? text(label, x(constant), y(cost) - 11, 'middle', 'label') : '',
      ];
    }),
  ];
  const caption = `Mix ${mix}`;
  const svg = `<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${escaped(`${caption}: cost against the file constant`)}">${parts.join('\n')}</svg>`;
  return figureHtml(caption, Object.keys(arrangements), svg);
}

export interface Bars {
  readonly label: string;
  /** One for each series. */
  readonly values: readonly number[];
}

/** Horizontal bars, so that long names wrap as text does. `most` is the value that fills the width. */
export function barChart(caption: string, series: readonly string[], groups: readonly Bars[], most?: number): string {
  const full = Math.max(1, most ?? Math.max(...groups.flatMap(({ values }) => values)));
  const bar = (value: number, i: number): string =>
    `<div><i class="${seriesClass(i)}" style="width:${((80 * value) / full).toFixed(1)}%"></i>${escaped(value)}</div>`;
  const rows = groups.map(({ label, values }) => `<dt>${escaped(label)}</dt><dd>${values.map(bar).join('')}</dd>`);
  return figureHtml(caption, series, `<dl class="bars">${rows.join('\n')}</dl>`);
}
