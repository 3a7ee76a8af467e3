import { valueText } from '@cadastre/contract/values';
import { byteSize, clipped, count, grouped } from '@cadastre/core/text';
import type { AssetDetail } from '@cadastre/views/schemas/assets';
import { barY, ruleY } from '@observablehq/plot';
import type { ReactNode } from 'react';
import { Chart, everyNth, labelWidth } from '../components/chart.tsx';
import { Facts, Section } from '../components/page.tsx';
import { Empty } from '../components/states.tsx';

const TITLE = 'File sizes by partition';
const MOST_LETTERS = 22;

export function Partitions({ partitions: { largest, total }, fileBytes, files, partitionKey }: AssetDetail): ReactNode {
  if (!fileBytes) {
    return (
      <Section title={TITLE}>
        <Empty title="It has no files." />
      </Section>
    );
  }
  const bars = largest.map((one, place) => ({
    ...one,
    place,
    label: one.values.map(valueText).join(' / ') || 'all rows',
  }));
  const room = labelWidth(
    bars.map(({ label }) => label),
    MOST_LETTERS,
  );
  const isWithheld = (bars[0]?.values.length ?? 0) < partitionKey.length;
  const parts = isWithheld ? '. The personal part of its key is not shown' : ` in ${count(total, 'partition')}`;
  const cut = total > bars.length ? ` These are the ${grouped(bars.length)} largest.` : '';
  return (
    <Section title={TITLE} note={`${count(files, 'file')}${parts}.${cut}`}>
      {bars.length > 1 && (
        <Chart
          label={`The bytes in each of ${count(bars.length, 'partition')}`}
          options={(width) => ({
            height: 170,
            marginTop: 10,
            marginLeft: 62,
            marginRight: Math.max(8, room / 2 - width / bars.length / 2),
            x: {
              type: 'band',
              round: false,
              padding: bars.length < 6 ? 0.5 : bars.length < 100 ? 0.2 : 0,
              label: null,
              tickSize: 0,
              ticks: everyNth(bars, (width - 90) / room).map(({ place }) => place),
              tickFormat: (place: number) => clipped(bars[place]?.label ?? '', MOST_LETTERS),
            },
            y: { label: null, grid: true, ticks: 4, tickSize: 0, tickFormat: byteSize },
            marks: [
              barY(bars, {
                x: 'place',
                y: 'bytes',
                fill: 'var(--series-0)',
                title: (bar) =>
                  `${bar.label}: ${byteSize(bar.bytes)}, ${count(bar.rows, 'row')} in ${count(bar.files, 'file')}`,
              }),
              ruleY([0], { strokeOpacity: 0.4 }),
            ],
          })}
        />
      )}
      <Facts
        facts={{
          'Smallest file': byteSize(fileBytes.smallest),
          Median: byteSize(fileBytes.median),
          Largest: byteSize(fileBytes.largest),
        }}
      />
    </Section>
  );
}
