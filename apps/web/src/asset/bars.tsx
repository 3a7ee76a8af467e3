import { byteSize, clipped, count } from '@cadastre/core/text';
import { barY, ruleY } from '@observablehq/plot';
import type { ReactNode } from 'react';
import { Chart, everyNth, labelWidth } from '../components/chart.tsx';
import { compact } from '../format.ts';

const MOST_LETTERS = 22;

export interface Bar {
  readonly label: string;
  readonly files: number;
  readonly rows: number;
  readonly bytes: number;
  /** Only a period has it. */
  readonly anomaly?: 'missing' | 'size' | null;
}

interface BarsProps {
  readonly bars: readonly Bar[];
  readonly measure: 'rows' | 'bytes';
  /** What one bar stands for. */
  readonly unit: string;
}

const titleOf = ({ label, rows, bytes, files, anomaly }: Bar): string =>
  rows === 0
    ? `${label}: ${anomaly ? 'missing' : 'no rows'}`
    : `${label}: ${count(rows, 'row')}, ${byteSize(bytes)} in ${count(files, 'file')}${anomaly ? ', unusual' : ''}`;

/** A period that is empty or unusual has a band behind it, since its bar may be too short to show a colour. */
export function Bars({ bars, measure, unit }: BarsProps): ReactNode {
  const placed = bars.map((bar, place) => ({ ...bar, place }));
  const room = labelWidth(
    bars.map(({ label }) => label),
    MOST_LETTERS,
  );
  const top = Math.max(1, ...bars.map((bar) => bar[measure]));
  const common = { x: 'place', title: titleOf, shapeRendering: 'crispEdges' };
  const bandOf = ({ anomaly }: Bar): string =>
    anomaly === 'missing' ? 'var(--bad)' : anomaly ? 'var(--series-1)' : 'var(--edge)';
  return (
    <Chart
      label={`The ${measure} in each of ${count(bars.length, unit)}`}
      options={(width) => ({
        height: 190,
        marginTop: 10,
        marginLeft: 62,
        marginRight: Math.max(8, room / 2 - width / bars.length / 2),
        x: {
          type: 'band',
          round: false,
          padding: bars.length < 6 ? 0.5 : width / bars.length > 8 ? 0.2 : 0,
          label: null,
          tickSize: 0,
          ticks: everyNth(placed, (width - 90) / room).map(({ place }) => place),
          tickFormat: (place: number) => clipped(bars[place]?.label ?? '', MOST_LETTERS),
        },
        y: {
          label: null,
          grid: true,
          ticks: Math.min(4, top),
          tickSize: 0,
          tickFormat: measure === 'rows' ? compact : byteSize,
        },
        color: { type: 'identity' },
        marks: [
          barY(
            placed.filter(({ anomaly, rows }) => anomaly || (anomaly === null && rows === 0)),
            { ...common, y1: 0, y2: top, fill: bandOf, fillOpacity: 0.3 },
          ),
          barY(
            placed.filter(({ rows }) => rows > 0),
            { ...common, y: measure, fill: ({ anomaly }) => (anomaly ? 'var(--series-1)' : 'var(--series-0)') },
          ),
          ruleY([0], { strokeOpacity: 0.4 }),
        ],
      })}
    />
  );
}
