import type { Column } from '@cadastre/contract/columns';
import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { type Store, type WeightedQuery, workloadIn } from './arrangement.ts';
import { type Grouping, oneGroup, splitGroups } from './grouping.ts';
import { type KeyColumn, sourceOf } from './key.ts';
import { type StorageFormat, totalWork, type Work } from './price.ts';
import { keyTest } from './prune.ts';
import { isSeparable, passingBits, weightTable } from './query-bits.ts';

const MAX_KEY_COLUMNS = 3;

/** A possible key column, and its value in each row at hand. */
export interface Term {
  readonly column: KeyColumn;
  readonly values: readonly Value[];
  /** For each row, an index into `values`. */
  readonly codes: Int32Array;
}

/** The run of rows that is one store's. */
export interface Slice {
  readonly value: Value;
  readonly start: number;
  readonly end: number;
  /** How many of the store's rows each stands for. */
  readonly weight: number;
}

export interface Estimate {
  readonly key: readonly KeyColumn[];
  readonly work: Work;
  /** How many files the layout has. */
  readonly files: number;
}

export interface SearchSpace {
  /** In the order that a key lists them. */
  readonly terms: readonly Term[];
  readonly queries: readonly WeightedQuery[];
  readonly splitBy?: Column;
  readonly format: StorageFormat;
  readonly width: number;
  readonly maxFiles: number;
}

/** Prices every key of a few terms. Pruning is `keyTest`'s, with its answers kept as bits so that each is found once. */
export class KeySearch {
  private readonly separable: readonly WeightedQuery[];
  private readonly others: readonly WeightedQuery[];
  private readonly bits: Map<Term, (code: number) => Uint8Array>;

  constructor(private readonly space: SearchSpace) {
    this.separable = space.queries.filter(isSeparable);
    this.others = space.queries.filter((query) => !isSeparable(query));
    this.bits = new Map(space.terms.map((term) => [term, passingBits(term.column, term.values, this.separable)]));
  }

  /** Every key within the limit of files, and how many were given up for passing it. */
  keysIn(slice: Slice): { estimates: Estimate[]; tooFine: number } {
    const { terms, width, maxFiles } = this.space;
    const workOf = this.pricerOf(slice);
    const estimates: Estimate[] = [];
    let tooFine = 0;
    const visit = (chosen: readonly Term[], grouping: Grouping, from: number): void => {
      const key = chosen.map(({ column }) => column);
      if (key.filter(({ derived }) => !derived).length >= width) return;
      estimates.push({ key, work: workOf(chosen, grouping), files: grouping.sizes.length });
      for (let i = from; i < terms.length && chosen.length < MAX_KEY_COLUMNS; i++) {
        const term = at(terms, i);
        if (key.some((column) => sourceOf(column).name === sourceOf(term.column).name)) continue;
        const finer = splitGroups(grouping, term.codes.subarray(slice.start, slice.end), maxFiles);
        if (finer) visit([...chosen, term], finer, i + 1);
        else tooFine++;
      }
    };
    visit([], oneGroup(slice.end - slice.start), 0);
    return { estimates, tooFine };
  }

  /** The files that the rows at hand make under a key of the search. */
  filesIn(slice: Slice, key: readonly KeyColumn[]): Store['files'] {
    const chosen = key.flatMap(({ name }) => this.space.terms.filter(({ column }) => column.name === name));
    const grouping = chosen.reduce(
      (parent, { codes }) => splitGroups(parent, codes.subarray(slice.start, slice.end), Infinity) as Grouping,
      oneGroup(slice.end - slice.start),
    );
    return filesOf(slice, chosen, grouping);
  }

  private pricerOf(slice: Slice): (chosen: readonly Term[], grouping: Grouping) => Work {
    const { splitBy, format, width } = this.space;
    const times = this.separable.map((query) =>
      keyTest(splitBy ? [splitBy] : [], query.predicate)([slice.value]) ? query.times : 0,
    );
    const perFile = weightTable(times);
    const perRow = weightTable(
      this.separable.map(({ selected }, i) => at(times, i) * (format === 'row' ? width : selected)),
    );
    const everything = new Uint8Array(perFile.length / 256).fill(0xff);

    return (chosen, grouping) => {
      const [first, second, third] = [0, 1, 2].map((i): ((row: number) => Uint8Array) => {
        const term = chosen[i];
        const bitsOf = term && this.bits.get(term);
        return bitsOf ? (row) => bitsOf(term.codes[slice.start + row] as number) : () => everything;
      }) as [Bits, Bits, Bits];
      let [files, cells] = [0, 0];
      grouping.firsts.forEach((row, group) => {
        const [a, b, c] = [first(row), second(row), third(row)];
        for (let i = 0; i < everything.length; i++) {
          const place = i * 256 + ((a[i] as number) & (b[i] as number) & (c[i] as number));
          files += perFile[place] as number;
          cells += (perRow[place] as number) * (grouping.sizes[group] as number);
        }
      });
      const work = { files, cells: Math.round(cells * slice.weight) };
      if (this.others.length === 0) return work;
      const key = chosen.map(({ column }) => column);
      const store = { value: slice.value, key, width, files: filesOf(slice, chosen, grouping) };
      return totalWork([work, workloadIn(store, splitBy, this.others, format)]);
    };
  }
}

type Bits = (row: number) => Uint8Array;

function filesOf({ start, weight }: Slice, chosen: readonly Term[], { firsts, sizes }: Grouping): Store['files'] {
  return firsts.map((row, group) => ({
    partition: chosen.map(({ values, codes }) => at(values, at(codes, start + row))),
    rows: Math.round(at(sizes, group) * weight),
  }));
}
