import { decimalOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { isWideDecimal } from '@cadastre/lake/files/physical';

/** Iceberg's type for each of DuckDB's, and of a Parquet file's own, that it has one for. */
const PRIMITIVES: ReadonlyMap<string, string> = new Map([
  ['BOOLEAN', 'boolean'],
  ['TINYINT', 'int'],
  ['SMALLINT', 'int'],
  ['INTEGER', 'int'],
  ['UTINYINT', 'int'],
  ['USMALLINT', 'int'],
  ['BIGINT', 'long'],
  ['FLOAT', 'float'],
  ['DOUBLE', 'double'],
  ['DATE', 'date'],
  ['TIME', 'time'],
  ['TIMESTAMP', 'timestamp'],
  [TIMESTAMPTZ, 'timestamptz'],
  ['TIMESTAMP_NS', 'timestamp_ns'],
  ['TIMESTAMPTZ_NS', 'timestamptz_ns'],
  ['VARCHAR', 'string'],
  ['UUID', 'uuid'],
  ['BLOB', 'binary'],
]);

/** The name that a file's leaf gets here if it holds bytes of one length. */
export const fixedType = (length: number): string => `fixed[${length}]`;

export const isFixed = (type: string): boolean => type.startsWith('fixed[');

export function primitiveOf(type: string): string | undefined {
  const decimal = !isWideDecimal(type) && decimalOf(type);
  if (decimal) return `decimal(${decimal.width}, ${decimal.scale})`;
  return isFixed(type) ? type : PRIMITIVES.get(type);
}

/** The precision and scale of one of Iceberg's types. */
export function digitsOf(primitive: string): { width: number; scale: number } | undefined {
  return decimalOf(primitive.toUpperCase().replace(' ', ''));
}

/** The last two are no promotions in the specification, and need none, since the stored bytes are the same. */
const PROMOTIONS = new Set(['int long', 'float double', 'timestamp timestamptz', 'fixed[16] uuid']);

/** Whether every engine reads a value that is stored in one of Iceberg's types as the same value of another. */
export function isPromoted(from: string, to: string): boolean {
  const [narrow, wide] = [digitsOf(from), digitsOf(to)];
  if (narrow && wide) return narrow.scale === wide.scale && narrow.width <= wide.width;
  return from === to || PROMOTIONS.has(`${from} ${to}`);
}

/** Nanoseconds came with version 3, which fewer engines read. */
export const formatVersionFor = (primitive: string): 2 | 3 => (primitive.endsWith('_ns') ? 3 : 2);
