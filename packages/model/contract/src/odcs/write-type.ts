import { isNested } from '../columns.ts';
import type { Field } from '../contract.ts';
import { logicalTypeOf, type Typing } from '../logical-types.ts';
import { pathOf, requiredFieldsOf } from '../table-rules.ts';
import { membersOf } from '../type-names.ts';

/** The standard's word for a field's type. 3.1 has none that covers dates, timestamps and times together, or any type. */
export function standardType({ data_type: type, logical_type: logical }: Typing): string {
  if (logical === undefined || logical === 'any') return logicalTypeOf(type);
  if (logical !== 'temporal') return logical;
  return /^(DATE|TIME)/.test(type) ? logicalTypeOf(type) : 'date';
}

/** A nested type's members as the standard lists them. It takes the paths of those that it marks out of `required`. */
function shapeOf(type: string, required: Set<string>, above: readonly string[] = []): object {
  const member = (inner: string, steps: readonly string[]): object =>
    inner === 'VARIANT'
      ? {}
      : { logicalType: logicalTypeOf(inner), physicalType: inner, ...shapeOf(inner, required, steps) };
  if (type.endsWith('[]')) return { items: member(type.slice(0, -2), above) };
  const properties = membersOf(type)?.map(({ name, type: inner }) => ({
    name,
    required: required.delete(pathOf([...above, name])) || undefined,
    ...member(inner, [...above, name]),
  }));
  return { properties };
}

/** The keys of a property that give its type, and whether they say all that `required_fields` does. */
export function typeKeys(field: Field): { keys: object; hasRequired: boolean } {
  const { data_type: type, logical_type: logical, required_fields: listed = [] } = field;
  const required = new Set(requiredFieldsOf(field).map(({ path }) => path));
  const shape = (logical || required.size > 0) && isNested(type) && shapeOf(type, required);
  return {
    keys: { logicalType: standardType(field), physicalType: type, ...shape },
    hasRequired: required.size === 0 && listed.every((one) => typeof one === 'string'),
  };
}

/** The custom properties from which Cadastre reads the same type back. */
export function typeMarks(field: Typing): Record<string, unknown> {
  const { logical_type: logical } = field;
  return logical ? { logicalType: logical === standardType(field) ? undefined : logical } : { exactType: true };
}
