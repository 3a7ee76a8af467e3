import { TIMESTAMPTZ } from '@cadastre/contract/columns';
import type { ColumnMapping, TableField } from '@cadastre/contract/table-metadata';
import { at } from '@cadastre/core/collections';
import {
  decimalType,
  distinctFields,
  type FieldType,
  fieldNotes,
  listOf,
  mapOf,
  refuseDepth,
  structOf,
} from '../snapshot/fields.ts';
import type { Snapshot } from '../snapshot/plan.ts';
import { unreadableTable, unsupported } from '../snapshot/refusals.ts';
import type { MetadataAction, ProtocolAction } from './log.ts';

interface DeltaField {
  readonly name: string;
  readonly type: DeltaType;
  readonly metadata?: Readonly<Record<string, unknown>>;
}

type DeltaType =
  | string
  | { type: 'struct'; fields: DeltaField[] }
  | { type: 'array'; elementType: DeltaType }
  | { type: 'map'; keyType: DeltaType; valueType: DeltaType }
  | { type: 'udt'; sqlType: DeltaType };

const TYPES = new Map(
  Object.entries({
    string: 'VARCHAR',
    long: 'BIGINT',
    integer: 'INTEGER',
    short: 'SMALLINT',
    byte: 'TINYINT',
    float: 'FLOAT',
    double: 'DOUBLE',
    boolean: 'BOOLEAN',
    binary: 'BLOB',
    date: 'DATE',
    timestamp: TIMESTAMPTZ,
    timestamp_ntz: 'TIMESTAMP',
    void: 'VARCHAR',
    variant: 'VARIANT',
    varchar: 'VARCHAR',
    char: 'VARCHAR',
    geometry: 'BLOB',
    geography: 'BLOB',
  }),
);

/** A feature that brings a type or an encoding is listed too. If that cannot be read, its column alone is refused. */
const FEATURES = new Set([
  'columnMapping',
  'deletionVectors',
  'geospatial',
  'timestampNtz',
  'typeWidening',
  'v2Checkpoint',
  'vacuumProtocolCheck',
  'variantShredding',
  'variantType',
]);

export const unsupportedFeature = (feature: string) => unsupported('a Delta table', feature);

/** Nothing tells what an unknown feature does to the rows, so it is refused. */
export function refuseUnsupported(
  { minReaderVersion, readerFeatures }: ProtocolAction,
  { format }: MetadataAction,
): void {
  const unknown = readerFeatures?.find((feature) => !FEATURES.has(feature.replace(/-(preview|dev)$/, '')));
  if (unknown) throw unsupportedFeature(`the reader feature ${unknown}`);
  if (!(minReaderVersion <= 3)) throw unsupportedFeature(`reader version ${minReaderVersion}`);
  if (format?.provider && format.provider !== 'parquet') throw unsupportedFeature(`${format.provider} files`);
}

export interface DeltaSchema extends Pick<Snapshot, 'mapping' | 'unsupportedTypes' | 'comments'> {
  /** The columns whose type was widened, so that older statistics are of a narrower one. */
  readonly widened: ReadonlySet<string>;
}

function mappingMode(
  { minReaderVersion, readerFeatures }: ProtocolAction,
  { schemaString, configuration }: MetadataAction,
): string {
  const mode = configuration?.['delta.columnMapping.mode']?.toLowerCase() ?? 'none';
  if (!['none', 'name', 'id'].includes(mode)) throw unsupportedFeature(`column mapping by ${mode}`);
  if (mode === 'none' || minReaderVersion === 2 || readerFeatures?.includes('columnMapping')) return mode;
  if (!schemaString.includes('delta.columnMapping.physicalName')) return 'none';
  if (minReaderVersion < 2) return mode;
  // Some writers then go by the physical names and others do not, so either reading could give nulls for values.
  throw unreadableTable(
    'its schema has column mapping and its protocol does not, so the names in its files are ambiguous',
  );
}

export function schemaOf(protocol: ProtocolAction, metadata: MetadataAction): DeltaSchema {
  const mode = mappingMode(protocol, metadata);
  const foreign: string[] = [];
  const typeOf = (type: DeltaType, depth: number): FieldType => {
    refuseDepth(depth);
    if (typeof type === 'string') {
      const known = decimalType(type) ?? TYPES.get(type.replace(/\(.*\)$/, ''));
      if (!known) foreign.push(type);
      return { type: known ?? 'VARCHAR' };
    }
    switch (type.type) {
      case 'array':
        return listOf(typeOf(type.elementType, depth + 1));
      case 'map':
        return mapOf(typeOf(type.keyType, depth + 1), typeOf(type.valueType, depth + 1));
      case 'struct':
        return structOf(type.fields.map((field) => fieldOf(field, depth + 1)));
      // Spark's own types, such as a vector, are stored as another.
      default:
        return typeOf(type.sqlType ?? String(type.type), depth + 1);
    }
  };
  const fieldOf = ({ name, type, metadata: notes }: DeltaField, depth: number): TableField => {
    const plain = { name: name.toString(), ...typeOf(type, depth) };
    if (mode === 'none') return plain;
    const [id, storedName] = [notes?.['delta.columnMapping.id'], notes?.['delta.columnMapping.physicalName']];
    if (typeof storedName !== 'string' || (mode === 'id' && typeof id !== 'number'))
      throw new Error(`column mapping is on, and ${name} has no physical name or id`);
    return { ...plain, storedName, ...(mode === 'id' && { id: Number(id) }) };
  };

  const given: DeltaField[] = JSON.parse(metadata.schemaString).fields;
  const read = given.map((field) => ({ field: fieldOf(field, 0), foreignType: foreign.splice(0)[0] }));
  const fields = distinctFields(read.map(({ field }) => field));
  const mapping: ColumnMapping = { by: mode === 'id' ? 'id' : 'name', fields };
  const foreignTypes = read.map(({ foreignType }) => foreignType);
  const comments = given.map((field) => field.metadata?.comment);
  return {
    mapping,
    ...fieldNotes(fields, foreignTypes, comments),
    widened: new Set(fields.flatMap(({ name }, i) => (at(given, i).metadata?.['delta.typeChanges'] ? name : []))),
  };
}
