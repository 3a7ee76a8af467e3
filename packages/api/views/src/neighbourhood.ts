import { groupBy } from '@cadastre/core/collections';
import type { Graph } from './schemas/graph.ts';

/** As many tables as a diagram can show. */
export const USUAL_NODES = 80;

export interface GraphQuery {
  /** Only this table, what leads to it and what it leads to. */
  readonly focus?: string;
  readonly depth?: number;
  readonly limit?: number;
}

/** The part of a graph around one table, nearest first. */
export function neighbourhood(graph: Graph, { focus, depth = Infinity, limit = USUAL_NODES }: GraphQuery): Graph {
  const wanted = new Set(focus === undefined ? graph.nodes.map(({ name }) => name) : [focus]);
  if (focus !== undefined) {
    const walks = (
      [
        ['from', 'to'],
        ['to', 'from'],
      ] as const
    ).map(([near, far]) => ({
      leaving: groupBy(graph.edges, (edge) => edge[near]),
      far,
      seen: new Set([focus]),
      front: [focus],
    }));
    for (let step = 0; step < depth && walks.some(({ front }) => front.length > 0); step++) {
      for (const walk of walks) {
        const reached = walk.front.flatMap((name) => (walk.leaving.get(name) ?? []).map((edge) => edge[walk.far]));
        walk.front = [...new Set(reached)].filter((name) => !walk.seen.has(name));
        for (const name of walk.front) {
          walk.seen.add(name);
          wanted.add(name);
        }
      }
    }
  }
  const kept = new Set([...wanted].slice(0, limit));
  return {
    nodes: graph.nodes.filter(({ name }) => kept.has(name)),
    edges: graph.edges.filter(({ from, to }) => kept.has(from) && kept.has(to)),
    omitted: wanted.size - kept.size,
  };
}
