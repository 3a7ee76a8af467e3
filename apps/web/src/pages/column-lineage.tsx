import { distinct } from '@cadastre/core/collections';
import { compareText, count, fold } from '@cadastre/core/text';
import { columnsAround } from '@cadastre/views/neighbourhood';
import type { Graph } from '@cadastre/views/schemas/graph';
import type { ReactNode } from 'react';
import { None } from '../components/badges.tsx';
import { Choice } from '../components/controls.tsx';
import { Section } from '../components/page.tsx';
import { Notice } from '../components/states.tsx';
import { Table } from '../components/table.tsx';
import { changed, go, href, useChoice } from '../router.ts';

const MOST_ROWS = 200;

function End({ table, column }: { readonly table: string; readonly column: string | null }): ReactNode {
  return (
    <span className="long-name">
      <a href={href('lineage', { focus: table, column })}>{table}</a>{' '}
      {column === null ? <None>all columns</None> : <code>{column}</code>}
    </span>
  );
}

/** The column edges at a table or a job, or all that one chosen column of the table leads to and from. */
export function ColumnLineage({ graph, focus }: { readonly graph: Graph; readonly focus: string }): ReactNode {
  const { columns = [] } = graph;
  const own = columns.flatMap(({ from, fromColumn, to, toColumn }) => [
    ...(from === focus ? [fromColumn] : []),
    ...(to === focus && toColumn !== null ? [toColumn] : []),
  ]);
  const names = distinct(own, fold).sort(compareText);
  const column = useChoice('column', names);
  const rows = column
    ? columnsAround(columns, focus, column)
    : columns.filter(({ from, to, job }) => [from, to, job].includes(focus));
  if (rows.length === 0) return null;
  const choice = names.length > 0 && (
    <Choice
      label="Follow a column"
      value={column ?? ''}
      options={[['', 'none'], ...names]}
      onChange={(column) => go(changed({ column }))}
    />
  );
  return (
    <div className="stacking">
      <Section title="Lineage by column" actions={choice}>
        {rows.length > MOST_ROWS && <Notice>This leaves out {count(rows.length - MOST_ROWS, 'more link')}.</Notice>}
        <Table
          label="Column links"
          rows={rows.slice(0, MOST_ROWS)}
          columns={[
            { head: 'Upstream', cell: ({ from, fromColumn }) => <End table={from} column={fromColumn} /> },
            { head: 'Downstream', cell: ({ to, toColumn }) => <End table={to} column={toColumn} /> },
            { head: 'Use', kind: 'short', cell: ({ isIndirect }) => (isIndirect ? 'indirect' : 'values') },
          ]}
        />
      </Section>
    </div>
  );
}
