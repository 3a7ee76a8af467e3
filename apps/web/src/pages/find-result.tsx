import { count, few, grouped } from '@cadastre/core/text';
import { constantText, type Price } from '@cadastre/cost/price';
import { rangesText } from '@cadastre/cost/value-range';
import type { Found } from '@cadastre/views/schemas/find';
import type { ReactNode } from 'react';
import { Badge, TableName, TableNames } from '../components/badges.tsx';
import { Section } from '../components/page.tsx';
import { Empty, Notices } from '../components/states.tsx';
import { type Column, Table } from '../components/table.tsx';
import { SITE_WRITTEN } from '../data/source.ts';
import { moment } from '../format.ts';

const MOST_SHOWN = 100;
const MOST_REASONS = 3;

const PRICE: Column<Price>[] = [
  { head: 'Files', kind: 'number', cell: ({ files }) => grouped(files) },
  { head: 'Cells', kind: 'number', cell: ({ cells }) => grouped(cells) },
  { head: 'Cost', kind: 'number', cell: ({ cost }) => <strong>{grouped(cost)}</strong> },
];

type Answer = Found['answers'][number];

const EXTENT: Column<Answer>[] = [
  {
    head: 'Holds',
    cell: ({ holds, rows }) => holds.length > 0 && `${rows === null ? 'at most ' : ''}${rangesText(holds)}`,
  },
  { head: 'Rows', kind: 'number', cell: ({ rows }) => rows !== null && grouped(rows) },
];

/** To the second, so that a repeated search can be told from the one before. */
function timeOf({ searchedAt }: Found): string {
  return searchedAt
    ? moment(searchedAt).replace(' UTC', `${searchedAt.slice(16, 19)} UTC`)
    : moment(SITE_WRITTEN ?? '');
}

/** What a list of answers rests on, and since when. */
function basisOf(found: Found, answers: readonly { readonly verified: boolean }[]): string {
  const time = timeOf(found);
  if (!found.searchedAt) return `From the entries alone, as of ${time}.`;
  if (answers.every(({ verified }) => verified)) return `Verified against storage at ${time}.`;
  if (answers.some(({ verified }) => verified))
    return `Those that are not marked were verified against storage at ${time}.`;
  return `Not verified, because storage could not be read at ${time}.`;
}

function answersTitle(answers: readonly Answer[]): string {
  const sure = answers.filter(({ verified }) => verified).length;
  if (sure === 0) return `${count(answers.length, 'asset')} may answer`;
  const more = answers.length - sure;
  return `${count(sure, 'asset answers', 'assets answer')}${more ? `, and ${grouped(more)} more may` : ''}`;
}

export function FindResult(found: Found): ReactNode {
  const { answers, together, others, otherCount, stale, unchecked } = found;
  const noteOn = (some: Parameters<typeof basisOf>[1]): string => `${constantText(found)} ${basisOf(found, some)}`;
  const isMixed = [...answers, ...together].some(({ verified }) => verified);
  const mark = (verified: boolean): ReactNode => isMixed && !verified && <Badge tone="warn">not verified</Badge>;
  const within = new Map(found.shortfalls.map((one) => [one.asset, rangesText(one.within)]));
  const warnings = [
    stale.length > 0 &&
      `Stale, and so judged by storage: ${few(stale.map(({ asset }) => asset))}. Run "cadastre refresh".`,
    unchecked.length > 0 &&
      `Not verified: ${few(
        unchecked.map(({ asset, reason }) => `${asset} (${reason})`),
        3,
        '; ',
      )}.`,
    ...found.partial.slice(0, MOST_REASONS).map(({ reason }) => reason),
    found.partial.length > MOST_REASONS &&
      `Also passed over: ${few(found.partial.slice(MOST_REASONS).map(({ asset }) => asset))}.`,
    found.otherSubjects.length > 0 && 'These assets are about different subjects, so they may not hold the same rows.',
  ];
  return (
    <div className="stack stacking">
      <Notices texts={warnings.filter((text) => text !== false)} />
      {answers.length > 0 && (
        <Section
          title={answersTitle(answers)}
          note={`${noteOn(answers)}${answers.length > MOST_SHOWN ? ` These are the ${MOST_SHOWN} cheapest.` : ''}`}
        >
          <Table<Answer>
            label="Answers"
            rows={answers.slice(0, MOST_SHOWN)}
            columns={[
              {
                head: 'Asset',
                kind: 'wide',
                cell: ({ asset, cost, verified }) => (
                  <>
                    <TableName name={asset} />{' '}
                    {answers.length > 1 && cost === answers[0]?.cost && <Badge tone="good">cheapest</Badge>}{' '}
                    {mark(verified)}
                  </>
                ),
              },
              { head: 'Subject', kind: 'breakable', cell: ({ subject }) => subject },
              ...(answers.some(({ holds }) => holds.length > 0) ? EXTENT : []),
              ...PRICE,
            ]}
          />
        </Section>
      )}
      {together.length > 0 && (
        <Section
          title={`These ${together.every(({ verified }) => verified) ? '' : 'may '}answer together`}
          note={noteOn(together)}
        >
          <Table<Found['together'][number]>
            label="Sets of assets"
            rows={together}
            columns={[
              {
                head: 'Assets',
                kind: 'wide',
                cell: ({ assets, overlap, verified }) => (
                  <>
                    <TableNames tables={assets.map((name) => ({ name }))} />
                    {mark(verified)}
                    {overlap && <small>They {verified ? '' : 'may '}share some rows.</small>}
                  </>
                ),
              },
              ...PRICE,
            ]}
          />
        </Section>
      )}
      {answers.length + together.length === 0 && (
        <Empty title="No asset answers.">
          Narrow the question, or check the spelling of its columns and values.
          <small>{found.searchedAt ? `Searched at ${timeOf(found)}.` : basisOf(found, [])}</small>
        </Empty>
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
              {
                head: 'Lacks',
                kind: 'wide',
                cell: ({ asset, lacks }) => [lacks.join(' and '), within.get(asset)].filter(Boolean).join(', within '),
              },
            ]}
          />
        </Section>
      )}
    </div>
  );
}
