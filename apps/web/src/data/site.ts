import { InputError } from '@cadastre/core/errors';
import { parseFilters } from '@cadastre/cost/parse-filter';
import { estimate } from '@cadastre/views/estimate';
import { neighbourhood } from '@cadastre/views/neighbourhood';
import type { Page } from '@cadastre/views/schemas/parts';
import { selectAssets, selectChecks, selectColumns } from '@cadastre/views/select';
import { SHARD, type SiteAsset, type SiteFiles } from '@cadastre/views/site-files';
import { RequestError, respond } from './http.ts';
import { PAGE_SIZE, type Paging, type RouteQuery, type RouteResult, type Routes, SITE_WRITTEN } from './source.ts';

const loaded = new Map<string, Promise<unknown>>();

function file<Name extends keyof SiteFiles>(name: Name): Promise<SiteFiles[Name]> {
  // The time keeps a cache from mixing the files of two builds.
  const url = `static/data/${name}.json?${encodeURIComponent(SITE_WRITTEN ?? '')}`;
  const content = loaded.get(name) ?? respond(url).then((response) => response.json());
  loaded.set(name, content);
  content.catch(() => loaded.delete(name));
  return content as Promise<SiteFiles[Name]>;
}

function pageIn<T>(all: readonly T[], { cursor, limit = PAGE_SIZE }: Paging): Page<T> {
  const start = Number(cursor) || 0;
  const end = start + limit;
  return { items: all.slice(start, end), total: all.length, next: end < all.length ? String(end) : null };
}

async function assetNamed(name: string): Promise<SiteAsset> {
  const place = (await file('assets')).findIndex((asset) => asset.name === name);
  const found = place < 0 ? undefined : (await file(`details-${Math.floor(place / SHARD)}`))[place % SHARD];
  if (found) return found;
  throw new RequestError('not_found', `There is no asset "${name}" in this site.`);
}

export const SITE: { [R in keyof Routes]: (query: RouteQuery<R>) => Promise<RouteResult<R>> } = {
  overview: () => file('overview'),
  assets: async (query) => pageIn(selectAssets(await file('assets'), query), query),
  asset: async ({ name }) => (await assetNamed(name)).detail,
  columns: async (query) => pageIn(selectColumns(await file('columns'), query), query),
  checks: async (query) => pageIn(selectChecks(await file('checks'), query), query),
  'checks/history': async ({ name }) => (await assetNamed(name)).history,
  freshness: async (query) => pageIn(await file('freshness'), query),
  lineage: async (query) => neighbourhood(await file('lineage'), query),
  relationships: async (query) => neighbourhood(await file('relationships'), query),
  drift: async ({ asset }) => (await assetNamed(asset)).drift,

  async find({ where, column: columns, subject }) {
    const [assets, { constant, listed }] = await Promise.all([file('assets'), file('find')]);
    const entries = assets.map((asset, place) => ({ ...asset, place, listed: listed[place] }));
    const surveyOf = async ({ place }: { place: number }) => {
      const survey = (await file(`surveys-${Math.floor(place / SHARD)}`))[place % SHARD];
      if (!survey) throw new InputError('This site is incomplete. Write it again with "cadastre site".');
      return survey;
    };
    return estimate(entries, surveyOf, { filters: parseFilters(where), columns, subject }, constant);
  },

  async 'measure/layouts'() {
    const layouts = await file('layouts');
    if (layouts) return layouts;
    throw new RequestError('not_found', 'This site was written without a scenario.');
  },
};
