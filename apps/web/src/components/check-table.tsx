import { count } from '@cadastre/core/text';
import { isWarning } from '@cadastre/quality/checks/model';
import type { Check, CheckStatus } from '@cadastre/views/schemas/checks';
import type { ReactNode } from 'react';
import { Badge, None, STATUS_TEXT, StatusBadge, TableName, When } from './badges.tsx';
import { Table } from './table.tsx';

/** The column, field, rule or period that a check is about. */
function subjectOf({ kind, column, target }: Check): string {
  const separator = kind === 'relationship' ? ' → ' : kind === 'null_rate' ? '.' : ': ';
  return [column, target].filter(Boolean).join(separator);
}

type Row = Check & { readonly history?: readonly (CheckStatus | null)[] };

function Runs({ history = [] }: Row): ReactNode {
  const [failed, ran] = [history.filter((status) => status === 'failed').length, history.filter(Boolean).length];
  const runs = ran < history.length ? `the ${count(ran, 'run')} that had it` : `the last ${count(ran, 'run')}`;
  return (
    <span className="runs" role="img" aria-label={`Failed in ${failed} of ${runs}`}>
      {[...history.entries()].reverse().map(([run, status]) => (
        <i key={run} className={status ?? 'none'} title={status ? STATUS_TEXT[status] : 'not run'} />
      ))}
    </span>
  );
}

function Outcome(check: Row): ReactNode {
  const isEarlier = check.history?.[0] === null;
  const text = isWarning(check) ? 'warning' : STATUS_TEXT[check.status];
  return (
    <>
      {isEarlier ? (
        <Badge>no longer run</Badge>
      ) : isWarning(check) ? (
        <Badge tone="warn">{text}</Badge>
      ) : (
        <StatusBadge {...check} />
      )}
      {(isEarlier || !check.history) && <When at={check.ranAt}>{isEarlier && text}</When>}
    </>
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
        { head: 'Status', kind: 'short', cell: (row) => <Outcome {...row} /> },
        { head: 'Severity', kind: 'short', cell: ({ severity }) => severity },
        { head: 'Found', kind: 'wide', cell: ({ message }) => message },
        ofOne && { head: 'Runs', kind: 'short', cell: (row) => <Runs {...row} /> },
      ]}
    />
  );
}
