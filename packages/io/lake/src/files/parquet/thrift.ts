/*
 * Edits Thrift's compact protocol. hyparquet's reader drops the types of fields, without which they cannot be written
 * again, so here a value stays the bytes that it was.
 */

import { I64, LIST, LONG_LIST, STRUCT, ThriftCursor } from './thrift-cursor.ts';

const STOP = 0;

export interface Field {
  readonly type: number;
  readonly bytes: Uint8Array;
}

/** Fields by their numbers. */
export type Struct = Map<number, Field>;

function structAt(cursor: ThriftCursor, bytes: Uint8Array): Struct {
  const fields: Struct = new Map();
  for (let field = cursor.field(0); field; field = cursor.field(field)) {
    const start = cursor.offset;
    cursor.skip(field);
    fields.set(field >> 4, { type: field & 15, bytes: bytes.subarray(start, cursor.offset) });
  }
  return fields;
}

export const readStruct = (bytes: Uint8Array): Struct => structAt(new ThriftCursor(bytes), bytes);

export function readStructs(list: Uint8Array): Struct[] {
  const cursor = new ThriftCursor(list);
  return cursor.list(() => structAt(cursor, list));
}

export function varint(value: number): number[] {
  return value < 128 ? [value] : [(value % 128) | 128, ...varint(Math.floor(value / 128))];
}

/** Of a number that is not negative. */
export const i64Field = (value: number): Field => ({ type: I64, bytes: Uint8Array.from(varint(2 * value)) });

export function structField(fields: Struct): Field {
  const parts: Uint8Array[] = [];
  let last = 0;
  for (const [number, { type, bytes }] of [...fields].sort(([a], [b]) => a - b)) {
    const step = number - last;
    parts.push(Uint8Array.from(step > 0 && step <= 15 ? [(step << 4) | type] : [type, ...varint(2 * number)]), bytes);
    last = number;
  }
  return { type: STRUCT, bytes: Buffer.concat([...parts, Uint8Array.of(STOP)]) };
}

export function structsField(items: readonly Struct[]): Field {
  const { length } = items;
  const header = length < LONG_LIST ? [(length << 4) | STRUCT] : [(LONG_LIST << 4) | STRUCT, ...varint(length)];
  return { type: LIST, bytes: Buffer.concat([Uint8Array.from(header), ...items.map((one) => structField(one).bytes)]) };
}
