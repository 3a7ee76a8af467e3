import { closeSync, constants, fstatSync, openSync, readSync, writeSync } from 'node:fs';
import { chmod, copyFile } from 'node:fs/promises';
import { at } from '@cadastre/core/collections';
import { messageOf, StorageError } from '@cadastre/core/errors';
import type { FileMetaData, SchemaElement } from 'hyparquet';
import { parquetMetadata } from 'hyparquet/src/metadata.js';
import { schemaOffsets } from './footer.ts';
import { varint } from './thrift.ts';
import { BINARY, fieldOf, I32 } from './thrift-cursor.ts';

/*
 * DuckDB cuts nanoseconds and misreads wide decimals before SQL can see them, and has no option against it. So it is
 * given a scratch copy of the file, whose footer calls those columns plain integers or bytes.
 */

/** From parquet.thrift. */
const TYPES = ['BOOLEAN', 'INT32', 'INT64', 'INT96', 'FLOAT', 'DOUBLE', 'BYTE_ARRAY', 'FIXED_LEN_BYTE_ARRAY'];
const REPETITIONS = ['REQUIRED', 'OPTIONAL', 'REPEATED'];
const STOP = 0;
const INT96_BYTES = 12;
const COPY_BYTES = 8_000_000;

/** A leaf's schema element with nothing but its physical type, its repetition and its name. */
function bareElement({ type, type_length: length = 0, repetition_type: repetition, name }: SchemaElement): Buffer {
  const isInt96 = type === 'INT96';
  const numbers = [
    TYPES.indexOf(isInt96 ? 'FIXED_LEN_BYTE_ARRAY' : String(type)),
    isInt96 ? INT96_BYTES : length,
    REPETITIONS.indexOf(String(repetition)),
  ];
  const text = Buffer.from(name);
  const fields = numbers.flatMap((number) => [fieldOf(1, I32), ...varint(2 * number)]);
  return Buffer.from([...fields, fieldOf(1, BINARY), ...varint(text.length), ...text, STOP]);
}

/** A file's footer and trailer, with some leaves made bare. */
function bareFooter(footer: Buffer, { schema }: FileMetaData, leaves: ReadonlySet<number>): Buffer {
  const offsets = schemaOffsets(footer);
  if (!offsets) throw new Error('its footer is out of order');
  let leaf = 0;
  const elements = schema.map((element, i) =>
    i > 0 && !element.num_children && leaves.has(leaf++)
      ? bareElement(element)
      : footer.subarray(offsets[i], offsets[i + 1]),
  );
  const bare = Buffer.concat([footer.subarray(0, offsets[0]), ...elements, footer.subarray(offsets.at(-1))]);
  bare.writeUInt32LE(bare.length - 8, bare.length - 8);
  return bare;
}

function readAt(file: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  if (readSync(file, bytes, 0, length, position) < length) throw new Error('it is cut short');
  return bytes;
}

/** Where some column chunks lie in a file. */
function rangesOf(
  { row_groups: groups }: FileMetaData,
  leaves: ReadonlySet<number>,
): [start: number, length: number][] {
  return groups.flatMap(({ columns }) =>
    [...leaves].flatMap((leaf): [number, number][] => {
      const data = columns[leaf]?.meta_data;
      if (!data) return [];
      const offsets = [data.dictionary_page_offset, data.data_page_offset].map(Number).filter((offset) => offset > 0);
      return offsets.length ? [[Math.min(...offsets), Number(data.total_compressed_size)]] : [];
    }),
  );
}

export interface RawCopy {
  /** Picks the column chunks to make bare, by their number. */
  leavesIn(metadata: FileMetaData): ReadonlySet<number>;
  /** Picks the only chunks to copy. The rest of the file is then a hole. */
  copied?(metadata: FileMetaData): ReadonlySet<number>;
}

export async function writeRawCopy(path: string, target: string, { leavesIn, copied }: RawCopy): Promise<void> {
  const opened: number[] = [];
  const open = (name: string, flags: string): number => at(opened, opened.push(openSync(name, flags)) - 1);
  try {
    const source = open(path, 'r');
    const { size } = fstatSync(source);
    const length = readAt(source, size - 8, 4).readUInt32LE() + 8;
    const footer = readAt(source, size - length, length);
    const metadata = parquetMetadata(footer, { geoparquet: false });
    if (!copied) {
      await copyFile(path, target, constants.COPYFILE_FICLONE);
      await chmod(target, 0o600);
    }
    const copy = open(target, copied ? 'w' : 'r+');
    const writeAt = (position: number, bytes: Buffer): void => {
      for (let done = 0; done < bytes.length; )
        done += writeSync(copy, bytes, done, bytes.length - done, position + done);
    };
    for (const [start, bytes] of copied ? rangesOf(metadata, copied(metadata)) : []) {
      for (let done = 0; done < bytes; done += COPY_BYTES)
        writeAt(start + done, readAt(source, start + done, Math.min(COPY_BYTES, bytes - done)));
    }
    // A reader looks for the footer at the end, so the old one can stay.
    writeAt(size, bareFooter(footer, metadata, leavesIn(metadata)));
  } catch (error) {
    throw new StorageError(
      `${path} cannot be copied to read it exactly: ${messageOf(error)}. If space is short, set TMPDIR.`,
    );
  } finally {
    for (const file of opened) closeSync(file);
  }
}
