import { escaped, figureHtml, seriesClass } from './markup.ts';

export interface Bars {
  readonly label: string;
  /** One for each series. */
  readonly values: readonly number[];
}

/** Bars that lie down, so that long names wrap as text does. `most` is the value that fills the width. */
export function barChart(caption: string, series: readonly string[], groups: readonly Bars[], most?: number): string {
  const full = Math.max(1, most ?? Math.max(...groups.flatMap(({ values }) => values)));
  const bar = (value: number, i: number): string =>
    `<div><i class="${seriesClass(i)}" style="width:${((80 * value) / full).toFixed(1)}%"></i>${escaped(value)}</div>`;
  const rows = groups.map(({ label, values }) => `<dt>${escaped(label)}</dt><dd>${values.map(bar).join('')}</dd>`);
  return figureHtml(caption, series, `<dl class="bars">${rows.join('\n')}</dl>`);
}
