import { InputError } from '@cadastre/core/errors';
import { parseFilters } from '@cadastre/cost/parse-filter';
import { estimate } from '@cadastre/views/estimate';
import { neighbourhood } from '@cadastre/views/neighbourhood';
import type { Page } from '@cadastre/views/schemas/parts';
import { selectAssets, selectAttention, selectChecks, selectColumns } from '@cadastre/views/select';
import { SHARD, type SiteAsset, type SiteFile, type SiteFiles } from '@cadastre/views/site-files';
import { RequestError, respond } from './http.ts';
import { PAGE_SIZE, type Paging, type RouteQuery, type RouteResult, type Routes, SITE_WRITTEN } from './source.ts';

const loaded = new Map<string, Promise<unknown>>();

async function fetched<Name extends keyof SiteFiles>(name: Name): Promise<SiteFiles[Name]> {
  // The time keeps a cache from answering with an earlier site's file.
  const url = `static/data/${name}.json?${encodeURIComponent(SITE_WRITTEN ?? '')}`;
  const { written, content }: SiteFile<Name> = await (await respond(url)).json();
  if (written === SITE_WRITTEN) return content;
  throw new RequestError('outdated', 'This site has been written again since the page was loaded.');
}

function file<Name extends keyof SiteFiles>(name: Name): Promise<SiteFiles[Name]> {
  const content =
    loaded.get(name) ??
    // A smaller site lacks some files of the one before it, and its overview tells whether that is the cause.
    fetched(name).catch((error) => fetched('overview').then(() => Promise.reject(error)));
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
  throw new RequestError('not_found', `There is no table "${name}" in this site.`);
}

async function tableNamed(name: string): Promise<SiteFiles['tables'][number]> {
  const found = (await file('tables')).find(({ detail }) => detail.name === name);
  if (found) return found;
  const { detail, history } = await assetNamed(name);
  return { detail: { ...detail, kind: 'asset' }, history };
}

export const SITE: { [R in keyof Routes]: (query: RouteQuery<R>) => Promise<RouteResult<R>> } = {
  overview: () => file('overview'),
  attention: async (query) => pageIn(selectAttention(await file('attention'), query), query),
  assets: async (query) => pageIn(selectAssets(await file('assets'), query), query),
  asset: async ({ name }) => (await assetNamed(name)).detail,
  'asset/commits': async ({ name }) => (await assetNamed(name)).commits,
  table: async ({ name }) => (await tableNamed(name)).detail,
  columns: async (query) => pageIn(selectColumns(await file('columns'), query), query),
  checks: async (query) => pageIn(selectChecks(await file('checks'), query), query),
  'checks/history': async ({ name }) => (await tableNamed(name)).history,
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
    if (layouts === 'failed')
      throw new InputError(
        'The scenario could not be evaluated when this site was written. Run "cadastre measure" in the workspace to see why.',
      );
    if (layouts) return layouts;
    throw new RequestError('not_found', 'This site was written without a scenario.');
  },
};
