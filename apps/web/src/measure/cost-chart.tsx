import type { BreakEven } from '@cadastre/cost/compare';
import { priceOf } from '@cadastre/cost/price';
import { crossingsOn, tickText } from '@cadastre/views/cost-chart';
import { dot, line, type PlotOptions, ruleX, text } from '@observablehq/plot';
import type { ReactNode } from 'react';
import { Chart } from '../components/chart.tsx';
import type { PricedArrangement } from './pricing.ts';

const DASHES = ['', '7 4', '2 4', '10 3 2 3'];
const SERIES = 6;
const MARGINS = { marginLeft: 56, marginRight: 24, marginTop: 26 };
const TICKS = { ticks: 5, tickSize: 0, tickFormat: tickText };
const TICK_PIXELS = 130;
const AT_CROSSING = { x: 'constant', y: 'cost' };

const strokeOf = (place: number) => ({
  stroke: `var(--series-${place % SERIES})`,
  strokeDasharray: DASHES[place % DASHES.length] || undefined,
});

/** A piece of an arrangement's line, to show beside its name. */
export function Swatch({ place }: { readonly place: number }): ReactNode {
  return (
    <svg className="swatch" width="26" height="10" aria-hidden="true">
      <line x2="26" y1="5" y2="5" strokeWidth="3" {...strokeOf(place)} />
    </svg>
  );
}

interface CostChartProps {
  readonly arrangements: readonly PricedArrangement[];
  readonly crossings: readonly BreakEven[];
  readonly constant: number;
  /** Of the axis of constants. */
  readonly end: number;
}

export function CostChart({ arrangements, crossings, constant, end }: CostChartProps): ReactNode {
  const pointOf = ({ price }: PricedArrangement, x: number): [number, number] => [x, priceOf(price, x).cost];
  const work = new Map(arrangements.map(({ name, price }) => [name, price]));
  const options = (width: number): PlotOptions => {
    const marked = crossingsOn({ end, pixels: width - MARGINS.marginLeft - MARGINS.marginRight }, crossings, work);
    return {
      height: 280,
      ...MARGINS,
      x: { ...TICKS, ticks: Math.min(TICKS.ticks, width / TICK_PIXELS), domain: [0, end], label: null },
      y: { ...TICKS, zero: true, nice: true, grid: true, label: 'Cost', labelArrow: false },
      marks: [
        ruleX([constant], { strokeOpacity: 0.5 }),
        ...arrangements.flatMap((one) => [
          line([pointOf(one, 0), pointOf(one, end)], { strokeWidth: 2.5, ...strokeOf(one.place) }),
          dot([pointOf(one, constant)], { r: 4.5, fill: strokeOf(one.place).stroke }),
        ]),
        dot(marked, {
          ...AT_CROSSING,
          r: 5,
          symbol: 'diamond',
          stroke: 'var(--text)',
          fill: 'var(--surface)',
          ariaDescription: 'break-even',
        }),
        text(marked, {
          ...AT_CROSSING,
          text: 'label',
          dy: -16,
          fill: 'var(--text)',
          stroke: 'var(--surface)',
          strokeWidth: 4,
        }),
      ],
    };
  };
  return <Chart label="The cost of each arrangement against the file constant" options={options} />;
}
