import { TIMESTAMPTZ } from '@cadastre/contract/columns';
import { parseType, type TypeTree, UNTYPED } from '@cadastre/contract/type-tree';
import { at, groupBy } from '@cadastre/core/collections';
import { fold, sameName } from '@cadastre/core/text';
import { PART_NAMES } from '@cadastre/lake/query/mapped/fields';
import type { FieldIds, FieldNode } from './field-ids.ts';
import type { FileField } from './file-fields.ts';
import { InexpressibleError, REWRITE, USE_SQL } from './refusal.ts';
import type { TableState } from './source.ts';
import { isFixed, isPromoted, primitiveOf } from './types.ts';

export interface SchemaField {
  readonly id: number;
  readonly name: string;
  readonly required: false;
  readonly type: SchemaType;
  readonly doc?: string;
}

export type SchemaType =
  | string
  | { readonly type: 'struct'; readonly fields: readonly SchemaField[] }
  | { readonly type: 'list'; readonly element: SchemaType; readonly [more: string]: unknown }
  | { readonly type: 'map'; readonly key: SchemaType; readonly value: SchemaType; readonly [more: string]: unknown };

/** A field in one of the files that have it. */
interface Seen {
  readonly field: FileField;
  readonly file: string;
}

const byName = (seen: readonly Seen[]): Map<string, Seen[]> =>
  groupBy(
    seen.filter(({ field }) => field.name !== undefined),
    ({ field }) => fold(field.name ?? ''),
  );

/** Why a file's own type is of no use, for those that another can replace. */
const STORED_AS: Readonly<Record<string, string>> = {
  [UNTYPED]: 'has no type',
  INT96: 'is INT96, whose nanoseconds engines would cut,',
};

function misfit(label: string, wanted: string, { field, file }: Seen): InexpressibleError {
  const own = field.type ?? `a ${field.kind}`;
  const cause = STORED_AS[own] ?? `is ${own}, which Iceberg does not read as ${wanted},`;
  return new InexpressibleError(`column ${label} ${cause} in ${file}. ${REWRITE}`);
}

function leafType(label: string, type: string, seen: readonly Seen[], isChosen: boolean): string {
  const stored = new Set(seen.map(({ field }) => field.type ?? ''));
  const [only = ''] = stored.size === 1 ? stored : [];
  // Iceberg has these two types, which DuckDB lacks.
  const isNarrower =
    (type === 'BLOB' && isFixed(only)) ||
    (only === 'TIMESTAMPTZ_NS' && !isChosen && [TIMESTAMPTZ, 'TIMESTAMP_NS'].includes(type));
  const primitive = type === 'UINTEGER' && !stored.has(type) ? 'long' : primitiveOf(isNarrower ? only : type);
  if (!primitive) throw new InexpressibleError(`column ${label} is ${type}, a type that Iceberg lacks. ${USE_SQL}`);
  const other = seen.find(({ field }) => !isPromoted(primitiveOf(field.type ?? '') ?? '', primitive));
  if (other) throw misfit(label, type, other);
  return primitive;
}

/** A table's columns in Iceberg's types. Throws `InexpressibleError` unless engines read every file's values as those. */
export function schemaFields({ columns, members }: TableState, ids: FieldIds): SchemaField[] {
  const typeOf = (label: string, tree: TypeTree, node: FieldNode, seen: Seen[], isChosen: boolean): SchemaType => {
    if (tree.kind === 'leaf') return leafType(label, tree.type, seen, isChosen);
    const { kind } = tree;
    const other = seen.find(({ field }) => field.kind !== kind);
    if (other) throw misfit(label, `a ${kind}`, other);
    const inner = byName(seen.flatMap(({ field, file }) => field.children.map((child) => ({ field: child, file }))));
    const fields = tree.children.map((child, i): SchemaField => {
      const name = kind === 'struct' ? child.name : at(PART_NAMES[kind], i);
      const type = typeOf(`${label}.${name}`, child.tree, node.child(name), inner.get(fold(name)) ?? [], isChosen);
      return { id: ids.of(node.child(name)), name, required: false, type };
    });
    if (kind === 'struct') return { type: kind, fields };
    const [first, last] = [at(fields, 0), at(fields, fields.length - 1)];
    return kind === 'list'
      ? { type: kind, 'element-id': first.id, element: first.type, 'element-required': false }
      : {
          type: kind,
          'key-id': first.id,
          key: first.type,
          'value-id': last.id,
          value: last.type,
          'value-required': false,
        };
  };
  const layouts = members.flatMap((member) => member.layouts);
  const stored = byName(
    layouts.flatMap(({ fields, files }) => fields.map((field) => ({ field, file: files[0].path }))),
  );
  return columns.map(({ name, type }) => {
    const node = ids.root.child(name);
    const isChosen = members.some(({ survey }) => survey.chosen?.some((one) => sameName(one, name)));
    const own = typeOf(name, parseType(type), node, stored.get(fold(name)) ?? [], isChosen);
    return { id: ids.of(node), name, required: false, type: own };
  });
}

export function primitivesIn(type: SchemaType): string[] {
  if (typeof type === 'string') return [type];
  if (type.type === 'struct') return type.fields.flatMap((field) => primitivesIn(field.type));
  return (type.type === 'list' ? [type.element] : [type.key, type.value]).flatMap(primitivesIn);
}
