import { type Column, findColumn, isNested, unknownColumn } from '@cadastre/contract/columns';
import { grouped } from '@cadastre/core/text';
import { type KeyColumn, keyColumnNamed, sourceOf } from './key.ts';

/**
 * A step in the order of a partition's rows. Bands are ranges of a column with about as many rows each. Whatever follows
 * them runs backwards in every other band, so that a row group that straddles two bands keeps narrow bounds.
 */
export type OrderTerm = { readonly name: string } & (
  | { readonly kind: 'value'; readonly column: KeyColumn }
  | { readonly kind: 'bands'; readonly column: Column; readonly count: number }
  | { readonly kind: 'zorder'; readonly columns: readonly Column[] }
);

export const MAX_BANDS = 1_024;
const MAX_ZORDER_COLUMNS = 4;
/** A Z-order interleaves this many bits of each column's rank. */
export const ZORDER_BITS = 8;

const FORMS = 'An order has columns, month(time) and the like, bands16(column) or zorder(a, b).';

export const valueTerm = (column: KeyColumn): OrderTerm => ({ kind: 'value', name: column.name, column });

export function bandsTerm(column: Column, count: number): OrderTerm {
  return { kind: 'bands', name: `bands${count}(${column.name})`, column, count };
}

export function zorderTerm(columns: readonly Column[]): OrderTerm {
  return { kind: 'zorder', name: `zorder(${columns.map(({ name }) => name).join(', ')})`, columns };
}

/** The table's columns that a term is worked out from. */
export function columnsOfTerm(term: OrderTerm): readonly Column[] {
  return term.kind === 'zorder' ? term.columns : [sourceOf(term.column)];
}

/** A band's number with its bits spread out, as the column at `place` among so many adds it to a Z-order. */
export function interleaved(band: number, place: number, columns: number): number {
  let spread = 0;
  for (let bit = 0; bit < ZORDER_BITS; bit++)
    spread += ((band >> bit) & 1) * 2 ** (bit * columns + columns - 1 - place);
  return spread;
}

function compositeTerm(columns: readonly Column[], name: string): OrderTerm | { problem: string } | undefined {
  const [, digits, inner] = /^(?:bands(\d*)|zorder)\s*\((.+)\)$/is.exec(name) ?? [];
  if (inner === undefined || findColumn(columns, name)) return undefined;
  const names = digits === undefined ? inner.split(',').map((one) => one.trim()) : [inner.trim()];
  const missing = names.find((one) => !findColumn(columns, one));
  if (missing !== undefined) return { problem: unknownColumn(columns, missing) };
  const found = [...new Set(names.flatMap((one) => findColumn(columns, one) ?? []))];
  if (digits === undefined) {
    return found.length >= 2 && found.length <= MAX_ZORDER_COLUMNS
      ? zorderTerm(found)
      : { problem: `Give zorder from 2 to ${MAX_ZORDER_COLUMNS} different columns.` };
  }
  return found[0] && Number(digits) >= 2 && Number(digits) <= MAX_BANDS
    ? bandsTerm(found[0], Number(digits))
    : { problem: `Give from 2 to ${grouped(MAX_BANDS)} bands, as in bands16(${names}).` };
}

/** What a name such as `amount`, `bands16(account)` or `zorder(a, b)` means for a table, or what is wrong with it. */
export function orderTermNamed(columns: readonly Column[], name: string): OrderTerm | { problem: string } {
  const named = compositeTerm(columns, name) ?? keyColumnNamed(columns, name);
  if ('problem' in named) return { problem: named.problem.replace(/A derived column is .*/, FORMS) };
  const term = 'kind' in named ? named : valueTerm(named);
  const nested = columnsOfTerm(term).find(({ type }) => isNested(type));
  return nested ? { problem: `${nested.name} is ${nested.type}, which has no bounds. Order by another column.` } : term;
}
