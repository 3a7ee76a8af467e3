import { findColumn } from '@cadastre/contract/columns';
import { derivedColumn, isHashable, type KeyColumn } from '@cadastre/cost/key';
import { type FileLayout, ROW_GROUP_ROWS, type TableLayout } from '@cadastre/cost/layout';
import { columnsOfTerm } from '@cadastre/cost/row-order';
import type { OwnEngine } from '@cadastre/lake/tables/format';

/** The nearest key that Cadastre can lay rows out by. An Iceberg table may have others. */
export function simulatedKey(key: readonly KeyColumn[]): KeyColumn[] {
  return key.flatMap((column) => {
    const { source, transform } = column.derived ?? {};
    if (!source || typeof transform !== 'object') return column;
    if (transform.kind === 'hour') return derivedColumn(source, 'day');
    return transform.kind === 'bucket' && isHashable(source) ? derivedColumn(source, transform.size) : [];
  });
}

/** The layout as a Delta or Iceberg table's engine would write it, or `undefined` if it has no statement for it. */
export function writableBy(engine: OwnEngine, layout: TableLayout): TableLayout | undefined {
  const { key, orderBy = [], rowGroupRows = ROW_GROUP_ROWS, bloomFilters = [] } = layout;
  if (!engine.derivesKeys && key.some(({ derived }) => derived)) return undefined;
  if (!engine.hasBloomFilters && bloomFilters.length > 0) return undefined;
  if (engine.order === 'columns') return orderBy.every(({ kind }) => kind === 'value') ? layout : undefined;
  if (orderBy.length === 0) return { key };
  const isZorder = orderBy.length === 1 && orderBy[0]?.kind !== 'bands';
  return isZorder ? { ...layout, fileRows: rowGroupRows } : undefined;
}

/** Rows that keep their order keep the one that they were given, so the layout has to name it for those to come. */
export function withKeptOrder(layout: TableLayout, present: FileLayout): TableLayout {
  if (layout.orderBy?.length) return layout;
  const isStored = ({ name }: { name: string }): boolean => !findColumn(layout.key, name);
  return {
    ...layout,
    orderBy: present.orderBy?.filter((term) => isStored(term) && columnsOfTerm(term).every(isStored)),
  };
}
