import type { Column } from '@cadastre/contract/columns';
import type { TableLayout } from '@cadastre/cost/layout';

export interface WritePlan extends TableLayout {
  /** A `SELECT` with every column that the rest of the plan names. */
  readonly relation: string;
  /** The table's columns. Those of the key are kept in the paths alone. */
  readonly columns: readonly Column[];
  /** Each file records which combinations of these it holds, whether or not they are among its columns. */
  readonly dimensions: readonly Column[];
  /**
   * Columns that order the rows which `orderBy` leaves equal, or none for the order that they have. On one thread, a
   * file's bytes then depend on its partition's rows alone.
   */
  readonly order?: readonly string[];
  /** The rows of a file stay in the relation's order, and a survey finds the columns in the order of `columns`. */
  readonly keepsOrder?: boolean;
  /** What a file's Parquet metadata keeps in place of its coverage and the order of `columns`. */
  facts?(rows: number): Readonly<Record<string, unknown>>;
  /** What to do about a column with a value that Parquet cannot hold. By default, to scan it as text. */
  advice?(column: string): string;
}

/** A plan whose rows are in a table of the engine already. */
export type StagedPlan = Omit<WritePlan, 'relation'>;
