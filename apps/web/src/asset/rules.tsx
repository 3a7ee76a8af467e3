import type { TableDetail } from '@cadastre/views/schemas/detail';
import type { ReactNode } from 'react';
import { None, StatusBadge, When } from '../components/badges.tsx';
import { Section } from '../components/page.tsx';
import { type Column, Table } from '../components/table.tsx';

const COLUMNS: Column<TableDetail['rules'][number]>[] = [
  {
    head: 'Rule',
    kind: 'wide',
    cell: ({ text, sql }) => (
      <>
        {text}
        {sql && <pre className="message muted">{sql}</pre>}
      </>
    ),
  },
  { head: 'Severity', kind: 'short', cell: ({ severity }) => severity },
  {
    head: 'Last result',
    kind: 'short',
    cell: ({ result }) =>
      result ? (
        <>
          <StatusBadge status={result.status} />
          <When at={result.ranAt} />
        </>
      ) : (
        <None>not run</None>
      ),
  },
  { head: 'Found', kind: 'wide', cell: ({ result }) => result?.message ?? <None /> },
];

export function Rules({ rules }: Pick<TableDetail, 'rules'>): ReactNode {
  if (rules.length === 0) return null;
  return (
    <div className="stacking">
      <Section title="Rules" note="What its contract asks beyond single columns.">
        <Table label="Rules" rows={rules} columns={COLUMNS} />
      </Section>
    </div>
  );
}
