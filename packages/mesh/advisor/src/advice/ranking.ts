import { at, sum } from '@cadastre/core/collections';
import type { Estimate } from '@cadastre/cost/key-search';
import type { FileLayout, TableLayout } from '@cadastre/cost/layout';
import { totalWork, type Work } from '@cadastre/cost/price';
import type { Query } from './workload.ts';

/** `simple` is the scenario model, which knows keys alone. `refined` prices what `sql` reads. */
export type CostModel = 'simple' | 'refined';

export interface SearchOptions {
  readonly top: number;
  readonly maxFiles: number;
  readonly sampleRows?: number;
  /** Layouts to price, however they rank. */
  readonly compare: readonly TableLayout[];
}

/** A store in a layout, with its files. */
export interface StoreLayout extends Estimate, FileLayout {
  readonly sizes: readonly { readonly rows: number }[];
  /** Its files were counted in a sample only. */
  readonly estimated: boolean;
  /** In one run of the workload. The simple model does not tell. */
  readonly rowsRead?: number;
  /** Of the queries that the search did not see. */
  readonly heldBackWork?: Work;
}

/** What each part of a layout saves, on top of those before it. */
export type Contributions = Record<'compaction' | 'key' | 'order' | 'sizes' | 'bloomFilters', number>;

export interface StoreRanking {
  readonly present: StoreLayout;
  /** It is `present` if nothing is to change, and `compacted` if merging its files is enough. */
  readonly advised: StoreLayout;
  readonly compacted?: StoreLayout;
  /** Cheapest first. */
  readonly best: readonly StoreLayout[];
  readonly compared: readonly StoreLayout[];
  /** Every layout that was tried. */
  readonly tried: readonly Estimate[];
  readonly contributions?: Contributions;
  /** The rows that one run of the workload selects, which no layout can skip. */
  readonly selectedRows?: number;
}

export interface Ranking {
  readonly stores: readonly StoreRanking[];
  /** The best key for all stores alike. */
  readonly standard: Estimate;
  /** The queries that no row can match. */
  readonly idle: readonly Query[];
  /** Where the search sampled or stopped short. */
  readonly notes: readonly string[];
}

/** Stores that share one key, as one. */
export function together(parts: readonly Estimate[]): Estimate {
  return {
    key: at(parts, 0).key,
    work: totalWork(parts.map(({ work }) => work)),
    files: sum(parts, ({ files }) => files),
  };
}
