import type { TableFormat } from '../format.ts';

export const DELTA: TableFormat = {
  marker: { title: 'Delta', folder: '_delta_log' },
  hasKeyInPaths: false,
  statesColumns: true,
  hiveRefusal:
    "it is a Delta table, whose folders hold deleted rows too. Query it through Trino's Delta Lake connector",
  isRewritable: true,
  rewriteWarning: 'The new layout is plain Parquet, without the Delta log and its history.',
  plan: async (table, listing) => (await import('./plan.ts')).planDelta(table, listing),
};
