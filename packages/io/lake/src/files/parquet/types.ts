import { type Column, TIMESTAMPTZ } from '@cadastre/contract/columns';
import {
  branchOf,
  type Child,
  type Leaf,
  leafOf,
  MAX_TYPE_DEPTH,
  type TypeTree,
  typeText,
  UNTYPED,
} from '@cadastre/contract/type-tree';
import { UnreadableError } from '@cadastre/storage/storage';
import type { SchemaElement, SchemaTree } from 'hyparquet';
import { TIMETZ } from '../physical.ts';
import { distinctNames } from './names.ts';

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
  GEOMETRY: 'GEOMETRY',
  GEOGRAPHY: 'GEOMETRY',
  NULL: UNTYPED,
};

const PHYSICAL: Record<string, string> = {
  BOOLEAN: 'BOOLEAN',
  INT32: 'INTEGER',
  INT64: 'BIGINT',
  INT96: 'INT96',
  FLOAT: 'FLOAT',
  DOUBLE: 'DOUBLE',
};

/** The type of a leaf, as one of DuckDB's or else as `physical.ts` names it. */
function leafType(element: SchemaElement): string {
  const { logical_type: logical, converted_type: converted = '', type = '' } = element;
  if (logical?.type === 'TIMESTAMP') {
    if (logical.unit === 'NANOS') return logical.isAdjustedToUTC ? 'TIMESTAMPTZ_NS' : 'TIMESTAMP_NS';
    return logical.isAdjustedToUTC ? TIMESTAMPTZ : 'TIMESTAMP';
  }
  if (logical?.type === 'TIME') {
    if (logical.unit === 'NANOS') return logical.isAdjustedToUTC ? 'TIMETZ_NS' : 'TIME_NS';
    return logical.isAdjustedToUTC ? TIMETZ : 'TIME';
  }
  if (logical?.type === 'INTEGER') return `${logical.isSigned ? '' : 'U'}${INTEGERS[logical.bitWidth]}`;
  if (logical?.type === 'DECIMAL' || converted === 'DECIMAL') {
    const { precision = 38, scale = 0 } = logical?.type === 'DECIMAL' ? logical : element;
    return `DECIMAL(${precision},${scale})`;
  }
  const integer = /^(U?)INT_(\d+)$/.exec(converted);
  if (integer) return `${integer[1]}${INTEGERS[Number(integer[2])]}`;
  return LOGICAL[logical?.type ?? ''] ?? CONVERTED[converted] ?? PHYSICAL[type] ?? 'BLOB';
}

export function structType(fields: readonly Column[]): string {
  return typeText({ kind: 'struct', children: fields.map(({ name, type }) => ({ name, tree: leafOf(type) })) });
}

/** A leaf of a column's type, with the part of the file's schema that it stands for. */
export interface FileLeaf extends Leaf {
  readonly node: SchemaTree;
}

function withParts(kind: 'list' | 'map', ...parts: SchemaTree[]): TypeTree<FileLeaf> {
  return { kind, children: parts.map((part) => ({ name: '', tree: treeOf(part), id: part.element.field_id })) };
}

function singleTree(node: SchemaTree): TypeTree<FileLeaf> {
  const { element, children, path } = node;
  const [only] = children;
  if (!only) return { kind: 'leaf', type: leafType(element), node };
  if (path.length > MAX_TYPE_DEPTH) {
    throw new UnreadableError(
      `its column ${path[0]} is nested past the limit of ${MAX_TYPE_DEPTH} levels. Leave it out with --exclude`,
    );
  }
  const annotation = element.logical_type?.type ?? element.converted_type;
  if (annotation === 'VARIANT') return { kind: 'leaf', type: 'VARIANT', node };
  const isWrapper = children.length === 1 && only.element.repetition_type === 'REPEATED';
  const [first, second] = only.children;
  if (isWrapper && annotation?.startsWith('MAP') && first && second) return withParts('map', first, second);
  if (isWrapper && annotation === 'LIST') {
    // In lists from old writers the repeated group is the element itself.
    const isElement = !first || second || ['array', `${element.name}_tuple`].includes(only.element.name);
    return isElement ? treeOf(only) : withParts('list', first);
  }
  return { kind: 'struct', children: fieldsOf(node) };
}

/** The fields of a group, or of a whole file. */
export function fieldsOf({ children }: SchemaTree): Child<FileLeaf>[] {
  const names = distinctNames(children.map((child) => child.element.name));
  return children.map((child, i) => {
    const { field_id: id, name: original } = child.element;
    return { name: names[i] ?? '', tree: treeOf(child), id, original };
  });
}

/** The type of a Parquet field, in the shape that DuckDB reads it in. */
export function treeOf(node: SchemaTree): TypeTree<FileLeaf> {
  return node.element.repetition_type === 'REPEATED' ? branchOf('list', singleTree(node)) : singleTree(node);
}
