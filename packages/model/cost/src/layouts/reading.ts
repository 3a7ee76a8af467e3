import { sum } from '@cadastre/core/collections';
import type { Predicate } from '../predicate.ts';
import type { Work } from '../price.ts';

/**
 * What each step of `sql` costs, in cells. A cell is the time that it takes to decode 8 stored bytes. The figures are
 * a least-squares fit to the times of queries on real layouts: see "The refined model" in docs/reference/cost-model.md.
 */
export const CELLS = {
  statement: 800_000,
  /** To prune each of the table's files, and to check that it is still there. */
  tableFile: 300,
  /** For each file that is opened, on top of the file constant, which is measured on the bare engine. */
  openedFile: 12_000,
  /** For each column chunk in the footer of such a file. */
  footerChunk: 280,
  /** On top of that for the first file, whose footer is read for the query's plan, on one thread. */
  plannedChunk: 550,
  plannedGroup: 3_100,
  readChunk: 3_500,
  bloomProbe: 750,
  byte: 1 / 8,
  value: 0.06,
  /** CSV and JSON Lines are parsed whole. */
  textByte: 1,
  selectedRow: 1,
  /** The share of one row group that is read while other threads have nothing left to do. */
  lastGroup: 0.5,
} as const;

const FALSE_POSITIVES = 0.01;

/** A query, as far as its price does not depend on the layout. */
export interface ReadQuery {
  readonly predicate: Predicate;
  readonly times: number;
  readonly filtered: readonly string[];
  /** The other columns that it reads. */
  readonly projected: readonly string[];
  readonly selectedRows: number;
  /** The columns that have to equal one value, each with the share of the table's rows that has it. */
  readonly lookUps: readonly { readonly column: string; readonly share: number }[];
}

/** What is left of a layout for one query, once its files and row groups are pruned by their bounds. */
export interface Pruned {
  readonly tableFiles: number;
  readonly files: number;
  /** In those files' footers. */
  readonly footerGroups: number;
  readonly footerChunks: number;
  readonly rowGroups: number;
  readonly rows: number;
  /** What it costs to read a column in those row groups. */
  cellsOf(column: string): number;
  /** How many of them have a Bloom filter for a column. */
  bloomFiltersOf(column: string): number;
}

export interface Reading extends Work {
  /** In the row groups that are read. */
  readonly rows: number;
}

/** Of so many groups, the share that has any of some rows that are spread evenly among them. */
const shareWithAny = (rows: number, groups: number): number => 1 - Math.exp(-rows / groups);

/** One run of a query. Columns that it does not filter on are read only in row groups where a row matches. */
export function readingOf(query: ReadQuery, pruned: Pruned): Reading {
  const { tableFiles, files, footerGroups, footerChunks, rowGroups, rows } = pruned;
  const { filtered, projected, selectedRows, lookUps } = query;
  let cells = CELLS.statement + CELLS.tableFile * tableFiles + CELLS.selectedRow * selectedRows;
  cells += CELLS.openedFile * files + CELLS.footerChunk * footerChunks;
  if (files > 0) cells += (CELLS.plannedChunk * footerChunks + CELLS.plannedGroup * footerGroups) / files;
  if (rowGroups === 0) return { files, cells, rows: 0 };

  let passed = 1;
  for (const { column, share } of lookUps) {
    const probes = pruned.bloomFiltersOf(column);
    const hasValue = Math.min(1, shareWithAny(Math.max(selectedRows, share * rows), rowGroups) + FALSE_POSITIVES);
    passed = Math.min(passed, 1 - (probes / rowGroups) * (1 - hasValue));
    cells += CELLS.bloomProbe * probes;
  }
  const matched = Math.min(passed, shareWithAny(selectedRows, rowGroups));
  const [filtering, projecting] = [sum(filtered, pruned.cellsOf), sum(projected, pruned.cellsOf)];
  cells += passed * filtering + matched * projecting + (CELLS.lastGroup * (filtering + projecting)) / rowGroups;
  return { files, cells, rows: passed * rows };
}

/** One run of a workload, from one run of each of its queries. */
export function totalReading(queries: readonly { readonly times: number }[], readings: readonly Reading[]): Reading {
  const total = (part: keyof Reading): number =>
    sum(queries.entries(), ([i, { times }]) => times * (readings[i]?.[part] ?? 0));
  return { files: total('files'), cells: total('cells'), rows: total('rows') };
}
