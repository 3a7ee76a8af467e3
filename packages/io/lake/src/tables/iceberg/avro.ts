import { createHash } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { memoized } from '@cadastre/core/collections';
import avro from 'avsc';
import { MAX_METADATA_BYTES } from '../snapshot/file-finder.ts';
import { unsupported } from '../snapshot/refusals.ts';

const SYNC = { type: 'fixed', name: 'Sync', size: 16 } as const;
const recordOf = (fields: Record<string, unknown>): avro.Type =>
  avro.Type.forSchema({
    type: 'record',
    name: 'Part',
    fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
  } as avro.Schema);

const HEADER = recordOf({
  magic: { type: 'fixed', name: 'Magic', size: 4 },
  meta: { type: 'map', values: 'bytes' },
  sync: SYNC,
});
const BLOCK = recordOf({ count: 'long', data: 'bytes', sync: SYNC });

const EXACT_LONG = avro.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
  toBuffer: (value: bigint) => Buffer.from(BigInt64Array.of(value).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value: unknown) => typeof value === 'bigint',
  compare: (a: bigint, b: bigint) => Number(a > b) - Number(a < b),
});

/** Longs are read as numbers below these fields, which is several times as fast, and as bigints elsewhere. */
const IS_COUNT = /(_counts?|_sizes|_offsets?|_in_bytes|_length|sequence_number)$/;

// biome-ignore lint/suspicious/noExplicitAny: a schema is whatever JSON the file has
type Schema = any;

/** Passing over these takes a third off the time. */
const UNUSED = /^(snapshot_id|column_sizes|value_counts|nan_value_counts|distinct_counts|split_offsets|partitions)$/;

/** A writer's schema without what avsc would refuse and a reader does not need: defaults, and the names of a partition's fields. */
function readable(schema: Schema, isUsed: (name: string) => boolean, isCount = false, isPartition = false): Schema {
  if (Array.isArray(schema)) return schema.map((branch) => readable(branch, isUsed, isCount, isPartition));
  if (schema === 'long' || schema.type === 'long') return isCount ? 'long' : EXACT_LONG;
  if (schema.type === 'array') return { type: 'array', items: readable(schema.items, isUsed, isCount) };
  if (schema.type !== 'record') return schema;
  const fields = schema.fields
    .filter(({ name }: Schema) => isPartition || isUsed(name))
    .map(({ name, type }: Schema, i: number) => ({
      name: isPartition ? `p${i}` : name,
      type: readable(
        type,
        isUsed,
        !isPartition && (isCount || IS_COUNT.test(name)),
        !isPartition && name === 'partition',
      ),
    }));
  return { type: 'record', name: schema.name, namespace: schema.namespace, fields };
}

/** A table's manifests share a few schemas, and each takes milliseconds to compile. */
export type Compiler = (schema: string) => { type: avro.Type; resolver: avro.Resolver };

export const avroCompiler = (): Compiler =>
  memoized((text: string) => {
    const typeWith = (isUsed: (name: string) => boolean): avro.Type =>
      avro.Type.forSchema(readable(JSON.parse(text), isUsed), { wrapUnions: false });
    const type = typeWith((name) => !UNUSED.test(name));
    return { type, resolver: type.createResolver(typeWith(() => true)) };
  });

async function decompressor(codec: string): Promise<(block: Buffer) => Uint8Array> {
  if (codec === 'null') return (block) => block;
  // PyIceberg writes a block for each record, and by default each would get a buffer of 16 kB.
  if (codec === 'deflate')
    return (block) => inflateRawSync(block, { maxOutputLength: MAX_METADATA_BYTES, chunkSize: 512 + block.length * 2 });
  const { decompressSnappy, decompressZstd } = await import('hyparquet-compressors');
  if (codec === 'zstandard') return (block) => decompressZstd(block);
  if (codec !== 'snappy') throw unsupported('an Iceberg table', `manifests compressed with ${codec}`);
  const { readVarInt } = await import('hyparquet/src/thrift.js');
  return (block) => {
    const length = readVarInt({ view: new DataView(block.buffer, block.byteOffset, block.length), offset: 0 });
    if (!(length >= 0 && length <= MAX_METADATA_BYTES)) throw new Error('a block is too long');
    // Each block ends in a checksum.
    return decompressSnappy(block.subarray(0, -4), length);
  };
}

function decoded(
  type: avro.Type,
  bytes: Buffer,
  start: number,
  resolver?: avro.Resolver,
): { value: Schema; offset: number } {
  const result = type.decode(bytes, start, resolver);
  if (result.offset < 0) throw new Error('it is cut short');
  return result;
}

/** The records of an Avro file, and its header's notes. avsc's own stream takes a file that is cut short for a whole one. */
export async function readAvro<T>(
  bytes: Buffer,
  compile: Compiler,
): Promise<{ records: T[]; meta: Record<string, Buffer | undefined> }> {
  if (bytes.toString('latin1', 0, 4) !== 'Obj\x01') throw new Error('it is not Avro');
  let { value: header, offset } = decoded(HEADER, bytes, 0);
  const { type, resolver } = compile(String(header.meta['avro.schema']));
  const decompress = await decompressor(String(header.meta['avro.codec'] ?? 'null'));
  const records: T[] = [];
  while (offset < bytes.length) {
    const { value: block, offset: end } = decoded(BLOCK, bytes, offset);
    if (!block.sync.equals(header.sync)) throw new Error('a block has the wrong marker');
    const plain = decompress(block.data);
    const data = Buffer.from(plain.buffer, plain.byteOffset, plain.length);
    if (block.count > data.length) throw new Error('a block has more records than bytes');
    for (let [left, position] = [block.count, 0]; left > 0; left--) {
      const record = decoded(type, data, position, resolver);
      records.push(record.value);
      position = record.offset;
    }
    offset = end;
  }
  return { records, meta: header.meta };
}

/** Writes Avro files of one schema. Each long is given as a bigint, and the same records give the same bytes. */
export function avroWriter(schema: object): (records: readonly unknown[], notes: Record<string, string>) => Buffer {
  const text = JSON.stringify(schema);
  const typeHook = (part: Schema): avro.Type | undefined => ((part.type ?? part) === 'long' ? EXACT_LONG : undefined);
  const type = avro.Type.forSchema(JSON.parse(text), { wrapUnions: false, typeHook });
  return (records, notes) => {
    const all = Object.entries({ ...notes, 'avro.schema': text, 'avro.codec': 'deflate' });
    const meta = Object.fromEntries(all.map(([key, value]) => [key, Buffer.from(value)]));
    const data = deflateRawSync(Buffer.concat(records.map((record) => type.toBuffer(record))));
    const sync = createHash('sha256').update(data).digest().subarray(0, SYNC.size);
    const header = HEADER.toBuffer({ magic: Buffer.from('Obj\x01'), meta, sync });
    return records.length ? Buffer.concat([header, BLOCK.toBuffer({ count: records.length, data, sync })]) : header;
  };
}
