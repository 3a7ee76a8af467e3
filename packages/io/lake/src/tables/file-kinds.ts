import { isPartitionFolder } from './hive/paths.ts';

export const DELTA_LOG = '_delta_log/';

/** Hive, Trino and old Spark give Parquet files no extension: `000000_0`, `20240101_…_bucket-00001`, `part-00000`. */
const PARQUET = /\.(parquet|parq|pq)$|\.parquet\.(gzip|snappy|zstd)$|^(\d|part-)[^.]*$/i;
const CSV = /\.[ct]sv(\.gz)?$/i;
const HIDDEN_STEP = /(?:^|\/)[_.]/;

export type FileKind =
  { readonly format: 'parquet' | 'csv' } | { readonly format?: undefined; readonly reason: string };

const KINDS = {
  parquet: { format: 'parquet' },
  csv: { format: 'csv' },
  marker: { reason: 'a marker or hidden file' },
  hidden: { reason: 'in a folder that begins with _ or .' },
  log: { reason: "a Delta table's log" },
  other: { reason: 'not Parquet or CSV' },
} as const;

export function isHiddenFolder(name: string): boolean {
  return /^[_.]/.test(name) && !isPartitionFolder(name);
}

/** What a file is, by its path below the scanned root. */
export function kindOfFile(path: string): FileKind {
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (HIDDEN_STEP.test(path)) {
    const hidden = path.split('/').slice(0, -1).find(isHiddenFolder);
    if (hidden) return `${hidden}/` === DELTA_LOG ? KINDS.log : KINDS.hidden;
    if (HIDDEN_STEP.test(name)) return KINDS.marker;
  }
  if (PARQUET.test(name)) return KINDS.parquet;
  return CSV.test(name) ? KINDS.csv : KINDS.other;
}

/** A file's name without its extensions for format and compression. */
export function stemOf(name: string): string {
  return name.replace(/(\.(parquet|parq|pq|csv|tsv|gz|gzip|snappy|zstd|lz4))+$/i, '');
}

export interface Refusal {
  /** The table's folder. */
  readonly folder: string;
  readonly reason: string;
}

/** The table format that a file gives away, where reading its table as plain folders would give wrong rows. */
export function refusalOf(path: string): Refusal | undefined {
  if (!path.includes('.hoodie/') && !path.includes('.metadata.json')) return undefined;
  const match = /^(?:(.*?)\/)?(?:(\.hoodie)\/|metadata\/[^/]+\.metadata\.json(?:\.gz)?$)/s.exec(path);
  if (!match) return undefined;
  const format = match[2] ? 'Hudi' : 'Iceberg';
  return {
    folder: match[1] ?? '',
    reason: `an Apache ${format} table, which is not supported: its folders may hold deleted rows. Export it to Parquet`,
  };
}
