import { at, memoized } from '@cadastre/core/collections';
import type { KeyColumn } from '../key.ts';
import { interleaved, type OrderTerm, ZORDER_BITS } from '../row-order.ts';
import { rowNumbers } from './ranks.ts';

/** A number from 0 to `size` for each row, by which rows can be sorted. */
export interface SortKey {
  readonly ranks: Int32Array;
  readonly size: number;
}

/** A sample's rows in the order that a layout gives them. */
export interface Sorted {
  ranksOf(key: SortKey): Int32Array;
  /** Where each partition begins, and where the last one ends. */
  readonly edges: readonly number[];
}

/** A counting sort, which is many times as fast as any other. `starts` has room for each rank. */
function sortInto(sorted: Int32Array, { ranks, size }: SortKey, order: Int32Array, starts: Int32Array): Int32Array {
  starts.fill(0, 0, size + 2);
  for (let row = 0; row < ranks.length; row++) (starts[(ranks[row] as number) + 1] as number)++;
  for (let rank = 1; rank <= size; rank++) (starts[rank] as number) += starts[rank - 1] as number;
  for (let i = 0; i < order.length; i++) {
    const row = order[i] as number;
    sorted[(starts[ranks[row] as number] as number)++] = row;
  }
  return sorted;
}

function gatherInto(ordered: Int32Array, ranks: Int32Array, order: Int32Array): Int32Array {
  for (let i = 0; i < order.length; i++) ordered[i] = ranks[order[i] as number] as number;
  return ordered;
}

/** Each row's band, as the writer cuts them. With `isDense`, bands that stay empty get no number. */
function bandsOf({ ranks, size }: SortKey, count: number, isDense: boolean): SortKey {
  const bands = new Int32Array(size + 1);
  for (let row = 0; row < ranks.length; row++) (bands[ranks[row] as number] as number)++;
  const values = ranks.length - at(bands, size);
  let [seen, cuts, band] = [0, 0, 0];
  for (let rank = 0; rank <= size; rank++) {
    seen += bands[rank] as number;
    const passed = Math.min(count - 1, Math.floor((seen * count) / (values || 1)));
    if (passed > cuts) band = isDense ? band + 1 : passed;
    cuts = passed;
    bands[rank] = band;
  }
  const own = new Int32Array(ranks.length);
  for (let row = 0; row < ranks.length; row++) own[row] = bands[ranks[row] as number] as number;
  return { ranks: own, size: band };
}

/** As two keys of 16 bits. */
function zorderOf(columns: readonly SortKey[], rows: number): SortKey[] {
  const codes = new Int32Array(rows);
  for (const [place, column] of columns.entries()) {
    const spread = rowNumbers(2 ** ZORDER_BITS).map((band) => interleaved(band, place, columns.length));
    const { ranks } = bandsOf(column, 2 ** ZORDER_BITS, false);
    for (let row = 0; row < rows; row++) (codes[row] as number) |= spread[ranks[row] as number] as number;
  }
  return [codes.map((code) => code >>> 16), codes.map((code) => code & 0xffff)].map((ranks) => ({
    ranks,
    size: 0xffff,
  }));
}

function reverseInto(own: Int32Array, isBackwards: Int32Array, { ranks, size }: SortKey): SortKey {
  // Without a branch, which would be mispredicted for every other row.
  for (let row = 0; row < own.length; row++) {
    const rank = ranks[row] as number;
    own[row] = rank + (isBackwards[row] as number) * (size - 2 * rank);
  }
  return { ranks: own, size };
}

function flipWhereOdd(isBackwards: Int32Array, { ranks }: SortKey): Int32Array {
  for (let row = 0; row < ranks.length; row++) (isBackwards[row] as number) ^= (ranks[row] as number) & 1;
  return isBackwards;
}

/** Where each partition begins among rows that are in the order of their key, and where the last one ends. */
function edgesOf(key: readonly SortKey[], order: Int32Array): number[] {
  const starts = new Uint8Array(order.length);
  for (const { ranks } of key)
    for (let i = 1; i < order.length; i++)
      if (ranks[order[i] as number] !== ranks[order[i - 1] as number]) starts[i] = 1;
  const edges = [0];
  for (let i = starts.indexOf(1); i > 0; i = starts.indexOf(1, i + 1)) edges.push(i);
  return [...edges, order.length];
}

/**
 * Sorts a sample as the writer sorts the table, except that bands are cut once for all partitions. A search does so
 * hundreds of times, so the arrays are used again, and a result holds only until another order is asked for.
 */
export class SampleSorter {
  private readonly terms = new Map<string, readonly SortKey[]>();
  private readonly edges = new Map<string, readonly number[]>();
  private readonly unsorted: Int32Array;
  private readonly array = memoized((_use: unknown) => new Int32Array(this.unsorted.length));
  private starts = new Int32Array(0);
  private last?: { readonly id: string; readonly sorted: Sorted };

  constructor(
    rows: number,
    private readonly keyOf: (column: KeyColumn) => SortKey,
  ) {
    this.unsorted = rowNumbers(rows);
  }

  sort(key: readonly KeyColumn[], orderBy: readonly OrderTerm[]): Sorted {
    const keyId = JSON.stringify(key.map(({ name }) => name));
    const id = keyId + JSON.stringify(orderBy.map(({ name }) => name));
    if (this.last?.id === id) return this.last.sorted;
    const keys = key.map(this.keyOf);
    let isBackwards: Int32Array | undefined;
    for (const term of orderBy) {
      const own = this.keysOf(term);
      for (const one of own) keys.push(isBackwards ? reverseInto(this.array(keys.length), isBackwards, one) : one);
      if (term.kind === 'bands') isBackwards = flipWhereOdd(isBackwards ?? this.array('backwards').fill(0), at(own, 0));
    }
    let order = this.unsorted;
    for (const [i, one] of keys.toReversed().entries()) {
      if (this.starts.length < one.size + 2) this.starts = new Int32Array(one.size + 2);
      order = sortInto(this.array(i % 2 ? 'odd' : 'even'), one, order, this.starts);
    }
    const edges = this.edges.get(keyId) ?? edgesOf(keys.slice(0, key.length), order);
    this.edges.set(keyId, edges);
    const ranksOf = memoized((one: SortKey) => gatherInto(this.array(one), one.ranks, order));
    this.last = { id, sorted: { edges, ranksOf } };
    return this.last.sorted;
  }

  private keysOf(term: OrderTerm): readonly SortKey[] {
    if (term.kind === 'value') return [this.keyOf(term.column)];
    const keys =
      this.terms.get(term.name) ??
      (term.kind === 'bands'
        ? [bandsOf(this.keyOf(term.column), term.count, true)]
        : zorderOf(term.columns.map(this.keyOf), this.unsorted.length));
    this.terms.set(term.name, keys);
    return keys;
  }
}
