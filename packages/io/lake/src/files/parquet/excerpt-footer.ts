import { at, sum } from '@cadastre/core/collections';
import type { ColumnChunk } from 'hyparquet';
import { type Field, i64Field, readStruct, readStructs, type Struct, structField, structsField } from './thrift.ts';

/** The numbers of fields in parquet.thrift. */
const FILE = { rows: 3, groups: 4 };
const GROUP = { chunks: 1, offset: 5, compressedBytes: 6, ordinal: 7 };
const CHUNK = { offset: 2, data: 3 };
const DATA = { compressedBytes: 7, dataPage: 9, dictionaryPage: 11, statistics: 12, encodingCounts: 13 };

const MAGIC = Buffer.from('PAR1');

/**
 * The chunks that an excerpt lacks begin at these zeros, and have no statistics. No page header can be made of zeros,
 * so an engine that is asked for such a column fails. It cannot give other values.
 */
export const EXCERPT_HEAD = Buffer.concat([MAGIC, Buffer.alloc(12)]);

const LACKING_BYTES = EXCERPT_HEAD.length - MAGIC.length;

/** No real chunk is as short as those zeros. */
export const isLacking = ({ meta_data: chunk }: ColumnChunk): boolean =>
  Number(chunk?.data_page_offset) === MAGIC.length && Number(chunk?.total_compressed_size) === LACKING_BYTES;

/** Where a chunk's pages begin in an excerpt. */
export interface Pages {
  readonly data: number;
  readonly dictionary?: number;
}

export interface KeptGroup {
  /** Among the file's row groups. */
  readonly index: number;
  readonly rows: number;
  readonly chunks: readonly (Pages | undefined)[];
}

const bytesOf = (struct: Struct, number: number): Uint8Array => (struct.get(number) as Field).bytes;

/** Bloom filters and page indexes are not copied, so every field that could point at them is left out. */
function movedChunk(chunk: Struct, pages: Pages | undefined): Struct {
  const isKept = (number: number): boolean =>
    number <= DATA.compressedBytes || (pages !== undefined && [DATA.statistics, DATA.encodingCounts].includes(number));
  const data = new Map([...readStruct(bytesOf(chunk, CHUNK.data))].filter(([number]) => isKept(number)));
  data.set(DATA.dataPage, i64Field(pages?.data ?? MAGIC.length));
  if (pages?.dictionary !== undefined) data.set(DATA.dictionaryPage, i64Field(pages.dictionary));
  if (!pages) data.set(DATA.compressedBytes, i64Field(LACKING_BYTES));
  return new Map([
    [CHUNK.offset, i64Field(0)],
    [CHUNK.data, structField(data)],
  ]);
}

/** A footer and its trailer, with the same schema and only these row groups. */
export function excerptFooter(footer: Buffer, kept: readonly KeptGroup[]): Buffer {
  const file = readStruct(footer);
  const groups = readStructs(bytesOf(file, FILE.groups));
  const moved = kept.map(({ index, chunks }) => {
    const group = at(groups, index);
    const own = readStructs(bytesOf(group, GROUP.chunks)).map((chunk, i) => movedChunk(chunk, chunks[i]));
    for (const number of [GROUP.offset, GROUP.compressedBytes, GROUP.ordinal]) group.delete(number);
    return group.set(GROUP.chunks, structsField(own));
  });
  file.set(FILE.groups, structsField(moved)).set(FILE.rows, i64Field(sum(kept, ({ rows }) => rows)));
  const { bytes } = structField(file);
  const length = Buffer.alloc(4);
  length.writeUInt32LE(bytes.length);
  return Buffer.concat([bytes, length, MAGIC]);
}
