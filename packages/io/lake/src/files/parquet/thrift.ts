/*
 * Edits Thrift's compact protocol. hyparquet's reader drops the types of fields, without which they cannot be written
 * again, so here a value stays the bytes that it was.
 */

const [STOP, TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, SET, MAP, STRUCT] = [
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
];
const LONG_LIST = 15;

export interface Field {
  readonly type: number;
  readonly bytes: Uint8Array;
}

/** Fields by their numbers. */
export type Struct = Map<number, Field>;

class Reader {
  offset = 0;

  constructor(private readonly bytes: Uint8Array) {}

  struct(): Struct {
    const fields: Struct = new Map();
    for (let number = 0, header = this.byte(); (header & 15) !== STOP; header = this.byte()) {
      number = header >> 4 ? number + (header >> 4) : this.varint() / 2;
      const [type, start] = [header & 15, this.offset];
      // A field's type holds its truth, while a list's item takes a byte.
      if (type !== TRUE && type !== FALSE) this.skip(type);
      fields.set(number, { type, bytes: this.bytes.subarray(start, this.offset) });
    }
    return fields;
  }

  listHeader(): { count: number; type: number } {
    const header = this.byte();
    return { count: header >> 4 === LONG_LIST ? this.varint() : header >> 4, type: header & 15 };
  }

  private skip(type: number): void {
    if (type === TRUE || type === FALSE || type === BYTE) this.byte();
    else if (type === I16 || type === I32 || type === I64) this.varint();
    else if (type === DOUBLE) this.offset += 8;
    else if (type === BINARY) this.offset = this.varint() + this.offset;
    else if (type === STRUCT) this.struct();
    else if (type === LIST || type === SET) {
      const items = this.listHeader();
      for (let i = 0; i < items.count; i++) this.skip(items.type);
    } else throw new Error(`its footer has a ${type === MAP ? 'map' : 'field of no known type'}`);
  }

  private byte(): number {
    const byte = this.bytes[this.offset++];
    if (byte === undefined) throw new Error('its footer is cut short');
    return byte;
  }

  private varint(): number {
    let value = 0;
    for (let scale = 1, byte = 128; byte >= 128; scale *= 128) {
      byte = this.byte();
      value += (byte & 127) * scale;
    }
    return value;
  }
}

export const readStruct = (bytes: Uint8Array): Struct => new Reader(bytes).struct();

export function readStructs(list: Uint8Array): Struct[] {
  const reader = new Reader(list);
  return Array.from({ length: reader.listHeader().count }, () => reader.struct());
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
