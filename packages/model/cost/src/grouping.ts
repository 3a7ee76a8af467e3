/** Rows sorted into groups. */
export interface Grouping {
  /** For each row, its group. */
  readonly groupOf: Int32Array;
  /** For each group, its first row. */
  readonly firsts: readonly number[];
  /** For each group, its count of rows. */
  readonly sizes: readonly number[];
}

export function oneGroup(rows: number): Grouping {
  return { groupOf: new Int32Array(rows), firsts: rows ? [0] : [], sizes: rows ? [rows] : [] };
}

/**
 * Splits each group by a code for each row, or gives up past a limit of groups. A search does this for every row and
 * every key, so it uses an open-addressed table, which is several times as fast as a `Map`.
 */
export function splitGroups(parent: Grouping, codes: Int32Array, limit: number): Grouping | undefined {
  const shift = Math.clz32(Math.min(limit, codes.length) * 2 + 1);
  const slots = new Int32Array(2 ** (32 - shift)).fill(-1);
  const [above, groupOf] = [parent.groupOf, new Int32Array(codes.length)];
  const [firsts, sizes]: [number[], number[]] = [[], []];
  for (let row = 0; row < codes.length; row++) {
    const outer = above[row] as number;
    const code = codes[row] as number;
    let slot = Math.imul(Math.imul(outer, 0x2c1b3c6d) ^ code, 0x9e3779b1) >>> shift;
    let group = slots[slot] as number;
    while (group >= 0 && (codes[firsts[group] as number] !== code || above[firsts[group] as number] !== outer)) {
      slot = (slot + 1) & (slots.length - 1);
      group = slots[slot] as number;
    }
    if (group < 0) {
      if (firsts.length === limit) return undefined;
      group = slots[slot] = firsts.push(row) - 1;
      sizes.push(0);
    }
    groupOf[row] = group;
    (sizes[group] as number)++;
  }
  return { groupOf, firsts, sizes };
}
