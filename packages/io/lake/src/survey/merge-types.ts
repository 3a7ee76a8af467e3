import { decimalOf, isNested, isNumeric, kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { UNTYPED } from '../files/reading.ts';

/** Each integer type with the decimal digits that it can need. */
const INTEGER_DIGITS = new Map([
  ['TINYINT', 3],
  ['SMALLINT', 5],
  ['INTEGER', 10],
  ['BIGINT', 19],
  ['HUGEINT', 38],
]);
const SIGNED = [...INTEGER_DIGITS.keys()];

function widerInteger(types: readonly string[]): string {
  const unsigned = types.every((type) => type.startsWith('U'));
  const ranks = types.map((type) => SIGNED.indexOf(type.replace(/^U/, '')) + Number(!unsigned && type[0] === 'U'));
  return `${unsigned ? 'U' : ''}${SIGNED[Math.max(...ranks)] ?? 'HUGEINT'}`;
}

function widerDecimal(types: readonly string[]): string {
  const sizes = types.map(
    (type) => decimalOf(type) ?? { width: 1 + (INTEGER_DIGITS.get(type.replace(/^U/, '')) ?? 38), scale: 0 },
  );
  const scale = Math.max(...sizes.map((size) => size.scale));
  const width = scale + Math.max(...sizes.map((size) => size.width - size.scale));
  return width <= 38 ? `DECIMAL(${width},${scale})` : 'VARCHAR';
}

/**
 * The narrowest type that holds every value of the given ones: text, or JSON for nested values, if nothing else does.
 * `fitsDouble` says whether the column's exact numbers are small enough for a double.
 */
export function mergeTypes(found: readonly string[], fitsDouble: () => boolean): string {
  const types = [...new Set(found)].filter((type) => type !== UNTYPED);
  if (types.length <= 1) return types[0] ?? 'VARCHAR';
  const kinds = new Set(types.map(kindOf));
  if (types.every(isNumeric)) {
    if (kinds.has('float')) return kinds.size === 1 || fitsDouble() ? 'DOUBLE' : 'VARCHAR';
    return kinds.has('decimal') ? widerDecimal(types) : widerInteger(types);
  }
  if ([...kinds].every((kind) => kind === 'date' || kind === 'timestamp')) {
    return [TIMESTAMPTZ, 'TIMESTAMP_NS'].find((type) => types.includes(type)) ?? 'TIMESTAMP';
  }
  return types.some(isNested) ? 'JSON' : 'VARCHAR';
}
