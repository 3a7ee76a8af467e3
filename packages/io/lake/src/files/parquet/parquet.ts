import type { Coverage, FileSchema } from '@cadastre/contract/survey';
import type { Child } from '@cadastre/contract/type-tree';
import { messageOf } from '@cadastre/core/errors';
import { byteSize } from '@cadastre/core/text';
import { type Storage, type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import type { FileMetaData, SchemaElement } from 'hyparquet';
import { COVERAGE_KEY, ORDER_KEY, type Reading } from '../reading.ts';
import { ARROW_KEY, durationsIn } from './durations.ts';
import { parseFooter } from './footer.ts';
import { leafFacts } from './leaf-facts.ts';
import { type Hints, type Shape, shapeOf } from './shape.ts';

const LEAVE_OUT = 'Leave it out with --exclude';
const SPARK_KEY = 'org.apache.spark.sql.parquet.row.metadata';
const GEO_KEY = 'geo';
const KEYS = new Set([COVERAGE_KEY, ORDER_KEY, ARROW_KEY, SPARK_KEY, GEO_KEY]);
const MAX_FOOTER_BYTES = 256_000_000;

export async function footerOf(
  storage: Pick<Storage, 'read' | 'readAheadBytes'>,
  { path, bytes }: StoredFile,
): Promise<Buffer> {
  const read = await storage.read(path, Math.max(0, bytes - storage.readAheadBytes), bytes);
  const tail = Buffer.from(read.buffer, read.byteOffset, read.length);
  const magic = tail.toString('latin1', tail.length - 4);
  if (magic === 'PARE') throw new UnreadableError(`it is encrypted, which is not supported. ${LEAVE_OUT}`);
  const length = magic === 'PAR1' && bytes >= 12 ? tail.readUInt32LE(tail.length - 8) + 8 : Infinity;
  if (length > bytes) {
    throw new UnreadableError('it has no Parquet footer: it is cut short, still being written, or not Parquet');
  }
  if (length > MAX_FOOTER_BYTES) {
    throw new UnreadableError(`its footer is past the limit of ${byteSize(MAX_FOOTER_BYTES)}. ${LEAVE_OUT}`);
  }
  if (length <= tail.length) return tail.subarray(tail.length - length);
  const whole = await storage.read(path, bytes - length, bytes);
  return Buffer.from(whole.buffer, whole.byteOffset, whole.length);
}

export function noted({ key_value_metadata: pairs }: FileMetaData, wanted: string): string | undefined {
  if (pairs) for (const pair of pairs) if (pair.key === wanted) return pair.value;
  return undefined;
}

function coverageIn(metadata: FileMetaData): Coverage | undefined {
  const text = noted(metadata, COVERAGE_KEY);
  if (!text) return undefined;
  const { dimensions, combinations, rows } = JSON.parse(text) as Coverage & { rows: number };
  // Some tools carry metadata over when they filter a file, and then it no longer tells what the file holds.
  if (rows !== Number(metadata.num_rows)) return undefined;
  return {
    dimensions: dimensions.map(({ name, type }) => ({ name: String(name), type: String(type) })),
    combinations: combinations.map((values) => values.map((value) => (value === null ? null : String(value)))),
  };
}

const isBareInteger = (one: SchemaElement): boolean => one.type === 'INT64' && !one.logical_type && !one.converted_type;

const NO_DURATIONS: Hints['durations'] = [];

function durationsOf({ schema }: FileMetaData, arrow: string | undefined): Hints['durations'] {
  const found = arrow && schema.some(isBareInteger) ? durationsIn(arrow) : NO_DURATIONS;
  // A tool that drops columns may carry the Arrow schema over, which then describes other leaves.
  return found.some(Boolean) && found.length === schema.filter(({ type }) => type).length ? found : NO_DURATIONS;
}

interface Known extends Hints {
  readonly elements: readonly SchemaElement[];
  arrow: string | undefined;
  readonly shape: Shape;
  readonly schema: FileSchema;
}

/** The files of a table mostly share a schema, so the last one is kept. */
let last: Known | undefined;

export function knownShape(metadata: FileMetaData): Known {
  const elements = metadata.schema;
  const arrow = noted(metadata, ARROW_KEY);
  const isGeoParquet = noted(metadata, GEO_KEY) === undefined ? undefined : true;
  const isFromSpark = noted(metadata, SPARK_KEY) !== undefined && /^parquet-mr/.test(metadata.created_by ?? '');
  const isAlike =
    last?.elements === elements && last.isFromSpark === isFromSpark && last.schema.isGeoParquet === isGeoParquet;
  if (last && isAlike && last.arrow === arrow) return last;
  const durations = durationsOf(metadata, arrow);
  if (last && isAlike && (durations === last.durations || String(durations) === String(last.durations))) {
    last.arrow = arrow;
    return last;
  }
  const shape = shapeOf(metadata, { durations, isFromSpark });
  const schema = { columns: shape.columns, ...(isGeoParquet && { isGeoParquet }) };
  last = { elements, arrow, durations, isFromSpark, shape, schema };
  return last;
}

/** A footer's fields with their ids, at every depth. Files that follow each other with one schema share the list. */
export interface ReadingWithFields extends Reading {
  readonly fields: readonly Child[];
}

/** Reads a Parquet file's footer, and nothing else of it. */
export async function readParquet(storage: Storage, file: StoredFile): Promise<ReadingWithFields> {
  const footer = await footerOf(storage, file);
  try {
    const metadata = parseFooter(footer, KEYS);
    const { schema, shape } = knownShape(metadata);
    const groups = metadata.row_groups;
    const rows = groups.reduce((total, group) => total + Number(group.num_rows), 0);
    const order = noted(metadata, ORDER_KEY);
    return {
      rows,
      fields: shape.fields,
      schema: order ? { ...schema, order: JSON.parse(order).map(String) } : schema,
      stats: shape.readers.map((read) => (rows ? read(groups) : null)),
      leaves: rows ? leafFacts(shape, metadata) : undefined,
      coverage: coverageIn(metadata),
    };
  } catch (error) {
    if (error instanceof UnreadableError) throw error;
    throw new UnreadableError(`its Parquet footer is damaged (${messageOf(error)}). ${LEAVE_OUT}`);
  }
}
