import type { ColumnMapping, MappedName, NestedValue, TableField } from '@cadastre/contract/table-metadata';
import type { Child, TypeTree } from '@cadastre/contract/type-tree';
import { at, once } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import { UnreadableError } from '@cadastre/storage/storage';
import type { Sources } from '../convert.ts';
import { cast, identifier, literal } from '../quote.ts';

export const PART_NAMES = { list: ['element'], map: ['key', 'value'] };

function named(fields: readonly Child[], names: readonly MappedName[] = []): Child[] {
  const byName = new Map(names.flatMap((one) => one.names.map((name) => [name, one] as const)));
  return fields.map((field) => {
    const { tree, original = field.name } = field;
    const mapped = byName.get(original);
    if (tree.kind === 'leaf') return { ...field, id: field.id ?? mapped?.id };
    const { kind, children } = tree;
    const parts = kind === 'struct' ? children : children.map((one, i) => ({ ...one, original: PART_NAMES[kind][i] }));
    return { ...field, id: field.id ?? mapped?.id, tree: { kind, children: named(parts, mapped?.fields) } };
  });
}

/** A file's fields with the ids that they have, or that the table gives their names. Throws `UnreadableError` if neither. */
export function identified(fields: readonly Child[], { by, names }: ColumnMapping): readonly Child[] {
  if (by === 'name') return fields;
  if (names) return named(fields, names);
  if (fields.some(({ id }) => id !== undefined)) return fields;
  throw new UnreadableError(
    'its columns have no field ids, and the table has no name mapping to tell which is which. ' +
      'Set the table property schema.name-mapping.default, or rewrite the file',
  );
}

/** Finds where among a struct's or a file's fields one of the table's is, or gives -1. */
export function finderIn(stored: readonly Child[], by: ColumnMapping['by']): (field: TableField) => number {
  const placesBy = <K>(keyOf: (one: Child) => K) =>
    once(() => new Map(stored.map((one, i) => [keyOf(one), i] as const).reverse()));
  const [ids, names, folded] = [
    placesBy(({ id }) => id),
    placesBy(({ original }) => original),
    placesBy(({ name }) => fold(name)),
  ];
  return ({ id, name, storedName = name }) =>
    (by === 'id' ? ids().get(id ?? -1) : (names().get(storedName) ?? folded().get(fold(storedName)))) ?? -1;
}

function kindOfField({ type, children }: TableField): TypeTree['kind'] {
  if (!children) return 'leaf';
  return type.endsWith(']') ? 'list' : type.startsWith('MAP(') ? 'map' : 'struct';
}

function valueSql(field: TableField, value: NestedValue): string {
  const { type, children = [] } = field;
  if (value === null || typeof value === 'string') return cast(literal(value), type);
  const part = (i: number, item: NestedValue | undefined): string => valueSql(at(children, i), item ?? null);
  const kind = kindOfField(field);
  if (kind === 'list') return cast(`[${value.map((item) => part(0, item))}]`, type);
  if (kind === 'struct') return `{${children.map(({ name }, i) => `${identifier(name)}: ${part(i, value[i])}`)}}`;
  return cast(`MAP {${value.map((pair) => `${part(0, pair?.[0])}: ${part(1, pair?.[1])}`)}}`, type);
}

/** SQL for a field in a file that lacks it. */
export const initialSql = (field: TableField): string => valueSql(field, field.initial ?? null);

/** Where a nested field's parts are in a stored one, unless each is in its own place under its own name. */
export function sourcesOf(field: TableField, stored: TypeTree, by: ColumnMapping['by']): Sources | undefined {
  if (stored.kind === 'leaf' || stored.kind !== kindOfField(field)) return undefined;
  const { children = [] } = field;
  const find = finderIn(stored.children, by);
  const sources = children.map((child, i) => {
    const position = stored.kind === 'struct' ? find(child) : i;
    return position < 0
      ? initialSql(child)
      : { position, inner: sourcesOf(child, at(stored.children, position).tree, by) };
  });
  const isInPlace = (source: Sources[number], i: number): boolean =>
    typeof source === 'object' &&
    source.position === i &&
    !source.inner &&
    (stored.kind !== 'struct' || at(stored.children, i).name === at(children, i).name);
  return sources.every(isInPlace) ? undefined : sources;
}
