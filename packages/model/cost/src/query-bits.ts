import { findColumn } from '@cadastre/contract/columns';
import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import type { WeightedQuery } from './arrangement.ts';
import { type KeyColumn, sourceOf } from './key.ts';
import { columnsIn, type Predicate } from './predicate.ts';
import { keyTest } from './prune.ts';

function isConjunction(predicate: Predicate): boolean {
  if (!('of' in predicate) || columnsIn(predicate).length <= 1) return true;
  return (predicate.kind === 'and' || predicate.of.length === 1) && predicate.of.every(isConjunction);
}

/** Whether a file is touched exactly when each of its key values, tested alone, passes. */
export function isSeparable({ predicate, forEach }: WeightedQuery): boolean {
  return !forEach && isConjunction(predicate);
}

/** For a value of a key column, by its code, one bit for each query: whether the value passes it. */
export function passingBits(
  column: KeyColumn,
  values: readonly Value[],
  queries: readonly WeightedQuery[],
): (code: number) => Uint8Array {
  const tests = queries.flatMap(({ predicate }, bit) =>
    columnsIn(predicate).some((name) => findColumn([sourceOf(column)], name))
      ? { bit, test: keyTest([column], predicate) }
      : [],
  );
  const known = new Array<Uint8Array | undefined>(values.length);
  const compute = (code: number): Uint8Array => {
    const bits = new Uint8Array(Math.ceil(queries.length / 8)).fill(0xff);
    const partition = [at(values, code)];
    for (const { bit, test } of tests) if (!test(partition)) (bits[bit >> 3] as number) &= ~(1 << (bit & 7));
    known[code] = bits;
    return bits;
  };
  return (code) => known[code] ?? compute(code);
}

/** At `256 × i + byte`, the sum of the weights whose bits are set in that value of the `i`th byte. */
export function weightTable(weights: readonly number[]): Float64Array {
  const table = new Float64Array(Math.ceil(weights.length / 8) * 256);
  for (let i = 0; i < table.length; i++) {
    const top = 31 - Math.clz32(i & 0xff);
    if (top >= 0) table[i] = at(table, i - (1 << top)) + (weights[(i >> 8) * 8 + top] ?? 0);
  }
  return table;
}
