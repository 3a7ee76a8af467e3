import { at, sum } from '@cadastre/core/collections';
import { priceOf, type Work } from './price.ts';

/** Sorting, encoding and writing a cell or a file, as a multiple of reading one. */
const WRITE_FACTOR = 20;

/** The constants over which a layout is the cheapest, and what takes its place on either side. */
export interface WinningRange<T> {
  readonly from: number;
  /** Null if no constant is too high. */
  readonly to: number | null;
  readonly below?: T;
  readonly above?: T;
}

/** Each cost is a line in the constant, so the winner's range ends at its nearest crossing on each side. */
export function winningRange<T extends { readonly work: Work }>(winner: Work, rivals: readonly T[]): WinningRange<T> {
  let range: WinningRange<T> = { from: 0, to: null };
  for (const rival of rivals) {
    const { cells, files } = rival.work;
    const crossing = (winner.cells - cells) / (files - winner.files);
    if (files > winner.files && crossing > range.from) range = { ...range, from: crossing, below: rival };
    if (files < winner.files && crossing < (range.to ?? Infinity))
      range = { ...range, to: Math.abs(crossing), above: rival };
  }
  return range;
}

/** Reading every cell and file of one layout, and writing those of another. */
export function rewriteCost(cells: number, filesBefore: number, filesAfter: number, fileConstant: number): number {
  const cost = (files: number): number => priceOf({ cells, files }, fileConstant).cost;
  return cost(filesBefore) + WRITE_FACTOR * cost(filesAfter);
}

/** Null where nothing is saved. */
export function runsToRepay(outlay: number, saving: number): number | null {
  return saving > 0 ? Math.max(1, Math.ceil(outlay / saving)) : null;
}

/** Of an even count, the lower of the two in the middle. */
export function median(values: readonly number[]): number {
  return values.length ? at(Float64Array.from(values).sort(), (values.length - 1) >> 1) : 0;
}

/** Spearman's coefficient, with ties given their mean rank. Null if one side has no order. */
export function rankCorrelation(pairs: readonly (readonly [number, number])[]): number | null {
  const centredRanks = (side: 0 | 1): number[] =>
    pairs.map((pair) => sum(pairs, (other) => Math.sign(pair[side] - other[side])));
  const [a, b] = [centredRanks(0), centredRanks(1)];
  const dot = (x: number[], y: number[]): number => sum(x.keys(), (i) => at(x, i) * at(y, i));
  const scale = Math.sqrt(dot(a, a) * dot(b, b));
  return scale > 0 ? dot(a, b) / scale : null;
}

export interface FileSizes {
  readonly files: number;
  /** In rows. */
  readonly smallestFile: number;
  readonly medianFile: number;
}

export function sizesOf(files: readonly { readonly rows: number }[]): FileSizes {
  const rows = files.map((file) => file.rows);
  const smallestFile = rows.reduce((least, size) => Math.min(least, size), rows[0] ?? 0);
  return { files: files.length, smallestFile, medianFile: median(rows) };
}
