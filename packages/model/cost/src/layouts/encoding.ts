import { ROW_GROUP_ROWS, type TableLayout } from '../layout.ts';
import { CELLS } from './reading.ts';

export interface ColumnProfile {
  /** For each row, if its value is stored as it is. */
  readonly plainBytes: number;
  /** An estimate of how many different values it has. */
  readonly values: number;
  /** A survey keeps no bounds of such a column, so they skip row groups and no files. */
  readonly isPersonal: boolean;
}

export interface Encoded {
  readonly cellsPerRow: number;
  readonly hasBloomFilter: boolean;
}

/** DuckDB gives a column a dictionary, and with it a Bloom filter, unless it has more values than this share of a full row group. */
const DICTIONARY_SHARE = 1 / 5;

/** How the writer stores a column in row groups of so many rows, each of which draws on this share of its values. */
export function encoded(profile: ColumnProfile, layout: TableLayout, rows: number, share: number): Encoded {
  const { rowGroupRows = ROW_GROUP_ROWS, bloomFilters = [] } = layout;
  const drawnOn = Math.max(1, profile.values * share);
  const values = Math.max(1, drawnOn * (1 - Math.exp(-rows / drawnOn)));
  const hasDictionary = bloomFilters.length > 0 || values <= rowGroupRows * DICTIONARY_SHARE;
  const bytes = hasDictionary ? Math.log2(values) / 8 + (profile.plainBytes * values) / rows : profile.plainBytes;
  return { cellsPerRow: bytes * CELLS.byte + CELLS.value, hasBloomFilter: hasDictionary };
}
