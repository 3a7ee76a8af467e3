import { createRequire } from 'node:module';
import type { DuckDBAppender } from '@duckdb/node-api';
import type { Vector } from '@duckdb/node-bindings';
import type { Cell } from './database.ts';
import { duckdb } from './duckdb-driver.ts';

type Bindings = typeof import('@duckdb/node-bindings');
type Rows = Iterable<readonly Cell[]>;

const CHUNK_ROWS = 2048;
const FEW_ROWS = 50;
/** DuckDB's `duckdb_string_t` is a length and twelve bytes, which hold a text that fits and otherwise point to it. */
const INLINE_BYTES = 12;
const WIDTHS: Record<string, number> = { BOOLEAN: 1, TINYINT: 1, INTEGER: 4, BIGINT: 8, DOUBLE: 8, VARCHAR: 16 };

/** One column of a chunk, laid out as DuckDB holds it. */
class Column {
  private readonly width: number;
  private readonly bytes: Uint8Array<ArrayBuffer>;
  private readonly words: Int32Array;
  private readonly doubles: Float64Array;
  private readonly valid = new Uint8Array(CHUNK_ROWS / 8).fill(255);
  private readonly isDouble: boolean;
  private longTexts: [row: number, text: string][] = [];

  constructor(type: string) {
    this.width = WIDTHS[type] as number;
    this.isDouble = type === 'DOUBLE';
    this.bytes = new Uint8Array(this.width * CHUNK_ROWS);
    [this.words, this.doubles] = [new Int32Array(this.bytes.buffer), new Float64Array(this.bytes.buffer)];
  }

  set(row: number, cell: Cell): void {
    if (cell === null) (this.valid[row >> 3] as number) &= ~(1 << (row & 7));
    else if (this.width === 16) this.setText(row, String(cell));
    else if (this.isDouble) this.doubles[row] = Number(cell);
    else if (this.width === 4) this.words[row] = Number(cell);
    else if (this.width === 1) this.bytes[row] = Number(cell);
    else if (typeof cell === 'bigint') new BigInt64Array(this.bytes.buffer)[row] = cell;
    else {
      this.words[2 * row] = Number(cell);
      this.words[2 * row + 1] = Math.floor(Number(cell) / 2 ** 32);
    }
  }

  moveTo(native: Bindings, vector: Vector, rows: number): void {
    native.copy_data_to_vector(vector, 0, this.bytes.buffer, 0, this.width * rows);
    for (const [row, text] of this.longTexts) native.vector_assign_string_element(vector, row, text);
    native.vector_ensure_validity_writable(vector);
    native.copy_data_to_vector_validity(vector, 0, this.valid.buffer, 0, this.valid.length);
    this.longTexts = [];
    this.valid.fill(255);
    this.bytes.fill(0);
  }

  private setText(row: number, text: string): void {
    let bits = text.length > INLINE_BYTES ? 128 : 0;
    for (let i = 0; i < text.length && bits < 128; i++) {
      bits |= text.charCodeAt(i);
      this.bytes[16 * row + 4 + i] = text.charCodeAt(i);
    }
    if (bits < 128) this.words[4 * row] = text.length;
    else this.longTexts.push([row, text]);
  }
}

function appendCells(appender: DuckDBAppender, rows: Rows): void {
  for (const row of rows) {
    for (const cell of row) {
      if (cell === null) appender.appendNull();
      else if (typeof cell === 'string') appender.appendVarchar(cell);
      else if (typeof cell === 'boolean') appender.appendBoolean(cell);
      else if (typeof cell === 'bigint') appender.appendHugeInt(cell);
      else appender.appendDouble(cell);
    }
    appender.endRow();
  }
}

/** Many rows go a column at a time, since a native call for each cell would be most of an import's time. */
export function appendRows(appender: DuckDBAppender, rows: Rows): void {
  const isFew = Array.isArray(rows) && rows.length < FEW_ROWS;
  const types = isFew ? [] : Array.from({ length: appender.columnCount }, (_, i) => appender.columnType(i));
  if (isFew || !types.every((type) => String(type) in WIDTHS)) {
    appendCells(appender, rows);
    return;
  }
  const native: Bindings = createRequire(import.meta.url)('@duckdb/node-bindings');
  const columns = types.map((type) => new Column(String(type)));
  const chunk = duckdb().DuckDBDataChunk.create(types);
  let count = 0;
  const flush = (): void => {
    chunk.rowCount = count;
    for (const [i, column] of columns.entries())
      column.moveTo(native, native.data_chunk_get_vector(chunk.chunk, i), count);
    appender.appendDataChunk(chunk);
    chunk.reset();
    count = 0;
  };
  for (const row of rows) {
    for (let i = 0; i < columns.length; i++) (columns[i] as Column).set(count, row[i] as Cell);
    if (++count === CHUNK_ROWS) flush();
  }
  if (count) flush();
}
