import { type Column, indexOfColumn, kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { statsAt } from '@cadastre/contract/survey';
import { canonical } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { derivedValue } from '@cadastre/cost/derive';
import { type KeyColumn, keyColumnNamed } from '@cadastre/cost/key';
import type { Parts } from '../files/reading.ts';

/** Whether a value that is cast from one type to the other keeps its period or its bucket. */
function derivesAlike(from: string, to: string): boolean {
  const isTime = (type: string): boolean => ['DATE', 'TIMESTAMP', TIMESTAMPTZ].includes(type);
  return from === to || (isTime(from) && isTime(to)) || (kindOf(from) === 'integer' && kindOf(to) === 'integer');
}

/**
 * The derived column that folders such as `month(ts)=2024-01` stand for. If any file's bounds say that its folder
 * was worked out in some other way, there is none, and the folders are a plain column that prunes nothing else.
 */
export function derivedKeyColumn(
  parts: Parts,
  stored: readonly Column[],
  name: string,
  position: number,
): KeyColumn | undefined {
  const column = name.endsWith(')') ? keyColumnNamed(stored, name) : undefined;
  if (!column || 'problem' in column || !column.derived) return undefined;
  const { derived } = column;
  const isTrue = parts.files.every((file) => {
    const { schema, partition } = file;
    const { columns } = at(parts.schemas, schema);
    const index = indexOfColumn(columns, derived.source.name);
    const text = partition[position] ?? null;
    const value = text === null ? null : canonical(column.type, text);
    if (index < 0 || value === undefined || !derivesAlike(at(columns, index).type, derived.source.type)) return false;
    // Bounds on text may be cut short, and are then no values of the column.
    const bounds = kindOf(derived.source.type) === 'text' ? [] : (statsAt(file, index)?.slice(0, 2) ?? []);
    return bounds.every(
      (bound) => typeof bound !== 'string' || [value, undefined].includes(derivedValue(derived, bound)),
    );
  });
  return isTrue ? column : undefined;
}
