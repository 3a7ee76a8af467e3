import { grouped } from '@cadastre/core/text';
import type { TableDetail } from '@cadastre/views/schemas/detail';
import type { ReactNode } from 'react';
import { Badge, None, TableName } from '../components/badges.tsx';
import { Facts, Section } from '../components/page.tsx';
import { Failure } from '../components/states.tsx';
import { useCatalog } from '../data/catalog.ts';
import { ColumnLineage } from '../pages/column-lineage.tsx';
import { href } from '../router.ts';

const MOST_LINKS = 30;
/** Nothing is drawn here, so far more tables fit than in a diagram. */
const MOST_TRACED = 2_000;

interface LineageProps extends Pick<TableDetail, 'name' | 'upstream' | 'downstream' | 'contract'> {
  /** The inputs that have changed since it was made. */
  readonly behind?: readonly string[];
}

function Side({ tables, behind = [] }: Pick<LineageProps, 'behind'> & { tables: TableDetail['upstream'] }): ReactNode {
  if (tables.length === 0) return <None>nothing known</None>;
  return (
    <ul className="inline">
      {tables.slice(0, MOST_LINKS).map((table) => (
        <li key={table.name}>
          <TableName {...table} /> {behind.includes(table.name) && <Badge tone="warn">changed since</Badge>}
        </li>
      ))}
      {tables.length > MOST_LINKS && <li className="muted">and {grouped(tables.length - MOST_LINKS)} more</li>}
    </ul>
  );
}

export function Lineage({ name, upstream, downstream, contract, behind }: LineageProps): ReactNode {
  const isLinked = upstream.length + downstream.length > 0;
  const graph = useCatalog('lineage', { focus: name, limit: MOST_TRACED }, { enabled: isLinked });
  const links = (
    <>
      {isLinked && <a href={href('lineage', { focus: name })}>Lineage</a>}
      {contract && <a href={href('relationships', { focus: name })}>Relationships</a>}
    </>
  );
  const note =
    graph.data?.columns?.length === 0 &&
    'No lineage by column is known. It comes from products that declare it and from OpenLineage events.';
  return (
    <>
      <Section title="Upstream and downstream" note={note} actions={links}>
        <Facts
          facts={{ 'Made from': <Side tables={upstream} behind={behind} />, Feeds: <Side tables={downstream} /> }}
        />
      </Section>
      {graph.isError && <Failure error={graph.error} retry={graph.refetch} />}
      {graph.data && <ColumnLineage graph={graph.data} focus={name} />}
    </>
  );
}
