import type { Contract, Severity } from '@cadastre/contract/contract';
import type { QuestionSpec } from '@cadastre/contract/question';
import type { ReadOptions } from '@cadastre/contract/read-options';
import type { z } from 'zod';

export { z } from 'zod';

type Items<Row> = Iterable<Row> | AsyncIterable<Row>;

/** A file or a folder of them, with any of the options that `scan` takes for reading it. */
export interface FileRows extends ReadOptions {
  readonly file: string;
}

/** Where a product's rows come from. Paths, also those in SQL, are relative to the product's folder. */
export type Rows<Row> = Items<Row> | (() => Items<Row> | Promise<Items<Row>>) | FileRows | { readonly sql: string };

type ColumnOf<Schema extends z.ZodObject> = keyof Schema['shape'] & string;

type PeriodOf<Schema extends z.ZodObject> = `${'year' | 'month' | 'day'}(${ColumnOf<Schema>})`;

type KeyTermOf<Schema extends z.ZodObject> =
  ColumnOf<Schema> | PeriodOf<Schema> | `bucket${number}(${ColumnOf<Schema>})`;

export interface Product<Schema extends z.ZodObject = z.ZodObject> {
  /** The asset's name in the catalog and in SQL. */
  readonly name: string;
  readonly owner: string;
  /** How to reach the owner. */
  readonly contact?: string;
  readonly description?: string;
  readonly status?: Contract['status'];
  readonly tags?: readonly string[];
  /** What the rows are about. Assets that hold parts or copies of the same rows name the same subject. */
  readonly subject?: string;
  /** One row. Every row is checked against it. */
  readonly schema: Schema;
  /** A folder is written for each combination of these columns' values, or of `month(time)`, `bucket16(id)` and the like. */
  readonly partitionKey?: readonly KeyTermOf<Schema>[];
  /** The order of a partition's rows: by what a key may have, `bands16(column)` or `zorder(a, b)`. By default, the source's. */
  readonly orderBy?: readonly (KeyTermOf<Schema> | `bands${number}(${ColumnOf<Schema>})` | `zorder(${string})`)[];
  /** The rows in a row group, which is the least that a query can skip. By default, 122,880. */
  readonly rowGroupRows?: number;
  /** The most rows in a file. By default a publish writes one file for each partition. */
  readonly fileRows?: number;
  /** Columns that get a Bloom filter in each row group, however many values they have. */
  readonly bloomFilters?: readonly ColumnOf<Schema>[];
  /** The columns whose combinations of values are recorded as coverage. By default, the key's plain columns. */
  readonly dimensions?: readonly ColumnOf<Schema>[];
  /** Columns that are checked, and may be dimensions, but are not written. */
  readonly omit?: readonly ColumnOf<Schema>[];
  /** What the product is made from. Those that are assets of the workspace are tables in `rows.sql`. */
  readonly inputs?: readonly string[];
  /** The columns that it needs of each input. Those in `rows.sql` are found by themselves. */
  readonly uses?: Readonly<Record<string, readonly string[]>>;
  readonly rows: Rows<z.input<Schema>>;
  /**
   * What the rows do to those already published. By default they `replace` them all. With `partitions` they replace the
   * partitions that they fall in, and with `append` they are added.
   */
  readonly mode?: 'replace' | 'partitions' | 'append';
  /** For a large product: a folder, or an `s3://`, `gs://` or Azure URL, that keeps its files and history in place of the package. */
  readonly location?: string;
  /** It is raised to that of the most restricted input, unless there is a `waiver`. */
  readonly classification?: string;
  /** The reason why it may be less restricted than its inputs. */
  readonly waiver?: string;
  /** The product is going away. */
  readonly deprecated?: Contract['deprecated'];
  /** Earlier major versions that are going away, by their numbers. */
  readonly deprecatedVersions?: Contract['deprecatedVersions'];
  /** Rows that were removed on request. A release may lose that many as a patch. */
  readonly erasures?: Readonly<Contract['erasures']>;
  /** An `event` table only grows, so fewer rows fail a check. A `snapshot` may shrink. */
  readonly tableType?: 'event' | 'snapshot';
  /** How old the newest value of the column marked `freshness_indicator` may be. */
  readonly freshness?: Contract['freshness'];
  readonly relationships?: Readonly<Contract['relationships']>;
  /** Sets of columns whose values together occur once, as in `[['order_id', 'line']]`. */
  readonly uniqueKeys?: readonly (
    | readonly ColumnOf<Schema>[]
    | { readonly columns: readonly ColumnOf<Schema>[]; readonly severity?: Severity }
  )[];
  /** How many rows the whole product has. */
  readonly rowCount?: Contract['row_count'];
  /** Queries that give the offending rows. The product's name stands for the version that is being published. */
  readonly rules?: Readonly<Contract['rules']>;
  /** The checks for missing partitions, odd sizes and jumps in nulls. */
  readonly anomalies?: Contract['anomalies'];
  /** Rows are kept for the newest `last` values of a dimension or a period of the key. Without this, they are promised for good. */
  readonly retention?: { readonly column: ColumnOf<Schema> | PeriodOf<Schema>; readonly last: number };
  /** The questions that the partition key was chosen for. A product with none is listed as unmeasured. */
  readonly questions?: Readonly<Record<string, QuestionSpec>>;
}

/**
 * Declares a data product. Export it, or a list of them, as the default of `product.ts` and run `cadastre publish`.
 *
 * @example
 * export default defineProduct({
 *   name: 'orders',
 *   owner: 'checkout team',
 *   schema: z.object({ id: z.int(), day: z.iso.date(), total: z.number().min(0) }),
 *   partitionKey: ['day'],
 *   rows: { file: 'orders.csv' },
 * });
 */
export function defineProduct<Schema extends z.ZodObject>(product: Product<Schema>): Product<Schema> {
  return product;
}
