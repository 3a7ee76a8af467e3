import { EXACT_TIMES } from '@cadastre/lake/files/parquet/stats';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import type { Action } from './log.ts';

const NEEDED = ['add', 'metaData', 'protocol', 'sidecar'];

/** The actions of a checkpoint or a sidecar, without its tombstones. Times in its statistics are nanoseconds. */
export async function checkpointActions(bytes: Buffer): Promise<Action[]> {
  const file = new Uint8Array(bytes).buffer;
  const metadata = parquetMetadata(file);
  const present = new Set(metadata.row_groups[0]?.columns.map(({ meta_data }) => meta_data?.path_in_schema[0]));
  const columns = NEEDED.filter((name) => present.has(name));
  if (columns.length === 0) return [];
  return (await parquetReadObjects({ file, metadata, compressors, columns, parsers: EXACT_TIMES })) as Action[];
}
