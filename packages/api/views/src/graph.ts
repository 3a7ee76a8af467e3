import type { Lineage } from '@cadastre/catalog/lineage/lineage';
import type { LineageNode } from '@cadastre/catalog/lineage/nodes';
import { columnsText } from '@cadastre/contract/table-rules';
import { distinct } from '@cadastre/core/collections';
import type { Graph, GraphKind } from './schemas/graph.ts';

const EDGES: Record<GraphKind, (lineage: Lineage) => Graph['edges']> = {
  lineage: ({ graph }) => graph.edges.map(({ from, to }) => ({ from, to })),
  relationships: ({ relationships }) =>
    distinct(
      relationships.map(({ from, to, relationship }) => ({
        from,
        to,
        fromColumn: columnsText(relationship.source_column),
        toColumn: columnsText(relationship.target_column),
        type: relationship.relationship_type,
      })),
    ),
};

/** Every edge of one kind. Tables without one are left out. */
export function graphOf(lineage: Lineage, kind: GraphKind, isTroubled: (node: LineageNode) => boolean): Graph {
  const edges = EDGES[kind](lineage);
  const names = new Set(edges.flatMap(({ from, to }) => [from, to]));
  const nodes = [...names]
    .map((name) => lineage.nodes.named(name))
    .map((node) => ({ ...node, troubled: isTroubled(node) }));
  return { nodes, edges, ...(kind === 'lineage' && { columns: lineage.columns() }), omitted: 0 };
}
