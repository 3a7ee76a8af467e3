import { fold } from '@cadastre/core/text';
import type { TablePlan } from './plan.ts';
import { InexpressibleError } from './refusal.ts';
import type { SchemaField } from './schema.ts';
import type { TableMetadata } from './table-metadata.ts';
import { digitsOf } from './types.ts';
import type { Literal } from './values.ts';

/** A column whose partition values PyIceberg misreads without a word, although the metadata is right. */
export interface MisreadKey {
  readonly field: SchemaField;
  /** It reads each double in a manifest as a float. */
  readonly isRounded: boolean;
  /** Before 0.12, it takes false, 0 and empty text for no value (apache/iceberg-python#3412), and reads the column's default. */
  readonly hasZero: boolean;
  /** Some files lack the column and mean null, which a default would change. */
  readonly hasNull: boolean;
}

const isZero = (value: Literal | null): boolean => value !== null && !value && !Number.isNaN(value);
const isRounded = (value: Literal | null): boolean =>
  typeof value === 'number' && !Object.is(Math.fround(value), value);

export function misreadKeysOf({ snapshots }: TablePlan): MisreadKey[] {
  const [keys, rounded, zeros, nulls] = [new Map<number, SchemaField>(), new Set(), new Set(), new Set()];
  for (const { fields, members } of snapshots) {
    for (const { spec, layouts } of members) {
      for (const { fields: stored, files } of layouts) {
        const held = new Set(stored.map(({ name = '' }) => fold(name)));
        for (const field of fields) {
          const key = spec.find(({ source, transform }) => source === field && transform === 'identity');
          const values = key ? files.map(key.valueIn) : [null];
          if (key) keys.set(field.id, field);
          if (field.type === 'double' && values.some(isRounded)) rounded.add(field.id);
          if (held.has(fold(field.name))) continue;
          if (values.includes(null)) nulls.add(field.id);
          if (values.some(isZero)) zeros.add(field.id);
        }
      }
    }
  }
  return [...keys]
    .map(([id, field]) => ({ field, isRounded: rounded.has(id), hasZero: zeros.has(id), hasNull: nulls.has(id) }))
    .filter((key) => key.isRounded || key.hasZero);
}

/** In the specification's JSON. PyIceberg cannot compare a default that is a date or a time, so those have none here. */
function zeroOf({ type }: SchemaField): unknown {
  const digits = digitsOf(String(type));
  if (digits) return (0).toFixed(digits.scale);
  return { boolean: false, int: 0, long: 0, float: 0, double: 0, string: '' }[String(type)];
}

function defaultFor({ field, hasNull }: MisreadKey): unknown {
  const zero = zeroOf(field);
  if (zero !== undefined && !hasNull) return zero;
  const cause = `this version of PyIceberg would read the value ${JSON.stringify(zero ?? '1970-01-01')} of ${field.name} as null`;
  throw new InexpressibleError(`${cause}. Upgrade it to 0.12 or later`);
}

/** The metadata from which the client with this header reads the right rows. Throws `InexpressibleError` if there is none. */
export function metadataFor(userAgent: string, metadata: TableMetadata, keys: readonly MisreadKey[]): TableMetadata {
  const [, major, minor] = /^PyIceberg\/(\d+)\.(\d+)/.exec(userAgent) ?? [];
  if (major === undefined) return metadata;
  const { name } = keys.find((key) => key.isRounded)?.field ?? {};
  if (name !== undefined) {
    const fix = 'Scan the table with --type, to read it as a DECIMAL or as VARCHAR';
    throw new InexpressibleError(`PyIceberg would round the values of its key ${name}, which is a DOUBLE. ${fix}`);
  }
  if (Number(major) > 0 || Number(minor) >= 12) return metadata;
  const defaults = new Map(keys.map((key) => [key.field.id, defaultFor(key)]));
  const withDefault = (field: SchemaField) => ({ ...field, 'initial-default': defaults.get(field.id) });
  return { ...metadata, schemas: metadata.schemas.map((one) => ({ ...one, fields: one.fields.map(withDefault) })) };
}
