import type { TableFormat } from '../format.ts';

/** The file sink of Spark's Structured Streaming: a Hive layout, of which only the files in its log count. */
export const SPARK: TableFormat = {
  marker: { title: 'Spark streaming', folder: '_spark_metadata', file: /^\d+(\.compact)?$/ },
  hasKeyInPaths: true,
  statesColumns: false,
  hiveRefusal: null,
  isRewritable: true,
  compactRefusal: "a Spark stream's log names its files",
  rewriteWarning: null,
  plan: async (table, listing, context) => (await import('./plan.ts')).planSpark(table, listing, context),
};
