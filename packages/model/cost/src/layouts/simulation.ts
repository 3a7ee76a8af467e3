import { findColumn } from '@cadastre/contract/columns';
import type { Value } from '@cadastre/contract/values';
import { at, memoized, sum } from '@cadastre/core/collections';
import { isOrdered, type KeyColumn, sourceOf } from '../key.ts';
import type { Term } from '../key-search.ts';
import { filesOfPartition, ROW_GROUP_ROWS, type TableLayout } from '../layout.ts';
import { keyTest } from '../prune.ts';
import type { RankTest } from '../rank-test.ts';
import { type ColumnProfile, encoded } from './encoding.ts';
import { boundsOfRuns, boundsTest, mayMatch, type RankBounds, type RankedColumn } from './ranks.ts';
import { CELLS, type Reading, type ReadQuery, readingOf } from './reading.ts';
import { SampleSorter, type Sorted, type SortKey } from './sorting.ts';

/** A sample of a table's rows, in their present order. */
export interface SampledTable {
  readonly rows: number;
  readonly sampleRows: number;
  /** How many column chunks a row group has, if no column is in the key. */
  readonly chunks: number;
  /** Those that a query filters on or that a layout may use. */
  readonly columns: readonly RankedColumn[];
  readonly derived: readonly Term[];
  profileOf(column: string): ColumnProfile;
}

export interface Simulated {
  /** One for each query. */
  readonly readings: readonly Reading[];
  /** The rows of each file. */
  readonly files: readonly number[];
}

/** Runs of the sorted sample that stand for files or row groups. */
interface Runs {
  readonly edges: number[];
  readonly rows: number[];
}

interface Cut {
  readonly files: Runs;
  readonly groups: Runs;
  /** For each file, its first row group. */
  readonly firstGroups: number[];
}

function cut({ edges }: Sorted, weight: number, layout: TableLayout): Cut {
  const [files, groups]: [Runs, Runs] = [
    { edges: [0], rows: [] },
    { edges: [0], rows: [] },
  ];
  const firstGroups = [0];
  for (let partition = 1; partition < edges.length; partition++) {
    const [start, end] = [at(edges, partition - 1), at(edges, partition)];
    let done = 0;
    for (const rows of filesOfPartition(Math.round((end - start) * weight), layout)) {
      for (const own of filesOfPartition(rows, { fileRows: layout.rowGroupRows ?? ROW_GROUP_ROWS })) {
        done += own;
        groups.edges.push(Math.min(end, start + Math.round(done / weight)));
        groups.rows.push(own);
      }
      files.edges.push(groups.edges.at(-1) as number);
      files.rows.push(rows);
      firstGroups.push(groups.rows.length);
    }
  }
  return { files, groups, firstGroups };
}

/** A few rows span less than all those that they stand for: on average, by the gap between two of them on each side. */
function widen({ low, high }: RankBounds, { edges }: Runs, size: number): void {
  for (let run = 0; run < low.length; run++) {
    const rows = at(edges, run + 1) - at(edges, run);
    const gap = rows > 1 ? Math.floor(Math.max(0, at(high, run) - at(low, run)) / (rows - 1)) : size;
    (low[run] as number) -= gap;
    (high[run] as number) += gap;
  }
}

function boundsOfFiles(groups: RankBounds, firstGroups: readonly number[]): RankBounds {
  const files = firstGroups.length - 1;
  const bounds = { low: new Int32Array(files), high: new Int32Array(files), hasNull: new Uint8Array(files) };
  for (let file = 0; file < files; file++) {
    let [low, high] = [2 ** 31 - 1, -(2 ** 31)];
    for (let group = at(firstGroups, file), end = at(firstGroups, file + 1); group < end; group++) {
      low = Math.min(low, groups.low[group] as number);
      high = Math.max(high, groups.high[group] as number);
      if (groups.hasNull[group]) bounds.hasNull[file] = 1;
    }
    bounds.low[file] = low;
    bounds.high[file] = high;
  }
  return bounds;
}

/** Lays a sample out as the writer would lay out the table, and prunes it as `sql` would. */
export class Simulation {
  private readonly sorter: SampleSorter;
  private readonly tests: readonly RankTest[];
  private readonly derivedKeys = memoized(
    ({ codes, values }: Term): SortKey => ({ ranks: codes, size: values.length }),
  );
  /** For each query, whether it reads each value of a derived column. */
  private readonly reached = memoized((term: Term): boolean[][] =>
    this.queries.map(({ predicate }) => {
      const test = keyTest([term.column], predicate);
      return term.values.map((value: Value) => test([value]));
    }),
  );

  constructor(
    readonly table: SampledTable,
    readonly queries: readonly ReadQuery[],
  ) {
    this.sorter = new SampleSorter(table.sampleRows, (column) => this.sortKeyOf(column));
    this.tests = queries.map(({ predicate }) => boundsTest(predicate, table.columns));
  }

  /** How many rows of the sample each partition has. */
  partitionsOf({ key, orderBy = [] }: TableLayout): number[] {
    const { edges } = this.sorter.sort(key, orderBy);
    return edges.slice(1).map((edge, i) => edge - at(edges, i));
  }

