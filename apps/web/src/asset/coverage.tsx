import { valuesOf } from '@cadastre/contract/coverage';
import { valueText } from '@cadastre/contract/values';
import { groupBy } from '@cadastre/core/collections';
import { clipped, count, grouped } from '@cadastre/core/text';
import { withGaps } from '@cadastre/views/gaps';
import { cell } from '@observablehq/plot';
import type { ReactNode } from 'react';
import { Chart, everyNth, labelWidth } from '../components/chart.tsx';
import { Choice } from '../components/controls.tsx';
import { Section } from '../components/page.tsx';
import { changed, go, useChoice } from '../router.ts';
import { asOf, type Measured } from './measured.ts';

/** With more, a cell would be only a pixel or two wide. The last values are kept: for times, those are the newest. */
const MOST = { across: 400, down: 40, letters: 16 };

export function CoverageMap({ combinations: { dimensions, values, total }, measuredAt }: Measured): ReactNode {
  const axes = dimensions
    .map((dimension, place) => ({
      ...dimension,
      place,
      labels: withGaps(dimension, valuesOf({ dimensions, combinations: values }, dimension), MOST.across),
    }))
    .sort((a, b) => b.labels.length - a.labels.length);
  const names = axes.map(({ name }) => name);
  const [wantedAcross, wantedDown] = [useChoice('across', names), useChoice('down', names)];
  const across = axes.find(({ name }) => name === wantedAcross) ?? axes[0];
  if (!across || values.length === 0) return null;
  const rest = axes.filter((axis) => axis !== across);
  const down = rest.find(({ name }) => name === wantedDown) ?? rest[0];
  const [xs, ys] = [across.labels.slice(-MOST.across), down?.labels.slice(-MOST.down) ?? ['']];
  const placeOf = (row: (typeof values)[number]) => [
    valueText(row[across.place] ?? null),
    down ? valueText(row[down.place] ?? null) : '',
  ];
  const held = groupBy(values, (row) => JSON.stringify(placeOf(row)));
  const cells = xs.flatMap((x) => ys.map((y) => ({ x, y, held: held.get(JSON.stringify([x, y]))?.length ?? 0 })));
  const fullest = cells.reduce((most, one) => Math.max(most, one.held), 1);
  const filled = cells.filter((one) => one.held > 0).length;
  const isCut = values.length < total || xs.length < across.labels.length || ys.length < (down?.labels.length ?? 0);
  const note =
    `${count(total, names.length > 1 ? 'combination' : 'value')} of ${names.join(', ')}, ${asOf(measuredAt)}.` +
    (filled < cells.length ? ' Grey cells hold no rows.' : '') +
    (fullest > 1 ? ' Stronger cells hold more.' : '') +
    (isCut ? ' Only a part is shown.' : '');
  const choices = axes.length > 1 && (
    <>
      <Choice
        label="Across"
        value={across.name}
        options={names}
        onChange={(across) => go(changed({ across }), { replace: true })}
      />
      {rest.length > 1 && (
        <Choice
          label="Down"
          value={down?.name ?? ''}
          options={rest.map(({ name }) => name)}
          onChange={(down) => go(changed({ down }), { replace: true })}
        />
      )}
    </>
  );
  const left = down ? labelWidth(ys, MOST.letters) : 24;
  const short = (label: string): string => clipped(label, MOST.letters);
  return (
    <Section title="Coverage" note={note} actions={choices}>
      <Chart
        label={`Coverage map: ${grouped(filled)} of ${count(cells.length, 'cell')} hold rows`}
        options={(width) => ({
          height: 36 + ys.length * (ys.length > 10 ? 16 : ys.length > 3 ? 28 : 44),
          marginTop: 4,
          marginLeft: left,
          marginRight: 24,
          x: {
            type: 'band',
            domain: xs,
            round: false,
            padding: xs.length < 60 ? 0.1 : 0,
            label: null,
            tickSize: 0,
            tickFormat: short,
            ticks: everyNth(xs, (width - left - 24) / labelWidth(xs, MOST.letters)),
          },
          y: { type: 'band', domain: ys, label: null, tickSize: 0, tickFormat: short },
          opacity: { type: 'identity' },
          color: { type: 'identity' },
          marks: [
            cell(cells, {
              x: 'x',
              y: 'y',
              rx: xs.length < 60 ? 3 : 0,
              shapeRendering: xs.length < 60 ? undefined : 'crispEdges',
              fill: (one) => (one.held ? 'var(--series-0)' : 'var(--line)'),
              fillOpacity: (one) => (one.held ? 0.4 + (0.6 * one.held) / fullest : 1),
              title: (one) =>
                `${across.name}=${one.x}${down ? `, ${down.name}=${one.y}` : ''}: ${one.held ? 'held' : 'no rows'}`,
            }),
          ],
        })}
      />
    </Section>
  );
}
