import { type Column, findColumn } from '@cadastre/contract/columns';
import { at } from '@cadastre/core/collections';
import { type KeyColumn, sourceOf } from '../key.ts';
import { ROW_GROUP_ROWS, type TableLayout } from '../layout.ts';
import { bandsTerm, columnsOfTerm, MAX_BANDS, type OrderTerm, valueTerm, zorderTerm } from '../row-order.ts';

/** A column that layouts may be made of. */
export interface Dimension {
  readonly column: Column;
  readonly values: number;
  /** What it can be in a key, the coarsest first. */
  readonly keys: readonly KeyColumn[];
  /** Some query looks one value of it up. */
  readonly isLookedUp: boolean;
}

/** Layouts have up to this many columns in their key, and as many in their order. */
const MOST_TERMS = 3;
/** A column with no more values than this can lead an order as it is. */
const FEW_VALUES = 64;
const BAND_COUNTS = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 512, MAX_BANDS];
const GROUP_SIZES = [8_192, 16_384, 32_768, 65_536, ROW_GROUP_ROWS, 262_144, 524_288, 1_048_576];

const replaced = <T>(items: readonly T[], index: number, ...others: T[]): T[] => items.toSpliced(index, 1, ...others);

/** The items of a rising list that are up to `reach` steps from a value. */
function near<T>(steps: readonly T[], index: number, reach: number): T[] {
  return steps.filter((_, i) => i !== index && Math.abs(i - index) <= reach);
}

/** The layouts that differ from one by a step, for a local search. */
export class Moves {
  constructor(
    private readonly dimensions: readonly Dimension[],
    private readonly rows: number,
  ) {}

  /** Those with another key or order. */
  rearranged(layout: TableLayout): TableLayout[] {
    const { key, orderBy = [] } = layout;
    const used = [...key.map(sourceOf), ...orderBy.flatMap(columnsOfTerm)];
    const others = [
      ...key.flatMap((_, i) => this.keyChanged(layout, i)),
      ...orderBy.flatMap((_, i) => this.orderChanged(layout, i)),
      ...this.dimensions.flatMap((one) => this.added(layout, one, Boolean(findColumn(used, one.column.name)))),
    ];
    const columns = orderBy.flatMap(columnsOfTerm);
    if (orderBy.length > 1 && columns.length <= MOST_TERMS) others.push({ ...layout, orderBy: [zorderTerm(columns)] });
    return others.filter((other) => Math.max(other.key.length, other.orderBy?.length ?? 0) <= MOST_TERMS);
  }

  /** Those with other sizes, or with Bloom filters turned on or off. */
  resized(layout: TableLayout): TableLayout[] {
    const { rowGroupRows = ROW_GROUP_ROWS, fileRows, bloomFilters = [] } = layout;
    const fileSizes = (group: number): number[] =>
      Array.from({ length: 9 }, (_, i) => group * 2 ** i).filter((rows) => rows < this.rows);
    const withGroups = (group: number, file: number | undefined): TableLayout => ({
      ...layout,
      rowGroupRows: group === ROW_GROUP_ROWS ? undefined : group,
      fileRows: file && fileSizes(group).find((rows) => rows * 1.5 > file),
    });
    const groups = near(GROUP_SIZES, GROUP_SIZES.indexOf(rowGroupRows), 2);
    const files = fileSizes(rowGroupRows);
    const lookedUp = this.dimensions.filter(
      ({ column, values, isLookedUp }) => isLookedUp && values > FEW_VALUES && !findColumn(layout.key, column.name),
    );
    return [
      ...groups.map((group) => withGroups(group, fileRows)),
      ...(fileRows ? groups.map((group) => withGroups(group, (fileRows * group) / rowGroupRows)) : []),
      ...(fileRows ? [undefined, ...near(files, files.indexOf(fileRows), 1)] : files.filter((_, i) => i % 2 === 0)).map(
        (file) => withGroups(rowGroupRows, file),
      ),
      { ...layout, bloomFilters: bloomFilters.length > 0 ? [] : lookedUp.map(({ column }) => column) },
    ];
  }

  private dimensionOf({ name }: Column): Dimension | undefined {
    return this.dimensions.find(({ column }) => column.name === name);
  }

  /** The ways for a column to have another after it, in an order. */
  private leading(column: Column): OrderTerm[] {
    const { values = Infinity } = this.dimensionOf(column) ?? {};
    const bands = [4, 16].filter((count) => 2 * count <= values).map((count) => bandsTerm(column, count));
    return values <= FEW_VALUES ? [valueTerm(column), ...bands.slice(0, 1)] : bands;
  }

