import type { Handover } from '@cadastre/catalog/repartition/handover';
import type { LayoutSpec } from '@cadastre/cost/layout';
import type { FileSizes } from '@cadastre/cost/payoff';
import type { Constant } from '@cadastre/cost/price';
import type { Proof } from './prove.ts';
import type { Contributions, CostModel } from './ranking.ts';
import type { Remark } from './workload.ts';

export interface Candidate extends FileSizes, LayoutSpec {
  /** Of one run of the workload. */
  readonly cost: number;
  readonly cells: number;
  readonly filesTouched: number;
  /** In the row groups that one run reads. The simple model does not tell. */
  readonly rowsRead?: number;
  /** That as a multiple of the floor, or null if the workload selects no row. */
  readonly timesFloor?: number | null;
  /** Against the present layout. */
  readonly saving: number;
  /** Its files were counted in a sample only. */
  readonly estimated: boolean;
}

/** The advised layout, with what it was compared to. */
export interface StoreAdvice extends Candidate, Handover {
  readonly name: string;
  readonly label?: string;
  readonly asset?: string;
  /** `compact` keeps the key and the order, and merges small files or turns text into Parquet. */
  readonly verdict: 'keep' | 'compact' | 'change';
  readonly present: Candidate;
  /** Cheapest first. */
  readonly candidates: readonly Candidate[];
  readonly compared: readonly Candidate[];
  /** The present files after compaction, if that would change them. */
  readonly compacted?: Candidate;
  /** They add up to the saving. */
  readonly contributions?: Contributions;
  /** The rows that one run selects, which no layout can skip. */
  readonly floor?: number;
  /** The costs of the queries that the search did not see. */
  readonly heldBack?: {
    readonly queries: number;
    readonly presentCost: number;
    readonly cost: number;
    readonly saving: number;
  };
  readonly layoutsTried: number;
  readonly keysTried: number;
  /** The constants at which the advice holds, and the keys that win outside them. `to` is null if there is no end. */
  readonly holds: {
    readonly from: number;
    readonly to: number | null;
    readonly below: readonly string[] | null;
    readonly above: readonly string[] | null;
  };
  readonly rewriteCost: number | null;
  readonly runsToRepay: number | null;
  readonly proof?: Proof;
}

export interface Advice extends Constant {
  /** The asset or the arrangement. */
  readonly subject: string;
  readonly rows: number;
  readonly model: CostModel;
  readonly workload: {
    readonly source: string;
    readonly priced: number;
    readonly elsewhere: number;
    readonly unpriced: readonly Remark[];
    readonly unpruned: readonly Remark[];
  };
  readonly stores: readonly StoreAdvice[];
  /** With every store as advised. */
  readonly cost: number;
  readonly presentCost: number;
  /** The best single key for all stores. */
  readonly standard: { readonly key: readonly string[]; readonly cost: number };
  /** What the standard costs more than each store's own best key. */
  readonly priceOfStandard: number;
  /** What the keys in use cost more than the standard. */
  readonly priceOfFreeChoice: number;
  /** Where the search sampled or stopped short. */
  readonly notes: readonly string[];
  readonly warnings: readonly string[];
}
