import { TIMESTAMPTZ } from '@cadastre/contract/columns';
import { NANOS_PER_DAY, parserOf } from '@cadastre/contract/values';
import { digitsOf } from './types.ts';

/** A value as Iceberg counts it: a decimal in its smallest units, a date in days, a time in its type's units. */
export type Literal = boolean | number | bigint | string;

/** How the values of one of Iceberg's types are written, as bounds and as partition values. */
export interface Codec {
  /** From a survey's text. It gives `undefined` for text that is not exactly a value of the type. */
  parse(text: string): Literal | undefined;
  /** The specification's single-value serialization. */
  bytes(value: Literal): Buffer;
  /** The Avro type, given a name for it, and a value in that type. */
  avroType(name: string): unknown;
  avroValue(value: Literal): unknown;
}

function written(size: number, write: (buffer: Buffer) => unknown): Buffer {
  const buffer = Buffer.allocUnsafe(size);
  write(buffer);
  return buffer;
}

function plain(avroType: unknown, parse: Codec['parse'], bytes: Codec['bytes']): Codec {
  return { parse, bytes, avroType: () => avroType, avroValue: (value) => value };
}

/** Reads text of one of DuckDB's types as a whole number of units, which has to fit some bits. */
function counter(type: string, bits: number, unit = 1n): (text: string) => bigint | undefined {
  const parse = parserOf(type);
  return (text) => {
    const value = parse(text);
    if (typeof value !== 'bigint' || value % unit !== 0n) return undefined;
    return BigInt.asIntN(bits, value / unit) === value / unit ? value / unit : undefined;
  };
}

function int(avroType: unknown, type: string, unit?: bigint): Codec {
  const count = counter(type, 32, unit);
  const parse = (text: string): number | undefined => {
    const value = count(text);
    return value === undefined ? value : Number(value);
  };
  return plain(avroType, parse, (value) => written(4, (buffer) => buffer.writeInt32LE(value as number)));
}

const long = (avroType: unknown, type: string, unit?: bigint): Codec =>
  plain(avroType, counter(type, 64, unit), (value) => written(8, (buffer) => buffer.writeBigInt64LE(value as bigint)));

const instant = (unit: 'micros' | 'nanos', isZoned: boolean): Codec =>
  long(
    { type: 'long', logicalType: `timestamp-${unit}`, 'adjust-to-utc': isZoned },
    unit === 'micros' ? TIMESTAMPTZ : 'TIMESTAMP_NS',
    unit === 'micros' ? 1000n : 1n,
  );

const bigEndian = (value: bigint, size: number): Buffer =>
  Buffer.from(
    BigInt.asUintN(size * 8, value)
      .toString(16)
      .padStart(size * 2, '0'),
    'hex',
  );

function bytesToHold(value: bigint): number {
  let size = 1;
  while (BigInt.asIntN(size * 8, value) !== value) size++;
  return size;
}

function decimal({ width, scale }: { width: number; scale: number }): Codec {
  const size = bytesToHold(10n ** BigInt(width) - 1n);
  return {
    parse: counter(`DECIMAL(${width},${scale})`, size * 8),
    bytes: (value) => bigEndian(value as bigint, bytesToHold(value as bigint)),
    avroType: (name) => ({ type: 'fixed', name, size, logicalType: 'decimal', precision: width, scale }),
    avroValue: (value) => bigEndian(value as bigint, size),
  };
}

const [parseDouble, parseBoolean] = [parserOf('DOUBLE'), parserOf('BOOLEAN')];

const CODECS: ReadonlyMap<string, Codec> = new Map([
  [
    'boolean',
    plain(
      'boolean',
      (text) => (parseBoolean(text) === undefined ? undefined : parseBoolean(text) === 1),
      (value) => Buffer.of(Number(value)),
    ),
  ],
  ['int', int('int', 'INTEGER')],
  ['long', long('long', 'BIGINT')],
  ['float', plain('float', parseDouble, (value) => written(4, (buffer) => buffer.writeFloatLE(value as number)))],
  ['double', plain('double', parseDouble, (value) => written(8, (buffer) => buffer.writeDoubleLE(value as number)))],
  ['date', int({ type: 'int', logicalType: 'date' }, 'DATE', NANOS_PER_DAY)],
  ['timestamp', instant('micros', false)],
  ['timestamptz', instant('micros', true)],
  ['timestamp_ns', instant('nanos', false)],
  ['timestamptz_ns', instant('nanos', true)],
  ['string', plain('string', String, (value) => Buffer.from(value as string))],
]);

/** There is none for the types whose values a survey does not compare. */
export function codecOf(primitive: string): Codec | undefined {
  const digits = digitsOf(primitive);
  return digits ? decimal(digits) : CODECS.get(primitive);
}

/** A bound as a manifest has it. Text loses the sign of a zero, and Iceberg orders -0.0 below 0.0. */
export function boundBytes(codec: Codec, value: Literal | undefined, side: 'lower' | 'upper'): Buffer | undefined {
  if (value === undefined || Number.isNaN(value)) return undefined;
  return codec.bytes(value === 0 ? { lower: -0, upper: 0 }[side] : value);
}
