import type { View } from './change.ts';

export type Link = readonly [parent: number, child: number];

/**
 * A query for everything that is reached from `start`, a query for numbers as `no`, by one link or more.
 * It serves for files and for datasets.
 */
export function reachable(table: 'links' | 'subsets', toward: 'parent' | 'child', start: string): string {
  const from = toward === 'parent' ? 'child' : 'parent';
  return `WITH RECURSIVE walk(no) AS (
    SELECT ${toward} FROM ${table} WHERE ${from} IN (SELECT no FROM (${start}) origin)
    UNION SELECT ${toward} FROM ${table} JOIN walk ON ${from} = walk.no) SELECT no FROM walk`;
}

export async function isOwnAncestor(view: View, table: 'links' | 'subsets', no: number): Promise<boolean> {
  const above = reachable(table, 'parent', `SELECT ${no} AS no`);
  return (await view.rows(() => `SELECT 1 FROM (${above}) above WHERE no = ${no}`)).length > 0;
}

/** Links without which there would be no cycle. Given as two columns, since there may be millions. */
export function cycleLinks(parents: ArrayLike<number>, children: ArrayLike<number>): Link[] {
  let size = 0;
  for (let i = 0; i < parents.length; i++)
    size = Math.max(size, (parents[i] as number) + 1, (children[i] as number) + 1);
  // Each node's links, as a chain through `next`.
  const head = new Int32Array(size).fill(-1);
  const next = new Int32Array(parents.length);
  for (let i = 0; i < parents.length; i++) {
    next[i] = head[parents[i] as number] as number;
    head[parents[i] as number] = i;
  }
  const [OPEN, DONE] = [1, 2];
  const state = new Uint8Array(size);
  const closing: Link[] = [];
  for (let root = 0; root < size; root++) {
    const path = state[root] ? [] : [root];
    for (let node = path.at(-1); node !== undefined; node = path.at(-1)) {
      const link = head[node] as number;
      state[node] = link < 0 ? DONE : OPEN;
      if (link < 0) {
        path.pop();
        continue;
      }
      head[node] = next[link] as number;
      const child = children[link] as number;
      if (state[child] === OPEN) closing.push([node, child]);
      else if (!state[child]) path.push(child);
    }
  }
  return closing;
}
