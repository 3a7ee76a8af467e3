/** From Thrift's compact protocol: a field's header is the step from the last field's number, and then its type. */
export const [I32, I64, BINARY, LIST, STRUCT] = [5, 6, 8, 9, 12] as const;
const [TRUE, FALSE, BYTE, I16, DOUBLE, SET] = [1, 2, 3, 4, 7, 10];
export const LONG_LIST = 15;

const decoder = new TextDecoder();

/** A field's number and type as one value. For a step of up to 15 it is also the field's header. */
export const fieldOf = (number: number, type: number): number => (number << 4) | type;

/**
 * Steps through Thrift's compact protocol. A scan needs a fifth of what a footer holds, and hyparquet's reader makes an
 * object of all of it, which was most of the time spent on a small file.
 */
export class ThriftCursor {
  constructor(
    private readonly buffer: Uint8Array,
    public offset = 0,
  ) {}

  /** The field after `last` in a struct, as `fieldOf` gives it, or 0 at the struct's end. */
  field(last: number): number {
    const header = this.byte();
    if ((header & 15) === 0) return 0;
    return header >> 4 ? (last & ~15) + header : fieldOf(this.integer(), header & 15);
  }

  /** Exact up to 2^52. */
  integer(): number {
    const value = this.unsigned();
    return value % 2 ? -(value + 1) / 2 : value / 2;
  }

  bytes(): Uint8Array {
    const length = this.unsigned();
    const start = this.advance(length);
    return new Uint8Array(this.buffer.buffer, this.buffer.byteOffset + start, length);
  }

  text(): string {
    return decoder.decode(this.bytes());
  }

  list<T>(read: (index: number, type: number) => T): T[] {
    const header = this.byte();
    const length = header >> 4 === LONG_LIST ? this.unsigned() : header >> 4;
    const items: T[] = [];
    for (let i = 0; i < length; i++) items.push(read(i, header & 15));
    return items;
  }

  /** Passes over the value of a field. */
  skip(field: number): void {
    const type = field & 15;
    if (type === I16 || type === I32 || type === I64) this.unsigned();
    else if (type === BINARY) this.advance(this.unsigned());
    else if (type === STRUCT) for (let next = this.field(0); next; next = this.field(next)) this.skip(next);
    else if (type === LIST || type === SET)
      this.list((_, item) => this.skip(item === TRUE || item === FALSE ? BYTE : item));
    else if (type === BYTE || type === DOUBLE) this.advance(type === BYTE ? 1 : 8);
    else if (type !== TRUE && type !== FALSE) throw new Error(`it has a value of the unknown type ${type}`);
  }

  private byte(): number {
    return this.buffer[this.advance(1)] as number;
  }

  private unsigned(): number {
    let byte = this.byte();
    let value = byte & 127;
    for (let scale = 128; byte & 128; scale *= 128) {
      byte = this.byte();
      value += (byte & 127) * scale;
    }
    return value;
  }

  /** Gives the offset from before. */
  private advance(length: number): number {
    const start = this.offset;
    this.offset += length;
    if (!(this.offset <= this.buffer.length)) throw new Error('it ends too soon');
    return start;
  }
}
