import { at } from '@cadastre/core/collections';
import type { ByteRange } from '@cadastre/storage/cache/excerpt';
import type { ColumnChunk, FileMetaData } from 'hyparquet';

const MAGIC_BYTES = 4;

export interface ChunkRange extends ByteRange {
  /** Where the first data page is. A dictionary page may come before it, at the start. */
  readonly data: number;
}

function declaredRange({ meta_data: chunk, file_path: elsewhere, crypto_metadata: crypto }: ColumnChunk): ChunkRange {
  if (!chunk || elsewhere || crypto) throw new Error('a chunk is encrypted, or in another file');
  const [data, dictionary] = [Number(chunk.data_page_offset), Number(chunk.dictionary_page_offset ?? 0)];
  // Some writers give 0 for no dictionary.
  const start = dictionary >= MAGIC_BYTES ? dictionary : data;
  const end = start + Number(chunk.total_compressed_size);
  if (!(start >= MAGIC_BYTES && data >= start && data < end)) throw new Error("a chunk's pages are out of order");
  return { start, end, data };
}

/**
 * Where each column chunk of each row group is. It throws if the footer leaves any doubt. Old writers understate a
 * chunk's size, and DuckDB reads on until it has all the values, so a chunk is taken to reach to whatever follows it.
 */
export function chunkRanges({ row_groups: groups }: FileMetaData, footerStart: number): ChunkRange[][] {
  const ranges = groups.map(({ num_rows: rows, columns }) => (rows > 0 ? columns.map(declaredRange) : []));
  const indexes = groups.flatMap(({ columns }) =>
    columns.flatMap((one) => [one.meta_data?.bloom_filter_offset, one.column_index_offset, one.offset_index_offset]),
  );
  const others = indexes.map(Number).filter((offset) => offset > 0 && offset < footerStart);
  const chunks = ranges.flat().sort((a, b) => a.start - b.start);
  const starts = Float64Array.from([...chunks.map(({ start }) => start), ...others, footerStart]).sort();
  const ends = new Map<ChunkRange, number>();
  let next = 0;
  for (const [i, chunk] of chunks.entries()) {
    if (chunk.end > (chunks[i + 1]?.start ?? footerStart)) throw new Error('chunks overlap');
    while (at(starts, next) < chunk.end) next++;
    ends.set(chunk, at(starts, next));
  }
  return ranges.map((group) => group.map((chunk) => ({ ...chunk, end: ends.get(chunk) as number })));
}
