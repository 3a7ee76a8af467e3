import { decimalOf, findColumn, isNested, isNumeric } from '@cadastre/contract/columns';
import type { Field } from '@cadastre/contract/contract';
import { isOfLogicalType, logicalTypeOf, valueType } from '@cadastre/contract/logical-types';
import { membersOf } from '@cadastre/contract/type-names';
import { UNTYPED } from '@cadastre/lake/files/reading';
import { DOUBLE_DIGITS } from '@cadastre/lake/survey/scalar-types';
import { fitsType } from './fits.ts';

/** Whether a stored type has a declared one's logical types at every depth. Members match by name, in any order. */
function fitsShape(stored: string, shape: string): boolean {
  if (stored === UNTYPED || shape === 'VARIANT' || stored === 'VARIANT') return true;
  if (shape === 'JSON') return stored === 'VARCHAR' || stored === 'JSON' || isNested(stored);
  if (shape.endsWith('[]') && stored.endsWith(']'))
    return fitsShape(stored.replace(/\[\d*\]$/, ''), shape.slice(0, -2));
  const logical = logicalTypeOf(shape);
  if (!isOfLogicalType(stored, logical === 'timestamp' ? 'temporal' : logical)) return false;
  const found = membersOf(stored) ?? [];
  return (membersOf(shape) ?? []).every(({ name, type }) => fitsShape(findColumn(found, name)?.type ?? UNTYPED, type));
}

const familyOf = (type: string): string => (isNumeric(type) ? 'number' : logicalTypeOf(type));

/** Whether a stored type can hold a field's values. Text or a number that only carries them is then read value by value. */
export function fitsField(stored: string, { data_type: declared, logical_type: logical }: Field): boolean {
  if (logical === undefined) return fitsType(stored, declared);
  if (stored === UNTYPED) return true;
  if (isOfLogicalType(stored, logical)) return !isNested(declared) || fitsShape(stored, declared);
  if (logical === 'array' || logical === 'object') return stored === 'VARCHAR';
  return !isOfLogicalType(declared, logical) && familyOf(stored) === familyOf(declared);
}

/** The type in which a field's values are checked. Under a logical type it is the stored one, if that fits. */
export function checkedType(field: Field, stored: string | undefined): string {
  const { logical_type: logical } = field;
  if (logical === undefined) return field.data_type;
  if (logical === 'string') return 'VARCHAR';
  if (stored !== undefined && stored !== UNTYPED && isOfLogicalType(stored, logical)) return stored;
  const type = valueType(field);
  if (logical === 'integer') return 'HUGEINT';
  if (logical === 'number') return (decimalOf(field.data_type)?.width ?? 0) > DOUBLE_DIGITS ? type : 'DOUBLE';
  return logical === 'temporal' && type === 'DATE' ? 'TIMESTAMP' : isNested(type) ? 'JSON' : type;
}
