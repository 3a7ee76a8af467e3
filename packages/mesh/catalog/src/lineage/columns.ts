import { groupBy } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import type { Direction, Edge } from './graph.ts';

// The web app follows columns too, so this file does no I/O.

/** A column of the table `from` feeds one of the table `to`. */
export interface ColumnEdge extends Edge {
  readonly fromColumn: string;
  /** Null if it only chooses rows, on which every column depends. */
  readonly toColumn: string | null;
  /** Its values are only counted, or choose or order rows, so they do not show in the result. */
  readonly isIndirect: boolean;
  /** The job that reported it, if one did. */
  readonly job?: string;
}

export interface ColumnStep extends ColumnEdge {
  readonly direction: Direction;
  readonly distance: number;
}

/** A table's column, or with null all of them. */
type End = readonly [table: string, column: string | null];

const sourceOf = ({ from, fromColumn }: ColumnEdge): End => [from, fromColumn];
const targetOf = ({ to, toColumn }: ColumnEdge): End => [to, toColumn];

/** The edges that lead to a column or from it, nearest first. With null for the column, those of the whole table. */
export function traceColumns(
  edges: readonly ColumnEdge[],
  direction: Direction,
  start: End,
  depth = Infinity,
): ColumnStep[] {
  const [near, far] = direction === 'upstream' ? [targetOf, sourceOf] : [sourceOf, targetOf];
  const byTable = groupBy(edges, (edge) => near(edge)[0]);
  const waiting = new Map<string, Map<string | null, ColumnEdge[]>>();
  const folded = (column: string | null): string | null => (column === null ? null : fold(column));
  // Each edge is taken once, which also ends a cycle.
  const take = ([table, column]: End): ColumnEdge[] => {
    const left = waiting.get(table) ?? groupBy(byTable.get(table) ?? [], (edge) => folded(near(edge)[1]));
    waiting.set(table, left);
    return (column === null ? [...left.keys()] : [fold(column), null]).flatMap((key) => {
      const taken = left.get(key) ?? [];
      left.delete(key);
      return taken;
    });
  };
  const steps = take(start).map((edge): ColumnStep => ({ ...edge, direction, distance: 1 }));
  for (const step of steps) {
    if (step.distance >= depth) break;
    for (const edge of take(far(step))) steps.push({ ...edge, direction, distance: step.distance + 1 });
  }
  return steps;
}
