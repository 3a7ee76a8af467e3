import { grouped } from '@cadastre/core/text';
import type { BreakEven } from '@cadastre/cost/compare';
import { priceOf, type Work } from '@cadastre/cost/price';

// What the chart of cost against the file constant shows. The HTML report and the web app each draw it in their own way.

/** A break-even point further out than this many times the swept range would squeeze that range out of sight. */
const MOST_STRETCH = 3;
/** Leaves room to the right of the last break-even point. */
const MARGIN = 1.15;
const LABEL_PIXELS = 48;

export interface Crossing extends BreakEven {
  readonly cost: number;
  /** Left out where it would overlap the label before it. */
  readonly label?: string;
}

/** Where the axis of constants ends: past the swept constants, and past the break-even points near them. */
export function axisEnd(swept: readonly number[], breakEvens: readonly BreakEven[]): number {
  const most = swept.reduce((a, b) => Math.max(a, b), 10);
  const near = breakEvens.filter(({ constant }) => constant <= most * MOST_STRETCH);
  return Math.max(most, ...near.map(({ constant }) => Math.ceil(constant * MARGIN)));
}

/** The break-even points on an axis that runs from zero to `end` over some pixels, from left to right. */
export function crossingsOn(
  { end, pixels }: { readonly end: number; readonly pixels: number },
  breakEvens: readonly BreakEven[],
  work: ReadonlyMap<string, Work>,
): Crossing[] {
  let lastLabel = -Infinity;
  const shown = breakEvens.filter(({ constant }) => constant <= end).sort((a, b) => a.constant - b.constant);
  return shown.map((point) => {
    const { constant, between } = point;
    const { cost } = priceOf(work.get(between[0]) as Work, constant);
    if (((constant - lastLabel) / end) * pixels < LABEL_PIXELS) return { ...point, cost };
    lastLabel = constant;
    return { ...point, cost, label: constantLabel(constant) };
  });
}

export function constantLabel(constant: number): string {
  return grouped(Number(constant.toFixed(1)));
}

export function tickText(value: number): string {
  const power = value < 1_000_000 ? 0 : Math.min(4, Math.floor(Math.log10(value) / 3));
  return `${grouped(value / 1000 ** power)}${['', 'k', 'M', 'G', 'T'][power]}`;
}
