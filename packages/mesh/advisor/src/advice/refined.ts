import { type Column, findColumn, isNested, namesOf } from '@cadastre/contract/columns';
import type { ColumnStats, FileRecord } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { at, groupBy, sum } from '@cadastre/core/collections';
import type { KeyColumn } from '@cadastre/cost/key';
import { columnsIn } from '@cadastre/cost/predicate';
import { repeated, totalWork, type Work } from '@cadastre/cost/price';
import { keyTest, type Prunable, prune } from '@cadastre/cost/prune';
import { withKey } from '@cadastre/lake/query/key-sql';
import { identifier } from '@cadastre/lake/query/quote';
import type { Case } from './case.ts';
import { canonicalValue, ROW, type Sample, STORE, WEIGHT } from './sample.ts';
import { type Query, singleQueries } from './workload.ts';

/** DuckDB's row group, which is the least that a reader can skip. */
const ROW_GROUP = 122_880;
const CELL_BYTES = 8;
const ROWS_FOR_WIDTHS = 10_000;

/** For each column, how many cells a value counts as: one, or more for long text and nested values. */
export async function widthsOf({ rows }: Case): Promise<Map<string, number>> {
  const lengths = rows.columns.map(({ name, type }) =>
    isNested(type) || ['VARCHAR', 'JSON', 'BLOB'].includes(type)
      ? `avg(strlen(CAST(${identifier(name)} AS VARCHAR)))`
      : '0',
  );
  const [means = []] = await rows.engine.texts(
    `SELECT ${lengths} FROM (FROM (${await rows.relation()}) LIMIT ${ROWS_FOR_WIDTHS})`,
  );
  return new Map(rows.columns.map(({ name }, i) => [name, Math.max(1, Number(means[i]) / CELL_BYTES)]));
}

/**
 * Prices a key as `sql` reads it: files and row groups are also pruned by their bounds, filter columns are read too,
 * and wide columns count for more. The bounds are the sample's, with rows kept in their present order.
 */
export class RefinedModel {
  private readonly queries: readonly Query[];

  constructor(
    private readonly subject: Case,
    private readonly sample: Sample,
    private readonly filtered: readonly Column[],
    private readonly widths: ReadonlyMap<string, number>,
  ) {
    this.queries = singleQueries(subject.workload.queries);
  }

  /** Gives the work in a store, by its index. With `real`, those files take the place of the ones that would be written. */
  async pricerOf(
    key: readonly KeyColumn[],
    format = this.subject.format,
  ): Promise<(store: number, real?: Prunable) => Work> {
    const byStore = groupBy(await this.boundsUnder(key), ([store]) => Number(store));
    const { rows, splitBy, stores } = this.subject;
    return (store, real) => {
      const lines = byStore.get(store) ?? [];
      const files =
        real ??
        this.filesOf(
          key,
          lines.filter(([, zone]) => zone === null),
        );
      const zones = this.filesOf(
        key,
        lines.filter(([, zone]) => zone !== null),
      );
      const works = this.queries.map(({ predicate, columns, times }) => {
        if (splitBy && !keyTest([splitBy], predicate)([at(stores, store).value])) return { files: 0, cells: 0 };
        const opened = prune(files, predicate, 'statistics');
        const sampled = sum(prune(zones, predicate, 'statistics'), (zone) => zone.rows);
        const rowsRead = Math.min(
          sampled * at(this.sample.slices, store).weight,
          real ? sum(opened, (file) => file.rows) : Infinity,
        );
        const read = new Set(format === 'row' ? namesOf(rows.columns) : [...columns, ...columnsIn(predicate)]);
        const width = sum(read, (name) =>
          findColumn([...key, ...(splitBy ? [splitBy] : [])], name) ? 0 : (this.widths.get(name) ?? 1),
        );
        return repeated({ files: opened.length, cells: rowsRead * width }, times);
      });
      return totalWork(works);
    };
  }

  /** A line for each file and for each of its row groups: store, row group, rows, partition, bounds. */
  private boundsUnder(key: readonly KeyColumn[]): Promise<Value[][]> {
    const file = [STORE, ...namesOf(key).map(identifier)];
    const zone = `floor((row_number() OVER (PARTITION BY ${file} ORDER BY ${ROW}) - 1) * ${WEIGHT} / ${ROW_GROUP})`;
    const bounds = this.filtered
      .map(({ name }) => identifier(name))
      .flatMap((name) => [`min(${name})`, `max(${name})`, `count(*) - count(${name})`]);
    const select = [STORE, '"cadastre zone"', 'count(*)', ...file.slice(1), ...bounds].map(
      (one) => `CAST(${one} AS VARCHAR)`,
    );
    return this.sample.engine.texts(
      `SELECT ${select} FROM (SELECT *, ${zone} AS "cadastre zone" FROM (${withKey(`FROM ${this.sample.table}`, key)})) ` +
        `GROUP BY GROUPING SETS ((${file}), (${file}, "cadastre zone"))`,
    );
  }

  private filesOf(key: readonly KeyColumn[], lines: readonly Value[][]): Prunable {
    const files = lines.map(([, , rows, ...rest]): FileRecord => {
      const stats = this.filtered.map((_, i): ColumnStats => {
        const [min = null, max = null, nulls] = rest.slice(key.length + 3 * i);
        return [min, max, Number(nulls)];
      });
      const partition = key.map((column, i) => canonicalValue(column, rest[i] ?? null));
      return { path: '', bytes: 0, rows: Number(rows), schema: 0, partition, stats };
    });
    return {
      partitionKey: namesOf(key),
      columns: this.subject.rows.columns,
      schemas: [{ columns: this.filtered }],
      files,
    };
  }
}
