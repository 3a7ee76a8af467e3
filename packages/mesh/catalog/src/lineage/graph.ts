import { groupBy } from '@cadastre/core/collections';

// The web app walks graphs too, so this file does no I/O.

export interface Edge {
  readonly from: string;
  readonly to: string;
}

export const DIRECTIONS = ['upstream', 'downstream'] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** A node that a walk reached, with the last edge of a shortest path to it. */
export interface Step<E extends Edge> {
  readonly name: string;
  /** From the nearest start. A job is as far as the tables behind it. */
  readonly distance: number;
  readonly edge: E;
  /** The last node before it that is no job, or else the start. */
  readonly through: string;
}

/**
 * A directed graph, which may have cycles. A walk gives each node once, nearest first, and leaves out its starts. A job
 * joins its inputs to its outputs with an edge for each, and not for each pair. Passing through it is one step.
 */
export class DirectedGraph<E extends Edge> {
  private readonly edgesAt: Readonly<Record<keyof Edge, ReadonlyMap<string, readonly E[]>>>;

  constructor(
    readonly edges: readonly E[],
    private readonly jobs: ReadonlySet<string> = new Set(),
  ) {
    this.edgesAt = { from: groupBy(edges, ({ from }) => from), to: groupBy(edges, ({ to }) => to) };
  }

  edgesFrom(name: string): readonly E[] {
    return this.edgesAt.from.get(name) ?? [];
  }

  edgesTo(name: string): readonly E[] {
    return this.edgesAt.to.get(name) ?? [];
  }

  /** Without the jobs on the way. */
  upstream(starts: readonly string[], depth?: number): Step<E>[] {
    return this.walk('upstream', starts, depth).filter(({ name }) => !this.jobs.has(name));
  }

  /** Without the jobs on the way. */
  downstream(starts: readonly string[], depth?: number): Step<E>[] {
    return this.walk('downstream', starts, depth).filter(({ name }) => !this.jobs.has(name));
  }

  walk(direction: Direction, starts: readonly string[], depth = Infinity): Step<E>[] {
    const [near, far] = direction === 'upstream' ? (['to', 'from'] as const) : (['from', 'to'] as const);
    const distances = new Map(starts.map((name) => [name, 0]));
    const steps: Step<E>[] = [];
    const leave = (node: string, through: string, distance: number): void => {
      for (const edge of this.edgesAt[near].get(node) ?? []) {
        const name = edge[far];
        if (distances.has(name)) continue;
        distances.set(name, distance);
        steps.push({ name, distance, edge, through });
        if (this.jobs.has(name)) leave(name, through, distance);
      }
    };
    // A loop over a Map also visits what is added during it, which makes this a breadth-first search.
    for (const [name, distance] of distances) {
      if (distance >= depth) break;
      leave(name, name, distance + 1);
    }
    return steps;
  }
}
