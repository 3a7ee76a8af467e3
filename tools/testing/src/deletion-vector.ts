import { crc32 } from 'node:zlib';
import roaring from 'roaring-wasm';

/** The bitmap that Delta and Iceberg keep of deleted positions. */
export function bitmapOf(positions: readonly number[]): Buffer {
  const head = Buffer.alloc(16);
  head.writeUInt32LE(1_681_511_377);
  head.writeUInt32LE(1, 4);
  const bitmap = new roaring.RoaringBitmap32(positions);
  bitmap.runOptimize();
  const bytes = Buffer.concat([head, bitmap.serialize('portable')]);
  bitmap.dispose();
  return bytes;
}

/** The same as it lies in a file, between its length and its checksum. */
export function framedBitmap(positions: readonly number[]): Buffer {
  const bitmap = bitmapOf(positions);
  const framed = Buffer.concat([Buffer.alloc(4), bitmap, Buffer.alloc(4)]);
  framed.writeUInt32BE(bitmap.length);
  framed.writeUInt32BE(crc32(bitmap), framed.length - 4);
  return framed;
}
