import { type Column, requireColumn } from '@cadastre/contract/columns';
import type { Predicate } from '@cadastre/cost/predicate';
import { identifier, literal } from './quote.ts';

/** A predicate as a `WHERE` condition. The engine reads each value as its column's type. */
export function predicateSql(predicate: Predicate, columns: readonly Column[]): string {
  if ('of' in predicate) {
    const parts = predicate.of.map((part) => predicateSql(part, columns));
    return `(${parts.join(predicate.kind === 'and' ? ' AND ' : ' OR ') || String(predicate.kind === 'and')})`;
  }
  const name = identifier(requireColumn(columns, predicate.column).name);
  if (predicate.kind === 'compare') return `${name} ${predicate.op} ${literal(predicate.value)}`;
  return `${name} IS ${predicate.kind === 'null' ? '' : 'NOT '}NULL`;
}
