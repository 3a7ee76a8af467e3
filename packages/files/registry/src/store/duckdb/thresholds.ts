/** When the tables are reorganized. Tests lower these, so that a few files meet every layout. */
export const THRESHOLDS = {
  /** New pairs and members are appended unsorted, and every query of either reads them. Past both bounds they are sorted. */
  unsorted: { rows: 250_000, share: 0.2 },
  /** A key gets a column if it would hold this many values, for these shares of all files and of those with the key. */
  column: { values: 1000, shareOfFiles: 0.1, shareOfKey: 0.8 },
  /** Text gets a column only if it repeats this often. Sorted pairs find one text among many distinct ones faster. */
  textRepeats: 10,
  /** Each column makes every write a little slower. */
  columns: 64,
  /** DuckDB holds updated values in memory until the commit, so a transaction moves about this many into columns. */
  movedAtOnce: 2_000_000,
};
