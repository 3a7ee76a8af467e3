import { count, few, grouped } from '@cadastre/core/text';
import { constantText, type Price } from '@cadastre/cost/price';
import type { Found } from '@cadastre/views/schemas/find';
import type { ReactNode } from 'react';
import { Badge, TableName, TableNames } from '../components/badges.tsx';
import { Section } from '../components/page.tsx';
import { Empty, Notices } from '../components/states.tsx';
import { type Column, Table } from '../components/table.tsx';
import { SITE_WRITTEN } from '../data/source.ts';

const MOST_SHOWN = 100;

const PRICE: Column<Price>[] = [
  { head: 'Files', kind: 'number', cell: ({ files }) => grouped(files) },
  { head: 'Cells', kind: 'number', cell: ({ cells }) => grouped(cells) },
  { head: 'Cost', kind: 'number', cell: ({ cost }) => <strong>{grouped(cost)}</strong> },
];

export function FindResult(found: Found): ReactNode {
  const { answers, together, others, otherCount, stale, unchecked } = found;
  const basis = `${constantText(found)} ${SITE_WRITTEN ? 'From the entries alone.' : 'Verified against storage.'}`;
  const warnings = [
    stale.length > 0 &&
      `Stale, and so judged by storage: ${few(stale.map(({ asset }) => asset))}. Run "cadastre refresh".`,
    unchecked.length > 0 &&
      `Not verified: ${few(
        unchecked.map(({ asset, reason }) => `${asset} (${reason})`),
        3,
        '; ',
      )}.`,
    found.otherSubjects.length > 0 && 'These assets are about different subjects, so they may not hold the same rows.',
  ];
  return (
    <div className="stack stacking">
      <Notices texts={warnings.filter((text) => text !== false)} />
      {answers.length > 0 && (
        <Section
          title={`${count(answers.length, 'asset answers', 'assets answer')}`}
          note={`${basis}${answers.length > MOST_SHOWN ? ` These are the ${MOST_SHOWN} cheapest.` : ''}`}
        >
          <Table<Found['answers'][number]>
            label="Answers"
            rows={answers.slice(0, MOST_SHOWN)}
            columns={[
              {
                head: 'Asset',
                kind: 'wide',
                cell: ({ asset, cost }) => (
                  <>
                    <TableName name={asset} />{' '}
                    {answers.length > 1 && cost === answers[0]?.cost && <Badge tone="good">cheapest</Badge>}
                  </>
                ),
              },
              { head: 'Subject', cell: ({ subject }) => subject },
              ...PRICE,
            ]}
          />
        </Section>
      )}
      {together.length > 0 && (
        <Section title="These answer together" note={basis}>
          <Table<Found['together'][number]>
            label="Sets of assets"
            rows={together}
            columns={[
              {
                head: 'Assets',
                kind: 'wide',
                cell: ({ assets, overlap }) => (
                  <>
                    <TableNames tables={assets.map((name) => ({ name }))} />
                    {overlap && <small>They share some rows.</small>}
                  </>
                ),
              },
              ...PRICE,
            ]}
          />
        </Section>
      )}
      {answers.length + together.length === 0 && (
        <Empty title="No asset answers.">Narrow the question, or check the spelling of its columns and values.</Empty>
      )}
      {others.length > 0 && (
        <Section
          title={answers.length ? 'Why the others do not' : 'What each asset lacks'}
          note={
            otherCount > others.length ? `The nearest ${others.length} of ${grouped(otherCount)}.` : 'Nearest first.'
          }
        >
          <Table
            label="Other assets"
            rows={others}
            columns={[
              { head: 'Asset', cell: ({ asset }) => <TableName name={asset} /> },
              { head: 'Lacks', kind: 'wide', cell: ({ lacks }) => lacks.join(' and ') },
            ]}
          />
        </Section>
      )}
    </div>
  );
}
