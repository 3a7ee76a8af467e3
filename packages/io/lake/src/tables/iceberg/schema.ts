import { kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import type { MappedName, NestedValue, TableField } from '@cadastre/contract/table-metadata';
import { at } from '@cadastre/core/collections';
import { isDictionary, isList, type Json, parseJson } from '@cadastre/core/json';
import {
  blobText,
  decimalType,
  distinctFields,
  type FieldType,
  fieldNotes,
  listOf,
  mapOf,
  refuseDepth,
  structOf,
  withoutExponent,
} from '../snapshot/fields.ts';
import type { Snapshot } from '../snapshot/plan.ts';
import type { IcebergField, IcebergMetadata, IcebergSchema, IcebergType } from './metadata.ts';

const TYPES = new Map(
  Object.entries({
    unknown: 'VARCHAR',
    boolean: 'BOOLEAN',
    int: 'INTEGER',
    long: 'BIGINT',
    float: 'FLOAT',
    double: 'DOUBLE',
    date: 'DATE',
    time: 'TIME',
    timestamp: 'TIMESTAMP',
    timestamptz: TIMESTAMPTZ,
    timestamp_ns: 'TIMESTAMP_NS',
    // No type has both a zone and nanoseconds, so these are times in UTC.
    timestamptz_ns: 'TIMESTAMP_NS',
    string: 'VARCHAR',
    uuid: 'UUID',
    fixed: 'BLOB',
    binary: 'BLOB',
    variant: 'VARIANT',
    geometry: 'BLOB',
    geography: 'BLOB',
  }),
);

/** A default in JSON. A struct's names its fields by their ids, and those that it leaves out have their own defaults. */
function defaultOf({ type, children = [] }: FieldType, json: Json | undefined): NestedValue {
  if (json === undefined || json === null) return null;
  if (isList(json)) return json.map((item) => defaultOf(at(children, 0), item));
  if (isDictionary(json)) {
    const { keys, values } = json;
    if (isList(keys) && isList(values))
      return keys.map((key, i) => [defaultOf(at(children, 0), key), defaultOf(at(children, 1), values[i])]);
    return children.map((child) =>
      String(child.id) in json ? defaultOf(child, json[String(child.id)]) : (child.initial ?? null),
    );
  }
  const text = String(json);
  if (type === 'BLOB') return blobText(Buffer.from(text, 'hex'));
  return kindOf(type) === 'decimal'
    ? withoutExponent(text)
    : type === 'TIMESTAMP_NS'
      ? text.replace(/\+00:00$/, '')
      : text;
}

function typeOf(type: IcebergType, depth: number, foreign: string[]): FieldType {
  refuseDepth(depth);
  if (typeof type === 'string') {
    const known = decimalType(type) ?? TYPES.get(type.replace(/[([].*[)\]]$/, ''));
    if (!known) foreign.push(type);
    return { type: known ?? 'VARCHAR' };
  }
  const inner = (part: IcebergType): FieldType => typeOf(part, depth + 1, foreign);
  if (type.type === 'list') return listOf(inner(type.element));
  if (type.type === 'map') return mapOf(inner(type.key), inner(type.value));
  return structOf(type.fields.map((field) => fieldOf(field, depth + 1, foreign)));
}

function fieldOf(field: IcebergField, depth: number, foreign: string[]): TableField {
  const { id, name } = field;
  if (!Number.isInteger(id) || typeof name !== 'string') throw new Error('a field has no id or no name');
  const type = typeOf(field.type, depth, foreign);
  return { name, id, ...type, initial: defaultOf(type, field['initial-default']) ?? undefined };
}

interface NameMapping {
  readonly 'field-id'?: number;
  readonly names: readonly string[];
  readonly fields?: readonly NameMapping[];
}

function mappedNames(given: readonly NameMapping[], depth = 0): MappedName[] {
  refuseDepth(depth);
  return given.map(({ 'field-id': id, names, fields }) => ({
    id: id ?? undefined,
    names: names.map(String),
    fields: fields ? mappedNames(fields, depth + 1) : undefined,
  }));
}

function currentSchema({ schema, schemas, 'current-schema-id': id }: IcebergMetadata): IcebergSchema {
  const current = schemas?.find((one) => one['schema-id'] === id) ?? schema;
  if (!current) throw new Error('its current schema is not among its schemas');
  return current;
}

export function schemaOf(metadata: IcebergMetadata): Pick<Snapshot, 'mapping' | 'unsupportedTypes' | 'comments'> {
  const given = currentSchema(metadata).fields;
  const foreign = given.map((): string[] => []);
  const fields = distinctFields(given.map((field, i) => fieldOf(field, 0, at(foreign, i))));
  const foreignTypes = foreign.map(([type]) => type);
  const comments = given.map(({ doc }) => doc);
  const names = metadata.properties?.['schema.name-mapping.default'];
  return {
    mapping: { by: 'id', fields, names: names ? mappedNames(parseJson(names) as unknown as NameMapping[]) : undefined },
    ...fieldNotes(fields, foreignTypes, comments),
  };
}

/** The top-level field that holds a field at any depth of structs, with nothing else in it. */
export function pathTo(fields: readonly TableField[], id: number): TableField | undefined {
  for (const field of fields) {
    if (field.id === id) return field;
    const inner = field.type.endsWith(')') && field.children?.[0]?.id !== undefined && pathTo(field.children, id);
    if (inner)
      return {
        name: field.name,
        id: field.id,
        ...structOf([inner]),
        initial: field.initial && [inner.initial ?? null],
      };
  }
  return undefined;
}

/** The same in the latest schema that has the field, since equality deletes go on comparing a column that was dropped. */
export function latestPathTo(metadata: IcebergMetadata, id: number): TableField {
  for (const { fields } of [currentSchema(metadata), ...(metadata.schemas ?? []).toReversed()]) {
    const found = pathTo(distinctFields(fields.map((field) => fieldOf(field, 0, []))), id);
    if (found) return found;
  }
  throw new Error(`equality deletes compare the field ${id}, which no schema has`);
}
