import { DirectedGraph } from '@cadastre/catalog/lineage/graph';
import type { Graph } from './schemas/graph.ts';

/** As many tables as a diagram can show. */
export const USUAL_NODES = 80;

export interface GraphQuery {
  /** Only this table, what leads to it and what it leads to. */
  readonly focus?: string;
  readonly depth?: number;
  readonly limit?: number;
}

function namesAround({ edges }: Graph, focus: string, depth?: number): string[] {
  const graph = new DirectedGraph(edges);
  const steps = [...graph.downstream([focus], depth), ...graph.upstream([focus], depth)];
  return [focus, ...steps.sort((a, b) => a.distance - b.distance).map(({ name }) => name)];
}

/** The part of a graph around one table, nearest first. */
export function neighbourhood(graph: Graph, { focus, depth, limit = USUAL_NODES }: GraphQuery): Graph {
  const wanted = new Set(focus === undefined ? graph.nodes.map(({ name }) => name) : namesAround(graph, focus, depth));
  const kept = new Set([...wanted].slice(0, limit));
  return {
    nodes: graph.nodes.filter(({ name }) => kept.has(name)),
    edges: graph.edges.filter(({ from, to }) => kept.has(from) && kept.has(to)),
    omitted: wanted.size - kept.size,
  };
}
