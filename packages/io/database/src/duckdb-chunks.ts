import { createRequire } from 'node:module';
import type { DuckDBDataChunk } from '@duckdb/node-api';
import { exactInteger, type Row } from './database.ts';

/** DuckDB's `duckdb_string_t` is a length and twelve bytes. They hold a text that fits, or else end with its address. */
const TEXT = { width: 16, inlineAt: 4, inlineBytes: 12, addressAt: 8 };

let native: typeof import('@duckdb/node-bindings') | undefined;

export function rowsOf(chunk: DuckDBDataChunk): Row[] {
  const rows = chunk.getRows() as Row[];
  for (const row of rows) {
    for (let i = 0; i < row.length; i++) {
      const cell = row[i];
      if (typeof cell === 'bigint') row[i] = exactInteger(cell);
    }
  }
  return rows;
}

/**
 * The texts of a chunk's first column, joined. DuckDB lays most of them end to end, so they are copied in a few runs,
 * where the driver would make a native call and a string for each.
 */
export function bytesOf({ chunk, rowCount }: DuckDBDataChunk): Buffer {
  native ??= createRequire(import.meta.url)('@duckdb/node-bindings') as NonNullable<typeof native>;
  const vector = native.data_chunk_get_vector(chunk, 0);
  const validity = native.vector_get_validity(vector, Math.ceil(rowCount / 64) * 8);
  const data = native.vector_get_data(vector, TEXT.width * rowCount);
  const view = new DataView(data.buffer, data.byteOffset, data.byteLength);
  const runs: { at: number; length: number; end?: number }[] = [];
  for (let row = 0, at = 0; row < rowCount; row++, at += TEXT.width) {
    // The address of a null is whatever was there before.
    if (validity && !((validity[row >> 3] as number) & (1 << (row & 7)))) throw new Error('A null has no bytes.');
    const [length, last] = [view.getUint32(at, true), runs.at(-1)];
    if (length <= TEXT.inlineBytes) {
      runs.push({ at, length });
      continue;
    }
    const address = view.getUint32(at + TEXT.addressAt, true) + 2 ** 32 * view.getUint32(at + TEXT.addressAt + 4, true);
    // An address past 2^53 is not exact, so it joins no run.
    if (last?.end === address && Number.isSafeInteger(address + length)) {
      last.length += length;
      last.end += length;
    } else runs.push({ at, length, end: address + length });
  }
  const { get_data_from_pointer: dataAt } = native;
  const bytes = Buffer.concat(
    runs.map(({ at, length, end }) =>
      end === undefined
        ? data.subarray(at + TEXT.inlineAt, at + TEXT.inlineAt + length)
        : dataAt(data.buffer as ArrayBuffer, data.byteOffset + at + TEXT.addressAt, length),
    ),
  );
  // The runs were the chunk's own memory. This frees it now, and not when the garbage collector gets to it.
  native.data_chunk_reset(chunk);
  return bytes;
}
