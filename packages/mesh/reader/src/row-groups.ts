import type { FileRecord } from '@cadastre/contract/survey';
import { EXACT_TIMES } from '@cadastre/lake/files/parquet/stats';
import type { Storage } from '@cadastre/storage/storage';
import { type AsyncBuffer, parquetMetadataAsync, parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';

/** The rows of one file, a row group at a time. Times come as nanoseconds and decimals as their unscaled digits. */
export async function* rowGroups(
  storage: Storage,
  { path, bytes }: FileRecord,
  columns: string[],
): AsyncGenerator<Record<string, unknown>[]> {
  const file: AsyncBuffer = {
    byteLength: bytes,
    slice: async (start, end = bytes) => new Uint8Array(await storage.read(path, start, end)).buffer,
  };
  const metadata = await parquetMetadataAsync(file);
  for (const element of metadata.schema.filter(({ converted_type }) => converted_type === 'DECIMAL')) {
    // Without its annotation a decimal is not rounded to a double.
    element.converted_type = element.logical_type = undefined;
  }
  const parsers = EXACT_TIMES as never;
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    yield columns.length
      ? await parquetReadObjects({ file, metadata, columns, rowStart, rowEnd, compressors, parsers })
      : new Array(rowEnd - rowStart).fill({});
    rowStart = rowEnd;
  }
}
