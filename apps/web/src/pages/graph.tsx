import { count } from '@cadastre/core/text';
import type { Graph, GraphKind } from '@cadastre/views/schemas/graph';
import type { ReactNode } from 'react';
import { None, TableName, tableHref } from '../components/badges.tsx';
import { Choice } from '../components/controls.tsx';
import { Diagram } from '../components/diagram.tsx';
import { Page, Section } from '../components/page.tsx';
import { ReadAt } from '../components/read-at.tsx';
import { Empty, Loaded, Notice } from '../components/states.tsx';
import { Table } from '../components/table.tsx';
import { useCatalog } from '../data/catalog.ts';
import { moment } from '../format.ts';
import { changed, go, href, useChoice, useParam } from '../router.ts';
import { ColumnLineage } from './column-lineage.tsx';

const WORDS = {
  lineage: {
    title: 'Lineage',
    lead: 'What each table is made from. Data flows from left to right.',
    key: 'lineage.upstream',
    more: ', and from OpenLineage events that are sent to the server',
  },
  relationships: { title: 'Relationships', lead: 'Which columns refer to which.', key: 'relationships', more: '' },
};

const RUN_STATES = { START: 'started', RUNNING: 'running', COMPLETE: 'completed', ABORT: 'aborted', FAIL: 'failed' };

function Links({ kind, graph: { nodes, edges } }: { readonly kind: GraphKind; readonly graph: Graph }): ReactNode {
  const assets = new Set(nodes.filter((node) => node.kind === 'asset').map(({ name }) => name));
  const end = (name: string, column?: string): ReactNode => (
    <span className="long-name">
      <TableName name={name} asset={assets.has(name)} /> {column && <code>{column}</code>}
    </span>
  );
  return (
    <div className={kind === 'relationships' ? 'stacking' : undefined}>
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
    </div>
  );
}

function Jobs({ graph }: { readonly graph: Graph }): ReactNode {
  const jobs = graph.nodes.flatMap(({ name: focus, job }) => (job ? { focus, ...job } : []));
  if (jobs.length === 0) return null;
  return (
    <Section title={count(jobs.length, 'job')}>
      <Table
        label="Jobs"
        rows={jobs}
        columns={[
          {
            head: 'Job',
            cell: ({ focus, name, namespace }) => (
              <span className="long-name">
                <a href={href('lineage', { focus })}>{name}</a> <None>{namespace}</None>
              </span>
            ),
          },
          {
            head: 'Last run',
            cell: ({ lastRun }) => (lastRun ? `${RUN_STATES[lastRun.state]} ${moment(lastRun.at)}` : <None>none</None>),
          },
        ]}
      />
    </Section>
  );
}

function GraphPage({ kind }: { readonly kind: GraphKind }): ReactNode {
  const [focus, depth] = [useParam('focus'), useChoice('depth', ['1', '2', '3'])];
  const query = useCatalog(kind, { focus, depth: depth && Number(depth) }, { keep: true });
  const { title, lead, key, more } = WORDS[kind];
  const focused = query.data?.nodes.find((node) => node.name === focus && !node.job);
  const actions = focus && (
    <>
      <Choice
        label="Steps"
        value={depth ?? ''}
        options={[['', 'all'], '1', '2', '3']}
        onChange={(depth) => go(changed({ depth }))}
      />
      {focused && (
        <a className="button" href={tableHref(focus, focused.kind === 'asset')}>
          Open the {focused.kind === 'asset' ? 'asset' : 'table'}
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
      lead={
        <>
          {lead} Choose a table to follow its links.
          <ReadAt query={query} />
        </>
      }
      actions={actions}
    >
      <Loaded query={query}>
        {(graph) =>
          graph.edges.length === 0 ? (
            <Empty title="There are no links to show.">
              They come from <code>{key}</code> in entity files and in products' contracts{more}.
            </Empty>
          ) : (
            <>
              {graph.omitted > 0 && (
                <Notice>
                  This leaves out {count(graph.omitted, 'more table or job', 'more tables and jobs')}. Choose one here,
                  or open the diagram from an asset's page.
                </Notice>
              )}
              <Diagram
                label={title}
                graph={graph}
                focus={focus}
                hrefOf={(name) => href(kind, { focus: name, depth })}
              />
              {focus && <ColumnLineage graph={graph} focus={focus} />}
              <Jobs graph={graph} />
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
