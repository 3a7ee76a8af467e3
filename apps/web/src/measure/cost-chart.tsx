import type { BreakEven } from '@cadastre/cost/compare';
import { priceOf } from '@cadastre/cost/price';
import { dot, line, ruleX, text } from '@observablehq/plot';
import type { ReactNode } from 'react';
import { Chart } from '../components/chart.tsx';
import { whole } from '../format.ts';
import type { Tried } from './pricing.ts';

const DASHES = ['', '7 4', '2 4', '10 3 2 3'];
const SERIES = 6;
const LABEL_PIXELS = 48;

const tickFormat = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 }).format;

/** The points that have room for a label. They come from left to right. */
function apart(points: readonly [number, number][], gap: number): [number, number][] {
  const kept: [number, number][] = [];
  for (const point of points) if (point[0] - (kept.at(-1)?.[0] ?? -Infinity) > gap) kept.push(point);
  return kept;
}

const strokeOf = (place: number) => ({
  stroke: `var(--series-${place % SERIES})`,
  strokeDasharray: DASHES[place % DASHES.length] || undefined,
});

/** A piece of an arrangement's line, to stand beside its name. */
export function Swatch({ place }: { readonly place: number }): ReactNode {
  return (
    <svg className="swatch" width="26" height="10" aria-hidden="true">
      <line x2="26" y1="5" y2="5" strokeWidth="3" {...strokeOf(place)} />
    </svg>
  );
}

interface CostChartProps {
  readonly arrangements: readonly Tried[];
  readonly crossings: readonly BreakEven[];
  readonly constant: number;
  readonly most: number;
}

export function CostChart({ arrangements, crossings, constant, most }: CostChartProps): ReactNode {
  const pointOf = ({ price }: Tried, x: number): [number, number] => [x, priceOf(price, x).cost];
  const marked = crossings
    .filter((one) => one.constant <= most)
    .flatMap((one) =>
      arrangements.filter(({ name }) => name === one.between[0]).map((first) => pointOf(first, one.constant)),
    );
  return (
    <Chart
      label="The cost of each arrangement against the file constant"
      options={(width) => ({
        height: 280,
        marginLeft: 56,
        marginRight: 24,
        marginTop: 26,
        x: { domain: [0, most], label: null, ticks: 5, tickSize: 0, tickFormat },
        y: {
          zero: true,
          nice: true,
          grid: true,
          label: 'Cost',
          labelArrow: false,
          ticks: 5,
          tickSize: 0,
          tickFormat,
        },
        marks: [
          ruleX([constant], { strokeOpacity: 0.5 }),
          ...arrangements.flatMap((one) => [
            line([pointOf(one, 0), pointOf(one, most)], { strokeWidth: 2.5, ...strokeOf(one.place) }),
            dot([pointOf(one, constant)], { r: 4.5, fill: strokeOf(one.place).stroke }),
          ]),
          dot(marked, {
            r: 5,
            symbol: 'diamond',
            stroke: 'var(--text)',
            fill: 'var(--surface)',
            ariaDescription: 'break-even',
          }),
          text(apart(marked, (most * LABEL_PIXELS) / width), {
            text: ([x]) => whole(x),
            dy: -16,
            fill: 'var(--text)',
            stroke: 'var(--surface)',
            strokeWidth: 4,
          }),
        ],
      })}
    />
  );
}