  private added(layout: TableLayout, { column, keys }: Dimension, isUsed: boolean): TableLayout[] {
    const { key, orderBy = [] } = layout;
    const last = orderBy.at(-1);
    const isOrdered = Boolean(findColumn(orderBy.flatMap(columnsOfTerm), column.name));
    const orders: OrderTerm[][] = [];
    // A period in the key, or bands at the start, leave the column something to order at the end.
    const mayEnd = !findColumn(key, column.name) && !orderBy.some(({ name }) => name === column.name);
    if (last?.kind === 'zorder') {
      if (!isOrdered && last.columns.length < MOST_TERMS)
        orders.push(replaced(orderBy, -1, zorderTerm([...last.columns, column])));
    } else if (mayEnd && last) {
      const [previous] = columnsOfTerm(last);
      const before = last.kind === 'value' && previous ? this.leading(previous) : [last];
      if (previous?.name !== column.name)
        orders.push(...before.map((term) => replaced(orderBy, -1, term, valueTerm(column))));
      if (!isOrdered && previous && orderBy.length === 1) orders.push([zorderTerm([previous, column])]);
    } else if (mayEnd) orders.push([valueTerm(column)]);
    if (!isUsed) orders.push(...this.leading(column).map((term) => [term, ...orderBy]));
    const keyed = findColumn(key.map(sourceOf), column.name) ? [] : keys;
    const rest = orderBy.filter((term) => !findColumn(columnsOfTerm(term), column.name));
    return [
      ...orders.map((order) => ({ ...layout, orderBy: order })),
      ...keyed.map((term) => ({ ...layout, key: [...key, term], orderBy: rest })),
      ...keyed.flatMap((term) => (term.derived && isOrdered ? { ...layout, key: [...key, term] } : [])),
    ];
  }

  private keyChanged(layout: TableLayout, index: number): TableLayout[] {
    const { key, orderBy = [] } = layout;
    const [own, rest] = [at(key, index), replaced(key, index)];
    const { keys = [] } = this.dimensionOf(sourceOf(own)) ?? {};
    const isOrdered = findColumn(orderBy.flatMap(columnsOfTerm), sourceOf(own).name);
    const steps = near(
      keys,
      keys.findIndex(({ name }) => name === own.name),
      1,
    ).filter(({ derived }) => derived || !isOrdered);
    return [
      { ...layout, key: rest },
      ...steps.map((other) => ({ ...layout, key: replaced(key, index, other) })),
      ...(keys.length > 0 ? this.leading(sourceOf(own)) : []).map((term) => ({
        ...layout,
        key: rest,
        orderBy: [term, ...orderBy],
      })),
    ];
  }

  private orderChanged(layout: TableLayout, index: number): TableLayout[] {
    const { orderBy = [] } = layout;
    const [term, next] = [at(orderBy, index), orderBy[index + 1]];
    const orders = [replaced(orderBy, index)];
    if (term.kind === 'zorder') {
      for (const column of term.columns) {
        const rest = term.columns.filter((other) => other !== column);
        orders.push(replaced(orderBy, index, rest.length > 1 ? zorderTerm(rest) : valueTerm(at(rest, 0))));
        orders.push(replaced(orderBy, index, ...rest.map((other) => at(this.leading(other), 0)), valueTerm(column)));
      }
    } else if (term.kind === 'bands') {
      const counts = near(BAND_COUNTS, BAND_COUNTS.indexOf(term.count), 2);
      orders.push(...counts.map((count) => replaced(orderBy, index, bandsTerm(term.column, count))));
      orders.push(replaced(orderBy, index, valueTerm(term.column)));
    } else orders.push(...this.leading(term.column).map((other) => replaced(orderBy, index, other)));
    if (next && next.kind !== 'zorder' && term.kind !== 'zorder') {
      const isLast = index + 2 === orderBy.length;
      const firsts = isLast && next.kind === 'value' ? this.leading(next.column) : [next];
      orders.push(...firsts.map((first) => orderBy.toSpliced(index, 2, first, isLast ? valueTerm(term.column) : term)));
      if (isLast) orders.push(orderBy.toSpliced(index, 2, valueTerm(term.column)));
    }
    return orders.map((order) => ({ ...layout, orderBy: order }));
  }
}
