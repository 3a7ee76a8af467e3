import { promisesOf } from '@cadastre/contract/table-rules';
import { fold, sameName, shellWord } from '@cadastre/core/text';
import type { AssetDetail } from '@cadastre/views/schemas/detail';
import type { ReactNode } from 'react';
import { Badge, None } from '../components/badges.tsx';
import { Section } from '../components/page.tsx';
import { Table } from '../components/table.tsx';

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
              cell: ({ field }) => (field ? promisesOf(field).join(' · ') : <None>not in the contract</None>),
            },
          ]}
        />
      </Section>
    </div>
  );
}
