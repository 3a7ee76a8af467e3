import { at } from '@cadastre/core/collections';
import type {
  ColumnChunk,
  ColumnMetaData,
  Encoding,
  FileMetaData,
  KeyValue,
  ParquetParsers,
  RowGroup,
  SchemaElement,
  Statistics,
} from 'hyparquet';
import { CompressionCodecs, Encodings } from 'hyparquet/src/constants.js';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { convertMetadata, parquetMetadata } from 'hyparquet/src/metadata.js';
import { EXACT_TIMES } from './stats.ts';
import { BINARY, fieldOf, I32, I64, LIST, STRUCT, ThriftCursor } from './thrift-cursor.ts';

/** Where each element of a footer's schema starts, and where the last one ends. None if the schema is not in its usual place. */
export function schemaOffsets(footer: Buffer): number[] | undefined {
  const cursor = new ThriftCursor(footer);
  if (cursor.field(0) !== fieldOf(1, I32)) return undefined;
  cursor.skip(I32);
  if (cursor.field(fieldOf(1, I32)) !== fieldOf(2, LIST)) return undefined;
  const starts = cursor.list(() => {
    const start = cursor.offset;
    cursor.skip(STRUCT);
    return start;
  });
  return [...starts, cursor.offset];
}

const PARSERS = { ...DEFAULT_PARSERS, ...EXACT_TIMES } as ParquetParsers;

/** All that a footer says. It comes with its trailer. */
export const parseWholeFooter = (footer: Buffer): FileMetaData =>
  parquetMetadata(footer, { parsers: PARSERS, geoparquet: false });

// Each function reads the struct of parquet.thrift that it is named for, whose fields go by their numbers there.

function statisticsAt(cursor: ThriftCursor, element: SchemaElement): Statistics {
  let [max, min, maxValue, minValue]: (Uint8Array | undefined)[] = [];
  let nulls: bigint | undefined;
  for (let field = cursor.field(0); field; field = cursor.field(field)) {
    if (field === fieldOf(1, BINARY)) max = cursor.bytes();
    else if (field === fieldOf(2, BINARY)) min = cursor.bytes();
    else if (field === fieldOf(3, I64)) nulls = BigInt(cursor.integer());
    else if (field === fieldOf(5, BINARY)) maxValue = cursor.bytes();
    else if (field === fieldOf(6, BINARY)) minValue = cursor.bytes();
    else cursor.skip(field);
  }
  const isOld = !maxValue || !minValue;
  return {
    max: isOld ? convertMetadata(max, element, PARSERS) : undefined,
    min: isOld ? convertMetadata(min, element, PARSERS) : undefined,
    null_count: nulls,
    max_value: convertMetadata(maxValue, element, PARSERS),
    min_value: convertMetadata(minValue, element, PARSERS),
  };
}

function columnMetaDataAt(cursor: ThriftCursor, element: SchemaElement): Partial<ColumnMetaData> {
  const data: Partial<ColumnMetaData> = { type: element.type };
  for (let field = cursor.field(0); field; field = cursor.field(field)) {
    if (field === fieldOf(2, LIST)) data.encodings = cursor.list(() => Encodings[cursor.integer()] as Encoding);
    else if (field === fieldOf(4, I32)) data.codec = CompressionCodecs[cursor.integer()];
    else if (field === fieldOf(5, I64)) data.num_values = BigInt(cursor.integer());
    else if (field === fieldOf(12, STRUCT)) data.statistics = statisticsAt(cursor, element);
    else cursor.skip(field);
  }
  return data;
}

function columnChunkAt(cursor: ThriftCursor, element: SchemaElement): ColumnChunk {
  let [data, crypto]: (object | undefined)[] = [];
  for (let field = cursor.field(0); field; field = cursor.field(field)) {
    if (field === fieldOf(8, STRUCT)) crypto = {};
    if (field === fieldOf(3, STRUCT)) data = columnMetaDataAt(cursor, element);
    else cursor.skip(field);
  }
  return { crypto_metadata: crypto, meta_data: data } as ColumnChunk;
}

function rowGroupAt(cursor: ThriftCursor, leaves: readonly SchemaElement[]): RowGroup {
  let [columns, rows]: [ColumnChunk[]?, bigint?] = [];
  for (let field = cursor.field(0); field; field = cursor.field(field)) {
    if (field === fieldOf(1, LIST)) columns = cursor.list((i) => columnChunkAt(cursor, at(leaves, i)));
    else if (field === fieldOf(3, I64)) rows = BigInt(cursor.integer());
    else cursor.skip(field);
  }
  if (!columns || rows === undefined) throw new Error('a row group lacks its columns or its count of rows');
  return { columns, num_rows: rows } as RowGroup;
}

function keyValueAt(cursor: ThriftCursor, keys: ReadonlySet<string>): KeyValue {
  const pair: KeyValue = { key: '' };
  for (let field = cursor.field(0); field; field = cursor.field(field)) {
    if (field === fieldOf(1, BINARY)) pair.key = cursor.text();
    else if (field === fieldOf(2, BINARY) && keys.has(pair.key)) pair.value = cursor.text();
    else cursor.skip(field);
  }
  return pair;
}

let last: { head: Buffer; metadata: FileMetaData; leaves: readonly SchemaElement[] } | undefined;

/**
 * What a survey needs of a footer, which comes with its trailer. Where it starts with the same schema as the last, as in
 * most tables, only the rest is parsed, and of its key-value pairs only those that are asked for.
 */
export function parseFooter(footer: Buffer, keys: ReadonlySet<string>): FileMetaData {
  if (!last || footer.length < last.head.length || last.head.compare(footer, 0, last.head.length) !== 0) {
    const metadata = parseWholeFooter(footer);
    const end = schemaOffsets(footer)?.at(-1);
    const leaves = metadata.schema.filter(({ type }) => type);
    last = end ? { head: Buffer.from(footer.subarray(0, end)), metadata, leaves } : undefined;
    return metadata;
  }
  const { head, leaves, metadata } = last;
  const cursor = new ThriftCursor(footer, head.length);
  const { version, schema } = metadata;
  const found: Partial<FileMetaData> = { version, schema, metadata_length: footer.length - 8 };
  for (let field = cursor.field(fieldOf(2, LIST)); field; field = cursor.field(field)) {
    if (field === fieldOf(3, I64)) found.num_rows = BigInt(cursor.integer());
    else if (field === fieldOf(4, LIST)) found.row_groups = cursor.list(() => rowGroupAt(cursor, leaves));
    else if (field === fieldOf(5, LIST)) found.key_value_metadata = cursor.list(() => keyValueAt(cursor, keys));
    else if (field === fieldOf(6, BINARY)) found.created_by = cursor.text();
    else cursor.skip(field);
  }
  if (!found.row_groups) throw new Error('it has no list of row groups');
  return found as FileMetaData;
}
