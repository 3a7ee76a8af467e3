import { type Column, kindOf } from '@cadastre/contract/columns';
import type { ColumnStats } from '@cadastre/contract/survey';
import { compareScalars, parserOf, type Scalar, type Value } from '@cadastre/contract/values';
import { groupBy } from '@cadastre/core/collections';

const ANY_VALUE: ColumnStats = [null, null, 0];
const NULL: ColumnStats = [null, null, 1];

function rangeOf(type: string, values: readonly string[]): ColumnStats {
  // Floats are compared in two precisions, which one range does not cover.
  if (kindOf(type) === 'float') return ANY_VALUE;
  const parse = parserOf(type);
  let [min, max]: ({ text: string; scalar: Scalar } | undefined)[] = [];
  for (const text of values) {
    const scalar = parse(text);
    if (scalar === undefined) return ANY_VALUE;
    if (!min || compareScalars(scalar, min.scalar) < 0) min = { text, scalar };
    if (!max || compareScalars(scalar, max.scalar) > 0) max = { text, scalar };
  }
  return [min?.text ?? null, max?.text ?? null, 0];
}

/**
 * Ranges that hold a key column's values in one segment. In path order 7 lies between 699 and 700, so integers get a
 * range for each length.
 */
export function keyRanges({ type }: Column, values: readonly Value[]): ColumnStats[] {
  const known = new Set(values);
  const texts = [...known].filter((value) => value !== null);
  const isInteger = kindOf(type) === 'integer';
  const groups = groupBy(texts, (text) => isInteger && text.length);
  return [...[...groups.values()].map((alike) => rangeOf(type, alike)), ...(known.has(null) ? [NULL] : [])];
}
