import type { FileRecord } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { memoized } from '@cadastre/core/collections';
import { sameName } from '@cadastre/core/text';
import { type Period, sourceOf } from '@cadastre/cost/key';
import { keyOf } from '@cadastre/cost/prune';
import { InexpressibleError, USE_SQL } from './refusal.ts';
import type { SchemaField } from './schema.ts';
import type { Member } from './source.ts';
import { type Codec, codecOf, type Literal } from './values.ts';

/** A part of an asset's key that Iceberg has a transform for. */
export interface SpecField {
  readonly name: string;
  readonly source: SchemaField;
  readonly transform: 'identity' | Period;
  /** Of its values. */
  readonly codec: Codec;
  valueIn(file: FileRecord): Literal | null;
}

function monthsSince1970(text: string): number | undefined {
  const [, year, month] = /^(\d{4})-(\d\d)$/.exec(text) ?? [];
  return year === undefined ? undefined : (Number(year) - 1970) * 12 + Number(month) - 1;
}

const PERIODS: Record<Period, { type: string; parse?(text: string): number | undefined }> = {
  year: { type: 'int', parse: (text) => Number(text) - 1970 },
  month: { type: 'int', parse: monthsSince1970 },
  day: { type: 'date' },
};

/**
 * An asset's key as Iceberg's partition fields, which give a column that is only in paths its values. Hash buckets are
 * left out, because Cadastre's hash is not Iceberg's, and so are a real Iceberg table's other transforms.
 */
export function specFields({ survey }: Member, schema: readonly SchemaField[]): SpecField[] {
  return keyOf(survey).flatMap((column, position): SpecField[] => {
    const transform = column.derived?.transform ?? 'identity';
    if (typeof transform !== 'string') return [];
    const source = schema.find(({ name }) => sameName(name, sourceOf(column).name)) as SchemaField;
    const period = transform === 'identity' ? undefined : PERIODS[transform];
    const type = period?.type ?? source.type;
    const codec = typeof type === 'string' && codecOf(type);
    if (!codec)
      throw new InexpressibleError(`its key ${column.name} is ${column.type}, which is not served. ${USE_SQL}`);

    const parse = period?.parse ?? codec.parse;
    const parsed = memoized((text: Value) => (text === null ? null : parse(text)));
    const valueIn = ({ partition, path }: FileRecord): Literal | null => {
      const value = parsed(partition[position] ?? null);
      if (value !== undefined) return value;
      throw new InexpressibleError(`the ${column.name} of ${path} is no value of Iceberg's type ${type}. ${USE_SQL}`);
    };
    let name = period ? `${source.name}_${transform}` : source.name;
    // Only an identity may have a column's name.
    while (period && schema.some((field) => sameName(field.name, name))) name += '_';
    return [{ name, source, transform, codec, valueIn }];
  });
}
