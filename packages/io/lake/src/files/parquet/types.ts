import { TIMESTAMPTZ } from '@cadastre/contract/columns';
import { identifier } from '@cadastre/lake/query/quote';
import type { SchemaElement, SchemaTree } from 'hyparquet';
import { UNTYPED } from '../reading.ts';

const INTEGERS: Record<number, string> = { 8: 'TINYINT', 16: 'SMALLINT', 32: 'INTEGER', 64: 'BIGINT' };

const CONVERTED: Record<string, string> = {
  UTF8: 'VARCHAR',
  ENUM: 'VARCHAR',
  JSON: 'JSON',
  DATE: 'DATE',
  TIME_MILLIS: 'TIME',
  TIME_MICROS: 'TIME',
  TIMESTAMP_MILLIS: 'TIMESTAMP',
  TIMESTAMP_MICROS: 'TIMESTAMP',
  INTERVAL: 'INTERVAL',
};

const LOGICAL: Record<string, string> = {
  STRING: 'VARCHAR',
  ENUM: 'VARCHAR',
  JSON: 'JSON',
  DATE: 'DATE',
  UUID: 'UUID',
  FLOAT16: 'FLOAT',
  NULL: UNTYPED,
};

const PHYSICAL: Record<string, string> = {
  BOOLEAN: 'BOOLEAN',
  INT32: 'INTEGER',
  INT64: 'BIGINT',
  INT96: 'TIMESTAMP',
  FLOAT: 'FLOAT',
  DOUBLE: 'DOUBLE',
};

function leafType(element: SchemaElement): string {
  const { logical_type: logical, converted_type: converted = '', type = '' } = element;
  if (logical?.type === 'TIMESTAMP') {
    if (logical.isAdjustedToUTC) return TIMESTAMPTZ;
    return logical.unit === 'NANOS' ? 'TIMESTAMP_NS' : 'TIMESTAMP';
  }
  if (logical?.type === 'TIME') {
    if (logical.isAdjustedToUTC) return 'TIME WITH TIME ZONE';
    return logical.unit === 'NANOS' ? 'TIME_NS' : 'TIME';
  }
  if (logical?.type === 'INTEGER') return `${logical.isSigned ? '' : 'U'}${INTEGERS[logical.bitWidth]}`;
  if (logical?.type === 'DECIMAL' || converted === 'DECIMAL') {
    const { precision = 38, scale = 0 } = logical?.type === 'DECIMAL' ? logical : element;
    return precision > 38 ? 'DOUBLE' : `DECIMAL(${precision},${scale})`;
  }
  const integer = /^(U?)INT_(\d+)$/.exec(converted);
  if (integer) return `${integer[1]}${INTEGERS[Number(integer[2])]}`;
  return LOGICAL[logical?.type ?? ''] ?? CONVERTED[converted] ?? PHYSICAL[type] ?? 'BLOB';
}

export function structType(fields: readonly { name: string; type: string }[]): string {
  return `STRUCT(${fields.map(({ name, type }) => `${identifier(name)} ${type}`).join(', ')})`;
}

function innerType(node: SchemaTree): string {
  const type = typeOfField(node);
  return type === UNTYPED ? 'INTEGER' : type;
}

function singleType(node: SchemaTree): string {
  const { element, children } = node;
  const [only] = children;
  if (!only) return leafType(element);
  const annotation = element.logical_type?.type ?? element.converted_type;
  if (annotation === 'VARIANT') return 'VARIANT';
  const isWrapper = children.length === 1 && only.element.repetition_type === 'REPEATED';
  const [first, second] = only.children;
  if (isWrapper && annotation?.startsWith('MAP') && first && second) {
    return `MAP(${innerType(first)}, ${innerType(second)})`;
  }
  if (isWrapper && annotation === 'LIST') {
    // In lists from old writers the repeated group is the element itself.
    const isElement = !first || second || ['array', `${element.name}_tuple`].includes(only.element.name);
    return isElement ? innerType(only) : `${innerType(first)}[]`;
  }
  return structType(children.map((child) => ({ name: child.element.name, type: innerType(child) })));
}

/** The type that DuckDB reads a Parquet field as. */
export function typeOfField(node: SchemaTree): string {
  return node.element.repetition_type === 'REPEATED' ? `${singleType(node)}[]` : singleType(node);
}
