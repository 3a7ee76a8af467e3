import type { FileRecord } from '@cadastre/contract/survey';
import { parseJson } from '@cadastre/core/json';
import { EXACT_TIMES } from '@cadastre/lake/files/parquet/stats';
import { readRequired, type Storage } from '@cadastre/storage/storage';
import { type AsyncBuffer, parquetMetadataAsync, parquetReadObjects, parquetSchema } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { otherValues } from './other-values.ts';

const decoder = new TextDecoder();
const parsers = { ...EXACT_TIMES, jsonFromBytes: (bytes: Uint8Array) => parseJson(decoder.decode(bytes)) } as never;

/**
 * The rows of one file, a row group at a time. The columns named in `others` come as plain data. In the rest, times
 * come as nanoseconds and decimals as their unscaled digits.
 */
export async function* rowGroups(
  storage: Storage,
  { path, bytes }: FileRecord,
  columns: string[],
  others: readonly string[],
): AsyncGenerator<Record<string, unknown>[]> {
  const file: AsyncBuffer = {
    byteLength: bytes,
    slice: async (start, end = bytes) => new Uint8Array(await readRequired(storage, path, start, end)).buffer,
  };
  const stored = await parquetMetadataAsync(file);
  const converters = parquetSchema(stored).children.flatMap((column) =>
    others.includes(column.element.name) ? [[column.element.name, otherValues(column)] as const] : [],
  );
  // Without its annotation a decimal is not rounded to a double, an interval is not refused, and a map's keys keep their type.
  const schema = stored.schema.map((element) =>
    /^(DECIMAL|INTERVAL|MAP)$/.test(element.converted_type ?? '')
      ? { ...element, converted_type: undefined, logical_type: undefined }
      : element,
  );
  const options = { file, metadata: { ...stored, schema }, columns, compressors, parsers, utf8: false };
  let rowStart = 0;
  for (const group of stored.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    const rows = columns.length
      ? await parquetReadObjects({ ...options, rowStart, rowEnd })
      : new Array(rowEnd - rowStart).fill({});
    for (const [name, convert] of converters) for (const row of rows) row[name] = convert(row[name]);
    yield rows;
    rowStart = rowEnd;
  }
}
