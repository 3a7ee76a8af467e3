import { count } from '@cadastre/core/text';
import type { Graph, GraphKind } from '@cadastre/views/schemas/graph';
import type { ReactNode } from 'react';
import { TableName } from '../components/badges.tsx';
import { Choice } from '../components/controls.tsx';
import { Diagram } from '../components/diagram.tsx';
import { Page, Section } from '../components/page.tsx';
import { Empty, Loaded, Notice } from '../components/states.tsx';
import { Table } from '../components/table.tsx';
import { useCatalog } from '../data/catalog.ts';
import { changed, go, href, useChoice, useParam } from '../router.ts';

const WORDS = {
  lineage: {
    title: 'Lineage',
    lead: 'What each table is made from. Data flows from left to right.',
    key: 'lineage.upstream',
  },
  relationships: { title: 'Relationships', lead: 'Which columns refer to which.', key: 'relationships' },
};

function Links({ kind, graph: { nodes, edges } }: { readonly kind: GraphKind; readonly graph: Graph }): ReactNode {
  const assets = new Set(nodes.filter((node) => node.kind === 'asset').map(({ name }) => name));
  const end = (name: string, column?: string): ReactNode => (
    <>
      <TableName name={name} asset={assets.has(name)} /> {column && <code>{column}</code>}
    </>
  );
  return (
    <Section title={count(edges.length, 'link')}>
      <Table
        label="Links"
        rows={edges}
        columns={[
          { head: kind === 'lineage' ? 'Upstream' : 'From', cell: ({ from, fromColumn }) => end(from, fromColumn) },
          { head: kind === 'lineage' ? 'Downstream' : 'To', cell: ({ to, toColumn }) => end(to, toColumn) },
          kind === 'relationships' && { head: 'Kind', kind: 'short', cell: ({ type }) => type },
        ]}
      />
    </Section>
  );
}

function GraphPage({ kind }: { readonly kind: GraphKind }): ReactNode {
  const [focus, depth] = [useParam('focus'), useChoice('depth', ['1', '2', '3'])];
  const query = useCatalog(kind, { focus, depth: depth && Number(depth) }, { keep: true });
  const { title, lead, key } = WORDS[kind];
  const isAsset = query.data?.nodes.some((node) => node.name === focus && node.kind === 'asset');
  const actions = focus && (
    <>
      <Choice
        label="Steps"
        value={depth ?? ''}
        options={[['', 'all'], '1', '2', '3']}
        onChange={(depth) => go(changed({ depth }))}
      />
      {isAsset && (
        <a className="button" href={href('asset', { name: focus })}>
          Open the asset
        </a>
      )}
      <a className="button" href={href(kind)}>
        Show all
      </a>
    </>
  );
  return (
    <Page
      title={focus ? `${title} of ${focus}` : title}
      lead={`${lead} Choose a table to follow its links.`}
      actions={actions}
    >
      <Loaded query={query}>
        {(graph) =>
          graph.edges.length === 0 ? (
            <Empty title="There are no links to show.">
              They come from <code>{key}</code> in entity files and in products' contracts.
            </Empty>
          ) : (
            <>
              {graph.omitted > 0 && (
                <Notice>
                  This leaves out {count(graph.omitted, 'more table')}. Choose one here, or open the diagram from an
                  asset's page.
                </Notice>
              )}
              <Diagram
                label={title}
                graph={graph}
                focus={focus}
                hrefOf={(name) => href(kind, { focus: name, depth })}
              />
              <Links kind={kind} graph={graph} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

export const LineagePage = (): ReactNode => <GraphPage kind="lineage" />;
export const RelationshipsPage = (): ReactNode => <GraphPage kind="relationships" />;
