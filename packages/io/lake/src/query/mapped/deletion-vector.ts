import { crc32 } from 'node:zlib';
import type { DeletionVector, NamedFile } from '@cadastre/contract/table-metadata';
import { at } from '@cadastre/core/collections';
import { CadastreError, messageOf } from '@cadastre/core/errors';
import { located } from '@cadastre/lake/files/locate';
import { decodeZ85 } from '@cadastre/lake/tables/delta/z85';
import { readRequired, type Storage, UnreadableError } from '@cadastre/storage/storage';
import roaring from 'roaring-wasm';

/** Delta and Iceberg store the same bytes: this number, and then a portable 64-bit Roaring bitmap. */
const MAGIC = 1_681_511_377;
/** Early Delta writers put a count of 32-bit bitmaps, each with its length, after this number, in big-endian order. */
const EARLY_MAGIC = 1_681_511_376;

function positionsIn(bytes: Buffer, rows: number): Uint32Array {
  const isEarly = bytes.readUInt32BE() === EARLY_MAGIC;
  if (!isEarly && bytes.readUInt32LE() !== MAGIC) throw new Error('it is no Roaring bitmap');
  const bitmaps = isEarly ? bytes.readUInt32BE(4) : Number(bytes.readBigUInt64LE(4));
  if (bitmaps === 0 && rows === 0) return new Uint32Array();
  if (bitmaps > 1 || (!isEarly && bytes.readUInt32LE(12) !== 0))
    throw new Error('it deletes rows past the limit of 2^32 in a file');
  const bitmap = roaring.RoaringBitmap32.deserialize(bytes.subarray(isEarly ? 12 : 16), 'portable');
  try {
    if (bitmap.size !== rows) throw new Error(`it deletes ${bitmap.size} rows, not ${rows}`);
    return bitmap.toUint32Array();
  } finally {
    bitmap.dispose();
  }
}

async function bytesOf(table: Storage, vector: DeletionVector, files: readonly NamedFile[]): Promise<Buffer> {
  if ('inline' in vector) return decodeZ85(vector.inline).subarray(0, vector.length);
  const [storage, { path, bytes }] = await located(table, at(files, vector.file));
  const end = vector.offset + vector.length + 8;
  if (end > bytes) throw new Error('its file is cut short');
  const framed = Buffer.from(await readRequired(storage, path, vector.offset, end));
  const content = framed.subarray(4, -4);
  if (framed.readUInt32BE() !== content.length || framed.readUInt32BE(framed.length - 4) !== crc32(content))
    throw new Error('its length or its checksum is wrong');
  return content;
}

/** The positions of the rows that a vector deletes. Throws `UnreadableError` unless they are as many as the metadata says. */
export async function deletedPositions(
  table: Storage,
  vector: DeletionVector,
  files: readonly NamedFile[],
): Promise<Uint32Array> {
  try {
    return positionsIn(await bytesOf(table, vector, files), vector.rows);
  } catch (error) {
    if (error instanceof CadastreError) throw error;
    const where = 'file' in vector ? ` in ${at(files, vector.file).path}` : '';
    throw new UnreadableError(`its deletion vector${where} is damaged: ${messageOf(error)}`);
  }
}
