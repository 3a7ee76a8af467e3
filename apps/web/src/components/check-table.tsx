import type { Check, CheckStatus } from '@cadastre/views/schemas/checks';
import type { ReactNode } from 'react';
import { None, STATUS_TEXT, StatusBadge, TableName } from './badges.tsx';
import { Table } from './table.tsx';

/** The column, field, rule or period that a check is about. */
function subjectOf({ kind, column, target }: Check): string {
  const separator = kind === 'relationship' ? ' → ' : kind === 'null_rate' ? '.' : ': ';
  return [column, target].filter(Boolean).join(separator);
}

type Row = Check & { readonly history?: readonly (CheckStatus | null)[] };

function Runs({ history = [] }: Row): ReactNode {
  const failed = history.filter((status) => status === 'failed').length;
  return (
    <span className="runs" role="img" aria-label={`Failed in ${failed} of the last ${history.length} runs`}>
      {[...history.entries()].reverse().map(([run, status]) => (
        <i key={run} className={status ?? 'none'} title={status ? STATUS_TEXT[status] : 'not run'} />
      ))}
    </span>
  );
}

/** The checks of one table with their history, or those of several tables. */
export function CheckTable({
  checks,
  ofOne = false,
}: {
  readonly checks: readonly Row[];
  readonly ofOne?: boolean;
}): ReactNode {
  return (
    <Table<Row>
      label="Checks"
      rows={checks}
      columns={[
        !ofOne && {
          head: 'Table',
          cell: ({ entity, asset }) => <TableName name={asset ?? entity} asset={asset !== null} />,
        },
        { head: 'Check', kind: 'short', cell: ({ kind }) => kind.replaceAll('_', ' ') },
        {
          head: 'On',
          cell: (check) => (subjectOf(check) ? <code>{subjectOf(check)}</code> : <None>whole table</None>),
        },
        { head: 'Status', kind: 'short', cell: ({ status }) => <StatusBadge status={status} /> },
        { head: 'Severity', kind: 'short', cell: ({ severity }) => severity },
        { head: 'Found', kind: 'wide', cell: ({ message }) => message },
        ofOne && { head: 'Runs', kind: 'short', cell: (row) => <Runs {...row} /> },
      ]}
    />
  );
}
