import { isNested } from '@cadastre/contract/columns';
import { at } from '@cadastre/core/collections';
import { cast, identifier, pathLiteral } from '@cadastre/lake/query/quote';
import type { FileFormat } from '../format.ts';

/** Kept, because even a repeated `import` would add to the time of each small footer. */
let parser: typeof import('./parquet.ts') | undefined;

export const PARQUET: FileFormat = {
  title: 'Parquet',
  // Hive, Trino and old Spark give Parquet files no extension: `000000_0`, `20240101_…_bucket-00001`, `part-00000`.
  fileName: /\.(parquet|parq|pq)$|\.parquet\.(gzip|snappy|zstd)$|^(\d|part-)[^.]*$/i,
  extensions: ['parquet', 'parq', 'pq', 'gzip', 'snappy', 'zstd', 'lz4'],
  isText: false,
  isColumnar: true,
  hasFooter: true,
  hiveRefusal: null,
  rewriteWarning: null,

  async read(storage, file) {
    parser ??= await import('./parquet.ts');
    return parser.readParquet(storage, file);
  },

  scan: async (paths, { columns }) => ({
    // Without can_have_nan, DuckDB skips row groups by bounds that leave NaN out.
    from: `FROM read_parquet([${paths.map(pathLiteral).join(', ')}], hive_partitioning = false, can_have_nan = true)`,
    value(index, type) {
      const stored = at(columns, index);
      const name = identifier(stored.name);
      if (stored.type === type) return name;
      return type === 'JSON' && !isNested(stored.type) ? `to_json(${name})` : cast(name, type);
    },
  }),
};
