import { valueText } from '@cadastre/contract/values';
import { byteSize, count, grouped } from '@cadastre/core/text';
import type { AssetDetail } from '@cadastre/views/schemas/detail';
import type { ReactNode } from 'react';
import { Choice } from '../components/controls.tsx';
import { Facts, Section } from '../components/page.tsx';
import { Empty } from '../components/states.tsx';
import { changed, go, useChoice } from '../router.ts';
import { Bars } from './bars.tsx';
import { asOf, type Measured } from './measured.ts';

const MOST_LISTED = 10;

type Series = NonNullable<AssetDetail['series']>;

function Anomalies({ periods, anomalies, otherRows }: Series): ReactNode {
  const has = (anomaly: Series['periods'][number]['anomaly']): boolean =>
    periods.some((one) => one.anomaly === anomaly && (anomaly || one.rows === 0));
  const empty = periods.filter(({ rows }) => rows === 0).length;
  const legend = [
    empty > 0 && `${grouped(empty)} of the ${count(periods.length, 'period')} ${empty === 1 ? 'has' : 'have'} no rows.`,
    has('missing') && 'Red marks a gap in a regular series.',
    has(null) && 'Grey marks an empty period that is not reported as missing.',
    has('size') && 'Amber marks a period that is unusual in size or lacks one of its parts.',
    otherRows > 0 && `${count(otherRows, 'row is', 'rows are')} in periods that are not shown, or in none.`,
  ].filter(Boolean);
  if (legend.length + anomalies.length === 0) return null;
  return (
    <div className="below-chart stack tight">
      <p className="muted">{legend.join(' ')}</p>
      {anomalies.length > 0 && (
        <ul aria-label="Gaps and outliers" className="bulleted">
          {anomalies.slice(0, MOST_LISTED).map(({ message }) => (
            <li key={message}>{message}.</li>
          ))}
          {anomalies.length > MOST_LISTED && <li>{count(anomalies.length - MOST_LISTED, 'earlier one')}.</li>}
        </ul>
      )}
    </div>
  );
}

const spreadText = (spread: AssetDetail['fileBytes'], text: (amount: number) => string): ReactNode =>
  spread && `${text(spread.smallest)} to ${text(spread.largest)}, median ${text(spread.median)}`;

export function Partitions({ partitions, series, fileBytes, files, partitionKey, measuredAt }: Measured): ReactNode {
  const { largest, total } = partitions;
  const [measure = 'rows', by] = [useChoice('show', ['rows', 'bytes']), useChoice('by', ['partition'])];
  const title = partitionKey.length ? 'Rows by partition' : 'Files';
  if (!fileBytes) {
    return (
      <Section title={title}>
        <Empty title="It has no files." />
      </Section>
    );
  }
  const periods = by ? undefined : series?.periods;
  const bars =
    periods?.map((one) => ({ ...one, label: one.period })) ??
    largest.map((one) => ({ ...one, label: one.values.map(valueText).join(' / ') }));
  const isWithheld = (largest[0]?.values.length ?? 0) < partitionKey.length;
  const note = [
    `${count(files, 'file')}${isWithheld || !partitionKey.length ? '' : ` in ${count(total, 'partition')}`}, ${asOf(measuredAt)}.`,
    isWithheld && 'The personal part of its key is not shown.',
    !periods && total > bars.length && `These are the ${grouped(bars.length)} largest.`,
  ];
  const choose = (name: string) => (value: string) => go(changed({ [name]: value }), { replace: true });
  const choices = bars.length > 1 && (
    <>
      {series && series.columns.length < partitionKey.length && (
        <Choice
          label="By"
          value={by ?? ''}
          options={[['', series.columns.join(', ')], 'partition']}
          onChange={choose('by')}
        />
      )}
      <Choice label="Show" value={measure} options={['rows', 'bytes']} onChange={choose('show')} />
    </>
  );
  return (
    <Section title={title} note={note.filter(Boolean).join(' ')} actions={choices}>
      {bars.length > 1 && <Bars bars={bars} measure={measure} unit={periods ? 'period' : 'partition'} />}
      {series && periods && <Anomalies {...series} />}
      <Facts
        facts={{
          'Rows in a partition': total > 1 && spreadText(partitions.rows, grouped),
          'Size of a file': files > 1 ? spreadText(fileBytes, byteSize) : byteSize(fileBytes.median),
        }}
      />
    </Section>
  );
}
