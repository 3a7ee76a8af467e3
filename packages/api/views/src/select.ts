import { plain, type Searchable, search } from '@cadastre/catalog/find/search';
import type { Severity } from '@cadastre/contract/contract';
import { sameName } from '@cadastre/core/text';
import type { Asset, Attention, Concern, GlossaryColumn } from './schemas/assets.ts';
import type { Check, CheckStatus, Freshness } from './schemas/checks.ts';

// The server and the static site filter and sort their lists with the same functions.

export const ASSET_ORDERS = ['name', 'health', 'size'] as const;

export interface AssetQuery {
  readonly q?: string;
  readonly owner?: string;
  readonly concern?: Concern;
  /** By default the best match first if there are words, and otherwise by name. */
  readonly order?: (typeof ASSET_ORDERS)[number];
}

const searchables = new WeakMap<readonly Asset[], Searchable[]>();

export function searchAssets(assets: readonly Asset[], words: string): ReturnType<typeof search> {
  const entries =
    searchables.get(assets) ??
    assets.map(({ name, owner, description, columns, refused, path, error }) => ({
      name,
      owner,
      description: description ?? undefined,
      columns,
      declared: columns,
      refusal: refused ? { path, reason: error ?? '' } : undefined,
    }));
  searchables.set(assets, entries);
  return search(entries, words);
}

export type Listed = Asset & { readonly matches?: readonly string[] };

/** `assets` are in name order. */
export function selectAssets(assets: readonly Asset[], { q, owner, concern, order }: AssetQuery): Listed[] {
  let found: readonly Listed[] = assets;
  if (q?.trim()) {
    const byName = new Map(assets.map((asset) => [asset.name, asset]));
    const hits = searchAssets(assets, q);
    const places = new Map(assets.map(({ name }, i) => [name, i]));
    if (order) hits.sort((a, b) => (places.get(a.asset) ?? 0) - (places.get(b.asset) ?? 0));
    found = hits.map(({ asset, matches }) => ({ ...(byName.get(asset) as Asset), matches }));
  }
  const kept = found.filter(
    (asset) => (owner === undefined || asset.owner === owner) && (!concern || asset.concerns.includes(concern)),
  );
  if (order === 'health') return kept.sort((a, b) => b.severity - a.severity);
  return order === 'size' ? kept.sort((a, b) => b.bytes - a.bytes) : kept;
}

export interface AttentionQuery {
  readonly owner?: string;
  /** Only the tables that have no owner, or only those that have one. */
  readonly unowned?: boolean;
  readonly concern?: Concern;
}

export function selectAttention(all: readonly Attention[], { owner, unowned, concern }: AttentionQuery): Attention[] {
  return all.filter(
    (table) =>
      (owner === undefined || table.owner === owner) &&
      (unowned === undefined || (table.owner === null) === unowned) &&
      (!concern || table.problems.some((problem) => problem.concern === concern)),
  );
}

export interface ColumnQuery {
  readonly q?: string;
  readonly personal?: boolean;
  readonly semanticType?: string;
}

export function selectColumns(all: readonly GlossaryColumn[], query: ColumnQuery): GlossaryColumn[] {
  const words = plain(query.q ?? '')
    .split(' ')
    .filter(Boolean);
  const hasWords = ({ name, description }: GlossaryColumn): boolean => {
    const text = `${plain(name).replaceAll(' ', '')} ${plain(description ?? '')}`;
    return words.every((word) => text.includes(word));
  };
  const isExact = ({ name }: GlossaryColumn): number => Number(sameName(name, query.q?.trim() ?? ''));
  const kept = all.filter(
    (column) =>
      (query.personal ?? column.personal) === column.personal &&
      (query.semanticType ?? column.semanticType) === column.semanticType &&
      (words.length === 0 || hasWords(column)),
  );
  return kept.sort((a, b) => isExact(b) - isExact(a));
}

export interface CheckQuery {
  readonly entity?: string;
  readonly status?: CheckStatus;
}

const RANKS: Record<Severity, number> = { critical: 0, warning: 1, info: 2 };
const STATUSES = ['failed', 'not_evaluated', null, 'passed'];

/** Failures first, and the most severe of them first. */
export function worstFirst(a: Check | Freshness, b: Check | Freshness): number {
  return STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status) || RANKS[a.severity] - RANKS[b.severity];
}

/** A table's age as a multiple of the SLA that it was checked against. */
export const shareOfSla = ({ ageMinutes, checkedSlaMinutes, slaMinutes }: Freshness): number =>
  Math.max(0, (ageMinutes ?? 0) / (checkedSlaMinutes ?? slaMinutes));

export function selectChecks(all: readonly Check[], { entity, status }: CheckQuery): Check[] {
  return all.filter(
    (check) =>
      (entity === undefined || sameName(check.entity, entity) || sameName(check.asset ?? '', entity)) &&
      (!status || check.status === status),
  );
}
