import { suggest } from '@cadastre/core/suggest';
import { sameName } from '@cadastre/core/text';
import { RegistryError } from '@cadastre/registry/errors';
import { detailOf, fileOf } from '@cadastre/views/detail';
import { neighbourhood, USUAL_NODES } from '@cadastre/views/neighbourhood';
import {
  assetSchema,
  columnSchema,
  concern,
  detailSchema,
  fileSchema,
  hitSchema,
  overviewSchema,
} from '@cadastre/views/schemas/assets';
import { checkSchema, checkStatus, freshnessSchema, historySchema } from '@cadastre/views/schemas/checks';
import { graphKind, graphSchema } from '@cadastre/views/schemas/graph';
import { names, pageSchema } from '@cadastre/views/schemas/parts';
import { ASSET_ORDERS, searchAssets, selectAssets, selectChecks, selectColumns } from '@cadastre/views/select';
import type { Snapshot, Table } from '@cadastre/views/snapshot';
import { z } from 'zod';
import { pageIn, paging } from './paging.ts';
import { type Api, entryNamed, flag, tags, word } from './shared.ts';

const params = z.object({ name: word });

function tableNamed({ tables, contracts }: Snapshot, name: string): Table {
  const table =
    tables.find((one) => sameName(one.name, name)) ?? tables.find((one) => sameName(one.contract?.entity ?? '', name));
  if (table) return table;
  throw new RegistryError('not_found', `Unknown table "${name}". ${suggest(name, contracts.names)}`);
}

/** Routes that answer from the catalog alone, without a look at storage. */
export function listRoutes(api: Api, current: () => Promise<Snapshot>): void {
  api.get(
    '/api/overview',
    { schema: { tags, summary: "The catalog's totals", response: { 200: overviewSchema } } },
    async () => (await current()).overview(),
  );

  const assetQuery = paging.extend({
    q: word.optional().describe('Words to look for in names, columns, owners and descriptions'),
    owner: word.optional(),
    concern: concern.optional(),
    order: z.enum(ASSET_ORDERS).optional().describe('By default the best match first, or without words by name'),
  });
  const assets = pageSchema(assetSchema.extend({ matches: names.optional() }));
  api.get(
    '/api/assets',
    { schema: { tags, summary: 'Assets, with their health', querystring: assetQuery, response: { 200: assets } } },
    async ({ query }) => pageIn(selectAssets((await current()).assets, query), query, ({ name }) => name),
  );

  api.get(
    '/api/assets/:name',
    { schema: { tags, summary: 'One asset', params, response: { 200: detailSchema } } },
    async ({ params }) => {
      const snapshot = await current();
      return detailOf(snapshot, entryNamed(snapshot, params.name));
    },
  );

  api.get(
    '/api/assets/:name/files',
    {
      schema: {
        tags,
        summary: "An asset's files",
        params,
        querystring: paging,
        response: { 200: pageSchema(fileSchema) },
      },
    },
    async ({ params, query }) => {
      const snapshot = await current();
      const survey = snapshot.surveyOf(entryNamed(snapshot, params.name));
      const page = pageIn(survey.files, query, ({ path }) => path);
      return { ...page, items: page.items.map((file) => fileOf(survey, file)) };
    },
  );

  const searchQuery = paging.extend({ q: word });
  api.get(
    '/api/search',
    {
      schema: { tags, summary: 'Search by words', querystring: searchQuery, response: { 200: pageSchema(hitSchema) } },
    },
    async ({ query }) => pageIn(searchAssets((await current()).assets, query.q), query, ({ asset }) => asset),
  );

  const columnQuery = paging.extend({ q: word.optional(), personal: flag, semanticType: word.optional() });
  api.get(
    '/api/columns',
    {
      schema: {
        tags,
        summary: 'The column glossary',
        querystring: columnQuery,
        response: { 200: pageSchema(columnSchema) },
      },
    },
    async ({ query }) =>
      pageIn(
        selectColumns((await current()).columns(), query),
        query,
        ({ name, tables }) => `${name} ${tables[0]?.name}`,
      ),
  );

  const checkQuery = paging.extend({ entity: word.optional(), status: checkStatus.optional() });
  api.get(
    '/api/checks',
    {
      schema: {
        tags,
        summary: "Each table's last checks",
        querystring: checkQuery,
        response: { 200: pageSchema(checkSchema) },
      },
    },
    async ({ query }) =>
      pageIn(selectChecks((await current()).checks(), query), query, ({ entity, column, kind, target }) =>
        [entity, column, kind, target].join(),
      ),
  );

  const historyQuery = z.object({
    runs: z.coerce.number().int().min(1).max(1000).optional().describe('By default 30'),
  });
  api.get(
    '/api/checks/:name',
    {
      schema: {
        tags,
        summary: "One table's check history",
        params,
        querystring: historyQuery,
        response: { 200: historySchema },
      },
    },
    async ({ params, query }) => {
      const snapshot = await current();
      return snapshot.history(tableNamed(snapshot, params.name), query.runs);
    },
  );

  api.get(
    '/api/freshness',
    {
      schema: {
        tags,
        summary: 'Ages against SLAs',
        querystring: paging,
        response: { 200: pageSchema(freshnessSchema) },
      },
    },
    async ({ query }) => pageIn((await current()).freshness(), query, ({ entity }) => entity),
  );

  const graphQuery = z.object({
    focus: word.optional().describe('Only this table, what leads to it and what it leads to'),
    depth: z.coerce.number().int().min(1).optional().describe('How many steps from the focus'),
    limit: z.coerce
      .number()
      .int()
      .min(1)
      .max(100_000)
      .optional()
      .describe(`The most tables: by default ${USUAL_NODES}`),
  });
  for (const kind of graphKind.options) {
    api.get(
      `/api/${kind}`,
      { schema: { tags, summary: `The graph of ${kind}`, querystring: graphQuery, response: { 200: graphSchema } } },
      async ({ query }) => {
        const snapshot = await current();
        const graph = snapshot.graph(kind);
        const isKnown = query.focus === undefined || graph.nodes.some(({ name }) => name === query.focus);
        return neighbourhood(graph, {
          ...query,
          focus: isKnown ? query.focus : tableNamed(snapshot, query.focus ?? '').name,
        });
      },
    );
  }
}
