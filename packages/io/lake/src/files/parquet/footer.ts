import type { ColumnChunk, FileMetaData, ParquetParsers, SchemaElement, Statistics } from 'hyparquet';
import { CompressionCodecs, Encodings } from 'hyparquet/src/constants.js';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { convertMetadata, parquetMetadata } from 'hyparquet/src/metadata.js';
import { deserializeTCompactProtocol, readVarInt } from 'hyparquet/src/thrift.js';
import { EXACT_TIMES } from './stats.ts';

/** From Thrift's compact protocol: a field's header is the step from the last field's number, and then its type. */
export const [I32, BINARY] = [5, 8];
const [LIST, LONG_LIST] = [9, 15];
export const fieldHeader = (step: number, type: number): number => (step << 4) | type;

/** Where each element of a footer's schema starts, and where the last one ends. None if the schema is not in its usual place. */
export function schemaOffsets(footer: Buffer, elements: number): number[] | undefined {
  const reader = { view: new DataView(footer.buffer, footer.byteOffset, footer.length), offset: 1 };
  readVarInt(reader);
  if (footer[0] !== fieldHeader(1, I32) || footer[reader.offset++] !== fieldHeader(1, LIST)) return undefined;
  if (footer.readUInt8(reader.offset++) >> 4 === LONG_LIST) readVarInt(reader);
  const offsets = [reader.offset];
  while (offsets.length <= elements) {
    deserializeTCompactProtocol(reader);
    offsets.push(reader.offset);
  }
  return offsets;
}

const PARSERS = { ...DEFAULT_PARSERS, ...EXACT_TIMES } as ParquetParsers;

/** All that a footer says. It comes with its trailer. */
export const parseWholeFooter = (footer: Buffer): FileMetaData =>
  parquetMetadata(footer, { parsers: PARSERS, geoparquet: false });

const decoder = new TextDecoder();

/** A struct of parquet.thrift, with its fields by number. */
// biome-ignore lint/suspicious/noExplicitAny: hyparquet gives each field whatever type the bytes have
type Struct = Record<`field_${number}`, any>;

function statisticsOf(stats: Struct, element: SchemaElement): Statistics {
  const isOld = stats.field_5 === undefined || stats.field_6 === undefined;
  return {
    max: isOld ? convertMetadata(stats.field_1, element, PARSERS) : undefined,
    min: isOld ? convertMetadata(stats.field_2, element, PARSERS) : undefined,
    null_count: stats.field_3,
    max_value: convertMetadata(stats.field_5, element, PARSERS),
    min_value: convertMetadata(stats.field_6, element, PARSERS),
  };
}

function chunkOf({ field_3: data, field_8: crypto }: Struct, element: SchemaElement): ColumnChunk {
  return {
    crypto_metadata: crypto,
    meta_data: data && {
      type: element.type,
      encodings: data.field_2?.map((number: number) => Encodings[number]),
      codec: CompressionCodecs[data.field_4],
      num_values: data.field_5,
      statistics: data.field_12 && statisticsOf(data.field_12, element),
    },
  } as ColumnChunk;
}

let last: { head: Buffer; metadata: FileMetaData; leaves: readonly SchemaElement[] } | undefined;

/**
 * What a survey needs of a footer, which comes with its trailer. Where it starts with the same schema as the last, as in
 * most tables, only the rest is parsed, and of its key-value pairs only those that are asked for.
 */
export function parseFooter(footer: Buffer, keys: ReadonlySet<string>): FileMetaData {
  if (!last || footer.length < last.head.length || last.head.compare(footer, 0, last.head.length) !== 0) {
    const metadata = parseWholeFooter(footer);
    const end = schemaOffsets(footer, metadata.schema.length)?.at(-1);
    const leaves = metadata.schema.filter(({ type }) => type);
    last = end ? { head: Buffer.from(footer.subarray(0, end)), metadata, leaves } : undefined;
    return metadata;
  }
  const { head, leaves, metadata } = last;
  // Counted from after the schema, the fields of FileMetaData have numbers that are lower by two.
  const view = new DataView(footer.buffer, footer.byteOffset, footer.length);
  const rest: Struct = deserializeTCompactProtocol({ view, offset: head.length });
  return {
    version: metadata.version,
    schema: metadata.schema,
    num_rows: rest.field_1,
    row_groups: rest.field_2.map((group: Struct) => ({
      columns: group.field_1.map((chunk: Struct, i: number) => chunkOf(chunk, leaves[i] as SchemaElement)),
      num_rows: group.field_3,
    })),
    key_value_metadata: rest.field_3?.map((pair: Struct) => {
      const key = decoder.decode(pair.field_1);
      return { key, value: keys.has(key) && pair.field_2 ? decoder.decode(pair.field_2) : undefined };
    }),
    created_by: rest.field_4 && decoder.decode(rest.field_4),
    metadata_length: footer.length - 8,
  };
}