  run(layout: TableLayout): Simulated {
    const { table } = this;
    const sorted = this.sorter.sort(layout.key, layout.orderBy ?? []);
    const { files, groups, firstGroups } = cut(sorted, table.rows / table.sampleRows, layout);
    const { ofFiles, ofGroups } = this.boundsOf(layout, sorted, groups, firstGroups);
    const derived = layout.key.filter((column) => column.derived).map((column) => this.termOf(column));
    const codes = derived.map(({ column }) => {
      const ranks = sorted.ranksOf(this.sortKeyOf(column));
      return files.edges.map((edge) => ranks[edge] ?? 0);
    });
    const chunks = table.chunks - (layout.key.length - derived.length);
    const stored = memoized((name: string) => this.storedAs(layout, name, groups, ofGroups));

    const readings = this.queries.map((query, q): Reading => {
      const [test, reached] = [at(this.tests, q), derived.map((term) => at(this.reached(term), q))];
      let [opened, footerGroups, rowGroups, rows] = [0, 0, 0, 0];
      for (let file = 0; file < files.rows.length; file++) {
        if (!mayMatch(test, ofFiles, file)) continue;
        if (reached.length > 0 && reached.some((values, i) => !values[at(at(codes, i), file)])) continue;
        opened++;
        for (let group = firstGroups[file] as number, end = firstGroups[file + 1] as number; group < end; group++) {
          footerGroups++;
          if (!mayMatch(test, ofGroups, group)) continue;
          rowGroups++;
          rows += groups.rows[group] as number;
        }
      }
      // A rare value can fall between the sample's bounds, and is in some row group all the same.
      if (rowGroups === 0 && query.selectedRows > 0) {
        [opened, rowGroups, rows] = [Math.max(1, opened), 1, table.rows / groups.rows.length];
        footerGroups ||= groups.rows.length / files.rows.length;
      }
      return readingOf(query, {
        ...{
          tableFiles: files.rows.length,
          files: opened,
          footerGroups,
          footerChunks: footerGroups * chunks,
          rowGroups,
          rows,
        },
        cellsOf: (name) => (stored(name) ? rows * (stored(name)?.cellsPerRow ?? 0) + rowGroups * CELLS.readChunk : 0),
        bloomFiltersOf: (name) => (stored(name)?.hasBloomFilter ? rowGroups : 0),
      });
    });
    return { readings, files: files.rows };
  }

  /** `undefined` for a column that is in the paths alone. `bounds` are those of the layout's row groups. */
  private storedAs(layout: TableLayout, name: string, groups: Runs, bounds: readonly (RankBounds | undefined)[]) {
    if (findColumn(layout.key, name)) return undefined;
    const { rows, columns, profileOf } = this.table;
    const index = columns.findIndex(({ column }) => column.name === name);
    const [own, buckets] = [
      bounds[index],
      layout.key.find(({ derived }) => derived?.source.name === name)?.derived?.transform,
    ];
    const spanOf = (group: number): number =>
      own ? Math.min(1, Math.max(0, at(own.high, group) - at(own.low, group) + 1) / at(columns, index).size) || 0 : 1;
    // Means over the rows, since most rows may be in a few of the groups.
    const mean = (amountOf: (group: number) => number): number =>
      sum(groups.rows.keys(), (group) => at(groups.rows, group) * amountOf(group)) / rows;
    const share = mean(spanOf) / (typeof buckets === 'number' ? buckets : 1);
    return encoded(
      profileOf(name),
      layout,
      mean((group) => at(groups.rows, group)),
      share,
    );
  }

  private boundsOf({ key }: TableLayout, sorted: Sorted, groups: Runs, firstGroups: readonly number[]) {
    const { columns, rows, sampleRows, profileOf } = this.table;
    const ofGroups = columns.map((ranked) => {
      const { name } = ranked.column;
      if (!this.queries.some(({ filtered }) => filtered.includes(name))) return undefined;
      const bounds = boundsOfRuns(sorted.ranksOf(ranked), ranked.size, groups.edges);
      if (sampleRows < rows && !findColumn(key, name)) widen(bounds, groups, ranked.size);
      return bounds;
    });
    const ofFiles = ofGroups.map((bounds, i) => {
      const { column } = at(columns, i);
      const isKept = findColumn(key, column.name) || (isOrdered(column) && !profileOf(column.name).isPersonal);
      return bounds && isKept ? boundsOfFiles(bounds, firstGroups) : undefined;
    });
    return { ofFiles, ofGroups };
  }

  private termOf({ name }: KeyColumn): Term {
    return at(
      this.table.derived.filter(({ column }) => column.name === name),
      0,
    );
  }

  private sortKeyOf(column: KeyColumn): SortKey {
    if (column.derived) return this.derivedKeys(this.termOf(column));
    return at(
      this.table.columns.filter((ranked) => ranked.column.name === sourceOf(column).name),
      0,
    );
  }
}
