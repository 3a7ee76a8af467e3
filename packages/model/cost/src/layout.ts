import { type Column, findColumn, isNested, namesOf, unknownColumn } from '@cadastre/contract/columns';
import type { Problem } from '@cadastre/core/problems';
import { grouped } from '@cadastre/core/text';
import { type KeyColumn, keyId } from './key.ts';
import { type OrderTerm, orderTermNamed } from './row-order.ts';

/** DuckDB's default. It ends a row group with the first batch of 2,048 rows that fills it. */
export const ROW_GROUP_ROWS = 122_880;

const LIMITS = { rowGroupRows: [2_048, 10_000_000], fileRows: [1, Number.MAX_SAFE_INTEGER] } as const;

/** How the rows of each partition are put into files, as users write it. */
export interface FileLayoutSpec {
  /** Columns, `month(time)` and the like, `bands16(column)` or `zorder(a, b)`. By default rows keep their order. */
  readonly orderBy?: readonly string[];
  /** The rows in a row group, which is the least that a query can skip. By default, 122,880. */
  readonly rowGroupRows?: number;
  /** The most rows in a file. By default a partition is one file. */
  readonly fileRows?: number;
  /** Columns that get a Bloom filter in each row group, however many values they have. */
  readonly bloomFilters?: readonly string[];
}

export interface LayoutSpec extends FileLayoutSpec {
  readonly key: readonly string[];
}

/** A `FileLayoutSpec` that has been checked against a table's columns. */
export interface FileLayout extends Pick<FileLayoutSpec, 'rowGroupRows' | 'fileRows'> {
  readonly orderBy?: readonly OrderTerm[];
  readonly bloomFilters?: readonly Column[];
}

export interface TableLayout extends FileLayout {
  readonly key: readonly KeyColumn[];
}

/** Each problem's path starts with the spec's member. */
export function fileLayoutOf(
  columns: readonly Column[],
  key: readonly Column[],
  spec: FileLayoutSpec,
): FileLayout | { problems: Problem[] } {
  const problems: Problem[] = [];
  const resolve = <T extends object>(
    member: 'orderBy' | 'bloomFilters',
    named: (name: string) => T | { problem: string },
  ): T[] =>
    (spec[member] ?? []).flatMap((name, i) => {
      const found = findColumn(key, name)
        ? { problem: `${name} is in the partition key, so a file has one value of it. Leave it out here.` }
        : named(name);
      if (!('problem' in found)) return found;
      problems.push({ path: [member, i], message: found.problem });
      return [];
    });
  const orderBy = resolve<OrderTerm>('orderBy', (name) => orderTermNamed(columns, name));
  const bloomFilters = resolve<Column>('bloomFilters', (name) => {
    const column = findColumn(columns, name);
    if (!column) return { problem: unknownColumn(columns, name) };
    const isUnfit = isNested(column.type) || column.type === 'BOOLEAN';
    return isUnfit ? { problem: `${name} is ${column.type}, which takes no Bloom filter. Leave it out.` } : column;
  });
  for (const member of ['rowGroupRows', 'fileRows'] as const) {
    const [rows, [least, most]] = [spec[member], LIMITS[member]];
    if (rows === undefined || (Number.isInteger(rows) && rows >= least && rows <= most)) continue;
    const end = member === 'fileRows' ? 'up' : `to ${grouped(most)}`;
    problems.push({ path: [member], message: `Give a whole number of rows from ${grouped(least)} ${end}.` });
  }
  const { rowGroupRows, fileRows } = spec;
  return problems.length > 0 ? { problems } : { orderBy, rowGroupRows, fileRows, bloomFilters };
}

/** It has only the members that differ from the defaults. */
export function fileSpecOf({ orderBy = [], rowGroupRows, fileRows, bloomFilters = [] }: FileLayout): FileLayoutSpec {
  return {
    ...(orderBy.length > 0 && { orderBy: orderBy.map(({ name }) => name) }),
    ...(rowGroupRows !== undefined && { rowGroupRows }),
    ...(fileRows !== undefined && { fileRows }),
    ...(bloomFilters.length > 0 && { bloomFilters: namesOf(bloomFilters) }),
  };
}

export const specOf = (layout: TableLayout): LayoutSpec => ({ key: namesOf(layout.key), ...fileSpecOf(layout) });

/** The layout alone, of a report that has more. */
export function layoutIn({ key, orderBy, rowGroupRows, fileRows, bloomFilters }: LayoutSpec): LayoutSpec {
  return { key, orderBy, rowGroupRows, fileRows, bloomFilters };
}

/** The same for layouts that make the same files. */
export const layoutId = (layout: TableLayout): string => keyId(layout.key) + JSON.stringify(fileSpecOf(layout));

/** The rows of each file that a partition is cut into. */
export function filesOfPartition(rows: number, { fileRows = rows }: Pick<FileLayout, 'fileRows'>): number[] {
  const files: number[] = [];
  for (let left = rows; left > 0; left -= fileRows) files.push(Math.min(fileRows, left));
  return files;
}
