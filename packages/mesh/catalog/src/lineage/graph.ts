import { groupBy } from '@cadastre/core/collections';

// The web app walks graphs too, so this file does no I/O.

export interface Edge {
  readonly from: string;
  readonly to: string;
}

/** A node that a walk reached, with the last edge of a shortest path to it. */
export interface Step<E extends Edge> {
  readonly name: string;
  /** In edges, from the nearest start. */
  readonly distance: number;
  readonly edge: E;
}

/** A directed graph, which may have cycles. A walk gives each node once, nearest first, and leaves out its starts. */
export class DirectedGraph<E extends Edge> {
  private readonly edgesAt: Readonly<Record<keyof Edge, ReadonlyMap<string, readonly E[]>>>;

  constructor(readonly edges: readonly E[]) {
    this.edgesAt = { from: groupBy(edges, ({ from }) => from), to: groupBy(edges, ({ to }) => to) };
  }

  upstream(starts: readonly string[], depth = Infinity): Step<E>[] {
    return this.walk(starts, depth, 'to', 'from');
  }

  downstream(starts: readonly string[], depth = Infinity): Step<E>[] {
    return this.walk(starts, depth, 'from', 'to');
  }

  private walk(starts: readonly string[], depth: number, near: keyof Edge, far: keyof Edge): Step<E>[] {
    const distances = new Map(starts.map((name) => [name, 0]));
    const steps: Step<E>[] = [];
    // A loop over a Map also visits what is added during it, which makes this a breadth-first search.
    for (const [name, distance] of distances) {
      if (distance >= depth) break;
      for (const edge of this.edgesAt[near].get(name) ?? []) {
        if (distances.has(edge[far])) continue;
        distances.set(edge[far], distance + 1);
        steps.push({ name: edge[far], distance: distance + 1, edge });
      }
    }
    return steps;
  }
}
