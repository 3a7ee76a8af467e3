import type { Relationship } from '@cadastre/contract/contract';
import { distinct } from '@cadastre/core/collections';
import { readConfig } from '@cadastre/workspace/config';
import type { Catalog } from '../catalog.ts';
import type { Contracts } from '../contracts/contracts.ts';
import type { Entry } from '../entry.ts';
import { type Unions, unionMember } from '../unions.ts';
import { DirectedGraph, type Edge } from './graph.ts';
import { LineageNodes } from './nodes.ts';

/** Data flows from `from` to `to`. */
export interface LineageEdge extends Edge {
  /** What says so: a contract's `lineage`, or a union in `cadastre.yaml`. */
  readonly by: 'lineage' | 'union';
}

/** A column of `from` refers to a column of `to`. No data flows, so these are kept out of the graph. */
export interface RelationshipEdge extends Edge {
  readonly relationship: Relationship;
}

export interface Lineage {
  readonly nodes: LineageNodes;
  readonly graph: DirectedGraph<LineageEdge>;
  readonly relationships: readonly RelationshipEdge[];
}

/** An entry keeps its inputs, so an asset whose entity file is broken or on another machine still has them. */
function declaredEdges({ tables }: Contracts, nodes: LineageNodes): LineageEdge[] {
  return tables.flatMap(({ name, entry, contract }) => {
    const own = nodes.named(name).name;
    const { upstream, downstream = [] } = contract?.lineage ?? { upstream: entry?.inputs ?? [] };
    return [
      ...upstream.map((other): LineageEdge => ({ from: nodes.referredTo(other).name, to: own, by: 'lineage' })),
      ...downstream.map((other): LineageEdge => ({ from: own, to: nodes.referredTo(other).name, by: 'lineage' })),
    ];
  });
}

/** A member that is not in the catalog yet has no edge, and does not hide the others. */
function assetsMatching(catalog: Catalog, member: string): Entry[] {
  const { found, isValid } = unionMember(catalog, member);
  return isValid ? found : [];
}

function unionEdges(catalog: Catalog, unions: Unions, nodes: LineageNodes): LineageEdge[] {
  return Object.entries(unions).flatMap(([union, members]) => {
    const { name: to, kind } = nodes.named(union);
    const assets = kind === 'union' ? members.flatMap((member) => assetsMatching(catalog, member)) : [];
    return assets.map(({ name }): LineageEdge => ({ from: name, to, by: 'union' }));
  });
}

/** What each table of a workspace is made from. A union is a node between its members and whatever reads it. */
export function lineageOf(contracts: Contracts): Lineage {
  const { catalog, tables } = contracts;
  const { unions } = readConfig(catalog.workspace);
  const nodes = new LineageNodes(contracts, Object.keys(unions));
  // Each source of edges is one item here. Where two give the same edge, the first is kept.
  const sources = [declaredEdges(contracts, nodes), unionEdges(catalog, unions, nodes)];
  const edges = distinct(sources.flat(), ({ from, to }) => JSON.stringify([from, to]));
  const relationships = tables.flatMap(({ name, contract }) =>
    (contract?.relationships ?? []).map((relationship) => ({
      from: nodes.named(name).name,
      to: nodes.referredTo(relationship.target_table).name,
      relationship,
    })),
  );
  return { nodes, graph: new DirectedGraph(edges), relationships };
}
