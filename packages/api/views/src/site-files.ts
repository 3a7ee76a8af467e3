import type { Entry } from '@cadastre/catalog/entry';
import type { Survey } from '@cadastre/contract/survey';
import type { Constant } from '@cadastre/cost/price';
import type { Asset, Attention, DriftPage, GlossaryColumn, Overview } from './schemas/assets.ts';
import type { Check, CheckHistory, Freshness } from './schemas/checks.ts';
import type { AssetDetail, Commits, TableDetail } from './schemas/detail.ts';
import type { Graph } from './schemas/graph.ts';
import type { Layouts } from './schemas/measure.ts';

/** How many assets share a file. No file is named after an asset, whose name need not be a safe path. */
export const SHARD = 20;

export interface SiteAsset {
  readonly detail: AssetDetail;
  readonly history: CheckHistory;
  readonly drift: DriftPage;
  readonly commits: Commits;
}

/** Each file says which site it is of, since a tab that stays open would otherwise mix the files of two. */
export interface SiteFile<Name extends keyof SiteFiles> {
  readonly written: string;
  readonly content: SiteFiles[Name];
}

/** The JSON files of a static site, by name. Lists of assets are all in the order of `assets`. */
export interface SiteFiles {
  readonly overview: Overview;
  readonly assets: readonly Asset[];
  readonly attention: readonly Attention[];
  /** Those that are no asset. */
  readonly tables: readonly { readonly detail: TableDetail; readonly history: CheckHistory }[];
  readonly columns: readonly GlossaryColumn[];
  readonly checks: readonly Check[];
  readonly freshness: readonly Freshness[];
  readonly lineage: Graph;
  readonly relationships: Graph;
  /** Null without a scenario. The reason for a failure is not published, since it may quote a path or a row. */
  readonly layouts: Layouts | 'failed' | null;
  readonly find: { readonly constant: Constant; readonly listed: readonly Entry['listed'][] };
  readonly [details: `details-${number}`]: readonly SiteAsset[];
  readonly [surveys: `surveys-${number}`]: readonly Survey[];
}
