import { type Column, isNested } from '@cadastre/contract/columns';
import type { ColumnStats, Coverage, FileSchema } from '@cadastre/contract/survey';
import { messageOf } from '@cadastre/core/errors';
import { byteSize, fold } from '@cadastre/core/text';
import { type Storage, type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import type { FileMetaData, RowGroup, SchemaElement, SchemaTree } from 'hyparquet';
import { parquetMetadata, parquetSchema } from 'hyparquet/src/metadata.js';
import { COVERAGE_KEY, ORDER_KEY, type Reading } from '../reading.ts';
import { EXACT_TIMES, statsReader } from './stats.ts';
import { typeOfField } from './types.ts';

const MAX_FOOTER_BYTES = 256_000_000;

async function footerOf(storage: Storage, { path, bytes }: StoredFile): Promise<Uint8Array> {
  const read = await storage.read(path, Math.max(0, bytes - storage.readAheadBytes), bytes);
  const tail = Buffer.from(read.buffer, read.byteOffset, read.length);
  const magic = tail.toString('latin1', tail.length - 4);
  if (magic === 'PARE') throw new UnreadableError('it is encrypted, which is not supported. Export it unencrypted');
  const length = magic === 'PAR1' && bytes >= 12 ? tail.readUInt32LE(tail.length - 8) + 8 : Infinity;
  if (length > bytes) {
    throw new UnreadableError('it has no Parquet footer: it is cut short, still being written, or not Parquet');
  }
  if (length > MAX_FOOTER_BYTES) {
    throw new UnreadableError(`its footer is past the limit of ${byteSize(MAX_FOOTER_BYTES)}. Use fewer row groups`);
  }
  return length <= tail.length ? tail : storage.read(path, bytes - length, bytes);
}

interface Shape {
  readonly schema: FileSchema;
  readonly readers: readonly ((groups: readonly RowGroup[]) => ColumnStats | null)[];
}

function leavesOf(node: SchemaTree): number {
  return node.children.reduce((leaves, child) => leaves + leavesOf(child), node.children.length ? 0 : 1);
}

function shapeOf(metadata: FileMetaData): Shape {
  const columns: Column[] = [];
  const readers: Shape['readers'][number][] = [];
  const names = new Set<string>();
  let chunk = 0;
  for (const field of parquetSchema(metadata).children) {
    const { name } = field.element;
    if (names.has(fold(name))) throw new UnreadableError(`two of its columns are named "${name}". Rename one`);
    names.add(fold(name));
    const type = typeOfField(field);
    columns.push({ name, type });
    readers.push(isNested(type) || field.children.length ? () => null : statsReader(type, field.element, chunk));
    chunk += leavesOf(field);
  }
  return { schema: { columns }, readers };
}

function coverageIn(metadata: FileMetaData): Coverage | undefined {
  const text = metadata.key_value_metadata?.find(({ key }) => key === COVERAGE_KEY)?.value;
  if (!text) return undefined;
  const { dimensions, combinations, rows } = JSON.parse(text) as Coverage & { rows: number };
  // Some tools carry metadata over when they filter a file, and then it no longer tells what the file holds.
  if (rows !== Number(metadata.num_rows)) return undefined;
  return {
    dimensions: dimensions.map(({ name, type }) => ({ name: String(name), type: String(type) })),
    combinations: combinations.map((values) => values.map((value) => (value === null ? null : String(value)))),
  };
}

/** The files of a table mostly share a schema, so the last one is kept. */
let last: { elements: readonly SchemaElement[]; shape: Shape } | undefined;

function isSameAnnotation(a: Record<string, unknown> | undefined, b: Record<string, unknown> | undefined): boolean {
  for (const key in a) if (a[key] !== b?.[key]) return false;
  return a?.type === b?.type;
}

function isSameElement(a: SchemaElement, b: SchemaElement | undefined): boolean {
  return (
    a.name === b?.name &&
    a.type === b.type &&
    a.repetition_type === b.repetition_type &&
    a.num_children === b.num_children &&
    a.converted_type === b.converted_type &&
    a.scale === b.scale &&
    a.precision === b.precision &&
    isSameAnnotation(a.logical_type, b.logical_type)
  );
}

/** Reads a Parquet file's footer, and nothing else of it. */
export async function readParquet(storage: Storage, file: StoredFile): Promise<Reading> {
  const footer = await footerOf(storage, file);
  try {
    const metadata = parquetMetadata(footer, { parsers: EXACT_TIMES as never, geoparquet: false });
    const elements = metadata.schema;
    if (
      last?.elements.length !== elements.length ||
      !last.elements.every((one, i) => isSameElement(one, elements[i]))
    ) {
      last = { elements, shape: shapeOf(metadata) };
    }
    const { schema, readers } = last.shape;
    const groups = metadata.row_groups;
    const rows = groups.reduce((total, group) => total + Number(group.num_rows), 0);
    const order = metadata.key_value_metadata?.find(({ key }) => key === ORDER_KEY)?.value;
    return {
      rows,
      schema: order ? { ...schema, order: JSON.parse(order).map(String) } : schema,
      stats: readers.map((read) => (rows ? read(groups) : null)),
      coverage: coverageIn(metadata),
    };
  } catch (error) {
    if (error instanceof UnreadableError) throw error;
    throw new UnreadableError(`its Parquet footer is damaged (${messageOf(error)}). Write it again`);
  }
}
