import type { GraphQuery } from '@cadastre/views/neighbourhood';
import type { Attention, DriftPage, GlossaryColumn, Overview } from '@cadastre/views/schemas/assets';
import type { Check, CheckHistory, Freshness } from '@cadastre/views/schemas/checks';
import type { AssetDetail, Commits, TableDetail } from '@cadastre/views/schemas/detail';
import type { Found } from '@cadastre/views/schemas/find';
import type { Graph } from '@cadastre/views/schemas/graph';
import type { Layouts } from '@cadastre/views/schemas/measure';
import type { Page } from '@cadastre/views/schemas/parts';
import type { AssetQuery, AttentionQuery, CheckQuery, ColumnQuery, Listed } from '@cadastre/views/select';

export const PAGE_SIZE = 50;

export interface Paging {
  readonly cursor?: string;
  readonly limit?: number;
}

/** The catalog's routes under `/api`. A static site answers the same calls from its files. */
export interface Routes {
  overview(query: object): Overview;
  attention(query: AttentionQuery & Paging): Page<Attention>;
  assets(query: AssetQuery & Paging): Page<Listed>;
  asset(query: { name: string }): AssetDetail;
  'asset/commits'(query: { name: string }): Commits;
  table(query: { name: string }): TableDetail;
  columns(query: ColumnQuery & Paging): Page<GlossaryColumn>;
  checks(query: CheckQuery & Paging): Page<Check>;
  'checks/history'(query: { name: string }): CheckHistory;
  freshness(query: Paging): Page<Freshness>;
  lineage(query: GraphQuery): Graph;
  relationships(query: GraphQuery): Graph;
  drift(query: { asset: string }): DriftPage;
  find(query: { where: readonly string[]; column: readonly string[]; subject?: string; all: true }): Found;
  'measure/layouts'(query: object): Layouts;
}

export type RouteQuery<R extends keyof Routes> = Parameters<Routes[R]>[0];
export type RouteResult<R extends keyof Routes> = ReturnType<Routes[R]>;

function setting(name: string): string | undefined {
  return document.querySelector<HTMLMetaElement>(`meta[name="cadastre-${name}"]`)?.content;
}

/** When the static site was written. It is not set where a server answers. */
export const SITE_WRITTEN = setting('site');
