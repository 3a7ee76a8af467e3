import { ASSET_FORMATS, type Survey } from '@cadastre/contract/survey';
import { sum } from '@cadastre/core/collections';
import { grouped } from '@cadastre/core/text';

/** What opening one file costs, in cells, unless a scenario or the workspace says otherwise. Typical of a local disk. */
export const ASSUMED_FILE_CONSTANT = 50_000;

/** A file constant, and how far it can be trusted. */
export interface Constant {
  readonly fileConstant: number;
  readonly constantBasis: 'measured' | 'assumed';
  /** Where it comes from, in words. */
  readonly constantOrigin: string;
}

export function constantText({ fileConstant, constantBasis, constantOrigin }: Constant): string {
  return `A file costs c = ${grouped(fileConstant)} cells (${constantBasis}: ${constantOrigin}).`;
}

/** What an answer has to read. */
export interface Work {
  readonly files: number;
  readonly cells: number;
}

export interface Price extends Work {
  readonly cost: number;
}

/** Files of a `row` format, such as CSV, are read whole, whichever columns are selected. */
export type StorageFormat = 'columnar' | 'row';

export function storageFormatOf({ format }: Pick<Survey, 'format'>): StorageFormat {
  return ASSET_FORMATS[format].layout;
}

/** What it takes to read so many columns from some of a table's files. */
export function workOf(survey: Survey, files: readonly { readonly rows: number }[], selected: number): Work {
  const columns = storageFormatOf(survey) === 'row' ? survey.columns.length : selected;
  return { files: files.length, cells: sum(files, ({ rows }) => rows) * columns };
}

export function totalWork(parts: readonly Work[]): Work {
  return { files: sum(parts, ({ files }) => files), cells: sum(parts, ({ cells }) => cells) };
}

export function repeated({ files, cells }: Work, times: number): Work {
  return { files: files * times, cells: cells * times };
}

export function priceOf({ files, cells }: Work, fileConstant: number): Price {
  return { cells, files, cost: cells + fileConstant * files };
}

/** In whole cells, as reports give it. */
export function costOf(work: Work, { fileConstant }: Constant): number {
  return Math.round(priceOf(work, fileConstant).cost);
}
