import { createRequire } from 'node:module';
import type { DuckDBDataChunk, DuckDBResult } from '@duckdb/node-api';
import { exactInteger, type Row } from './database.ts';

/** DuckDB's `duckdb_string_t` is a length and twelve bytes. They hold a text that fits, or else end with its address. */
const TEXT = { width: 16, inlineAt: 4, inlineBytes: 12, addressAt: 8 };

type Bindings = typeof import('@duckdb/node-bindings');

let bindings: Bindings | undefined;

/** A filter leaves few rows in each chunk, and passing a batch on costs the same whatever its size. */
const BATCH = { rows: 1024, ms: 10 };

export async function nextChunks(result: DuckDBResult): Promise<{ chunks: DuckDBDataChunk[]; isLast: boolean }> {
  const [chunks, end]: [DuckDBDataChunk[], number] = [[], performance.now() + BATCH.ms];
  let rows = 0;
  do {
    const chunk = await result.fetchChunk();
    if (!chunk?.rowCount) return { chunks, isLast: true };
    chunks.push(chunk);
    rows += chunk.rowCount;
  } while (rows < BATCH.rows && performance.now() < end);
  return { chunks, isLast: false };
}

export function rowsOf(chunks: readonly DuckDBDataChunk[]): Row[] {
  const rows = chunks.flatMap((chunk) => chunk.getRows() as Row[]);
  for (const row of rows) {
    for (let i = 0; i < row.length; i++) {
      const cell = row[i];
      if (typeof cell === 'bigint') row[i] = exactInteger(cell);
    }
  }
  return rows;
}

/**
 * The texts of a chunk's first column, as views of its own memory. DuckDB lays most of them end to end, so there are a
 * few long runs, where the driver would make a native call and a string for each text.
 */
function runsOf(native: Bindings, { chunk, rowCount }: DuckDBDataChunk): Uint8Array[] {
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
  return runs.map(({ at, length, end }) =>
    end === undefined
      ? data.subarray(at + TEXT.inlineAt, at + TEXT.inlineAt + length)
      : native.get_data_from_pointer(data.buffer as ArrayBuffer, data.byteOffset + at + TEXT.addressAt, length),
  );
}

/** The texts of the chunks' first column, joined. This empties the chunks. */
export function bytesOf(chunks: readonly DuckDBDataChunk[]): Buffer {
  bindings ??= createRequire(import.meta.url)('@duckdb/node-bindings') as Bindings;
  const native = bindings;
  const bytes = Buffer.concat(chunks.flatMap((chunk) => runsOf(native, chunk)));
  // This keeps them from the garbage collector until the copy is made, and then frees their texts at once.
  for (const chunk of chunks) chunk.reset();
  return bytes;
}
