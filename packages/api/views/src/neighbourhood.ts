import { type ColumnEdge, traceColumns } from '@cadastre/catalog/lineage/columns';
import { DIRECTIONS, DirectedGraph } from '@cadastre/catalog/lineage/graph';
import { distinct } from '@cadastre/core/collections';
import type { Graph } from './schemas/graph.ts';

/** As many tables and jobs as a diagram can show. */
export const USUAL_NODES = 80;

export interface GraphQuery {
  /** Only this table, what leads to it and what it leads to. */
  readonly focus?: string;
  readonly depth?: number;
  readonly limit?: number;
}

function namesAround({ nodes, edges }: Graph, focus: string, depth?: number): string[] {
  const graph = new DirectedGraph(edges, new Set(nodes.flatMap(({ name, job }) => (job ? name : []))));
  const steps = [...graph.walk('downstream', [focus], depth), ...graph.walk('upstream', [focus], depth)];
  return [focus, ...steps.sort((a, b) => a.distance - b.distance).map(({ name }) => name)];
}

/** The edges that lead to a table's column and from it, or with null all its columns. For a job, those that it reported. */
export function columnsAround(
  columns: readonly ColumnEdge[],
  focus: string,
  column: string | null,
  depth?: number,
): ColumnEdge[] {
  const steps = DIRECTIONS.flatMap((side) => traceColumns(columns, side, [focus, column], depth));
  const traced = steps.map(({ direction, distance, ...edge }) => edge);
  return distinct([...traced, ...columns.filter(({ job }) => job === focus)]);
}

/** The part of a graph around one table, nearest first. */
export function neighbourhood(graph: Graph, { focus, depth, limit = USUAL_NODES }: GraphQuery): Graph {
  const wanted = new Set(focus === undefined ? graph.nodes.map(({ name }) => name) : namesAround(graph, focus, depth));
  const kept = new Set([...wanted].slice(0, limit));
  const isKept = ({ from, to }: { from: string; to: string }): boolean => kept.has(from) && kept.has(to);
  return {
    nodes: graph.nodes.filter(({ name }) => kept.has(name)),
    edges: graph.edges.filter(isKept),
    ...(graph.columns &&
      focus !== undefined && { columns: columnsAround(graph.columns.filter(isKept), focus, null, depth) }),
    omitted: wanted.size - kept.size,
  };
}
