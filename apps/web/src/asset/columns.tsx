import type { Field } from '@cadastre/contract/contract';
import { few, fold, sameName, shellWord } from '@cadastre/core/text';
import type { AssetDetail } from '@cadastre/views/schemas/detail';
import type { ReactNode } from 'react';
import { Badge, None } from '../components/badges.tsx';
import { Section } from '../components/page.tsx';
import { Table } from '../components/table.tsx';

function promises({ is_nullable, null_expectation = 'common', unique, constraints = {} }: Field): string {
  const { min, max, exclusive_min, exclusive_max, min_length, max_length, pattern, format } = constraints;
  return [
    is_nullable && null_expectation !== 'never' ? `nulls ${null_expectation}` : 'required',
    unique && 'unique',
    min !== undefined && `${exclusive_min ? '>' : '≥'} ${min}`,
    max !== undefined && `${exclusive_max ? '<' : '≤'} ${max}`,
    min_length !== undefined && `length ≥ ${min_length}`,
    max_length !== undefined && `length ≤ ${max_length}`,
    constraints.enum && `one of ${few(constraints.enum.map(String), 6)}`,
    pattern && `matches ${pattern}`,
    format,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function Columns({
  name,
  columns,
  contract,
  contractProblems,
  personal,
  withheld,
  partitionKey,
}: Pick<
  AssetDetail,
  'name' | 'columns' | 'contract' | 'contractProblems' | 'personal' | 'withheld' | 'partitionKey'
>): ReactNode {
  const fields = new Map(contract?.fields.map((field) => [fold(field.name), field]));
  const rows = columns.map((column) => ({ ...column, field: fields.get(fold(column.name)) }));
  const note = contractProblems.length
    ? 'A file that may be its contract has a mistake, so all values are withheld.'
    : !contract && (
        <>
          It has no contract. <code>cadastre entity draft {shellWord(name)}</code> writes a first one.
        </>
      );
  return (
    <div className="stacking">
      <Section title="Columns" note={note}>
        <Table
          label="Columns"
          rows={rows}
          columns={[
            {
              head: 'Column',
              kind: 'short',
              cell: ({ name, field }) => (
                <>
                  <code className="name">{name}</code> {partitionKey.includes(name) && <Badge tone="accent">key</Badge>}{' '}
                  {field?.deprecated && <Badge tone="warn">deprecated</Badge>} {field?.waiver && <Badge>waiver</Badge>}{' '}
                  {personal.some((one) => sameName(one, name)) ? (
                    <Badge tone="warn">personal</Badge>
                  ) : (
                    withheld.includes(name) && <Badge>values withheld</Badge>
                  )}
                </>
              ),
            },
            { head: 'Type', cell: ({ type }) => <code>{type}</code> },
            !!contract && {
              head: 'Semantic type',
              kind: 'short',
              cell: ({ field }) => field?.semantic_type ?? <None />,
            },
            !!contract && { head: 'Meaning', kind: 'wide', cell: ({ description }) => description ?? <None /> },
            !!contract && {
              head: 'Promised',
              kind: 'wide',
              cell: ({ field }) => (field ? promises(field) : <None>not in the contract</None>),
            },
          ]}
        />
      </Section>
    </div>
  );
}
