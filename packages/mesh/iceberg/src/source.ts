import type { Column } from '@cadastre/contract/columns';
import type { Survey } from '@cadastre/contract/survey';
import type { FileLayout } from './file-fields.ts';

/** The files of one asset. */
export interface Member {
  /** The folder that their paths start from. */
  readonly root: string;
  readonly survey: Survey;
  /** Of the files that have rows. */
  readonly layouts: readonly FileLayout[];
}

/** A table at one time, which becomes a snapshot. */
export interface TableState {
  readonly columns: readonly Column[];
  /** One asset, or those of a union. */
  readonly members: readonly Member[];
  /** Of a product that has a history. */
  readonly version?: { readonly number: number; readonly parent?: number; readonly publishedAt: string };
}

/** All that a table's metadata is derived from. */
export interface TableSource {
  readonly name: string;
  readonly description?: string;
  readonly current: TableState;
  /** A product's other kept versions. */
  readonly others: readonly TableState[];
  /** Whether a column's values must be in no metadata. */
  withholds(column: string): boolean;
  describe(column: string): string | undefined;
}
