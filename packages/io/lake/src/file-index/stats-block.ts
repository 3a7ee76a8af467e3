import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { ColumnStats, FileContent } from '@cadastre/contract/survey';
import { at } from '@cadastre/core/collections';

/** JSON has a tab only as white space, so columns are found by it without being parsed. */
const BETWEEN_COLUMNS = '\t,\t';

/** Stands where a file has fewer columns than others of its block. */
const ABSENT = 0;

type Cell = ColumnStats | null | typeof ABSENT;

/** A list for each column, with an item for each file. */
export function statsText(files: readonly Pick<FileContent, 'stats'>[]): string {
  const rows = files.map(({ stats }) => stats);
  const width = rows.reduce((widest, { length }) => Math.max(widest, length), 0);
  const column = (i: number): Cell[] => rows.map((stats) => (i < stats.length ? (stats[i] ?? null) : ABSENT));
  return Array.from({ length: width }, (_, i) => JSON.stringify(column(i))).join(BETWEEN_COLUMNS);
}

/** The same, deflated. It is a copy, since zlib's result is a view of a larger buffer. */
export function packedStats(files: readonly Pick<FileContent, 'stats'>[]): Uint8Array {
  return new Uint8Array(deflateRawSync(statsText(files), { level: 1 }));
}

export const unpacker = (packed: Uint8Array) => (): string => inflateRawSync(packed).toString();

/** A refresh goes through new files and known ones side by side, so more than one block is in use at a time. */
const MOST_OPEN = 4;
const open: StatsBlock[] = [];

/**
 * The statistics of some files, which are most of what is known of them. They stay text until a column is asked for.
 * A transient block forgets what it decoded once others are used, so it is for work that goes through files in order.
 */
export class StatsBlock {
  private columns?: (string | Cell[])[];

  constructor(
    readonly count: number,
    readonly text: () => string,
    private readonly isTransient = false,
  ) {}

  cell(row: number, index: number): ColumnStats | null | undefined {
    const columns = this.columns ?? this.load();
    let column = columns[index];
    if (typeof column === 'string') {
      column = JSON.parse(column) as Cell[];
      columns[index] = column;
    }
    const cell = column?.[row];
    return cell === ABSENT ? undefined : cell;
  }

  row(row: number): (ColumnStats | null)[] {
    const stats: (ColumnStats | null)[] = [];
    for (let cell = this.cell(row, 0); cell !== undefined; cell = this.cell(row, stats.length)) stats.push(cell);
    return stats;
  }

  private load(): (string | Cell[])[] {
    const text = this.text();
    this.columns = text ? text.split(BETWEEN_COLUMNS) : [];
    if (this.isTransient && open.push(this) > MOST_OPEN) at(open.splice(0, 1), 0).columns = undefined;
    return this.columns;
  }
}
