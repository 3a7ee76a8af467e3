import { suggest } from '@cadastre/core/suggest';
import { sameName } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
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
import type { Snapshot, SnapshotTable } from '@cadastre/views/snapshot';
import { z } from 'zod';
import { flag } from '../api/common.ts';
import { type Api, described, entryNamed, nothingAsked, pageIn, paging, word } from './parameters.ts';

const named = z.strictObject({ name: word });

function tableNamed({ tables, contracts }: Snapshot, name: string): SnapshotTable {
  const table =
    tables.find((one) => sameName(one.name, name)) ?? tables.find((one) => sameName(one.contract?.entity ?? '', name));
  if (table) return table;
  throw new RegistryError('not_found', `Unknown table "${name}". ${suggest(name, contracts.names)}`);
}

/** Routes that answer from the catalog alone, without a look at storage. */
export function listRoutes(api: Api, current: () => Promise<Snapshot>): void {
  api.get(
    '/api/overview',
    { schema: { ...described("The catalog's totals", overviewSchema), querystring: nothingAsked } },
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
    { schema: { ...described('Assets, with their health', assets), querystring: assetQuery } },
    async ({ query }) => pageIn(selectAssets((await current()).assets, query), query, ({ name }) => name),
  );

  api.get(
    '/api/asset',
    { schema: { ...described('One asset', detailSchema), querystring: named } },
    async ({ query }) => {
      const snapshot = await current();
      return detailOf(snapshot, entryNamed(snapshot, query.name));
    },
  );

  api.get(
    '/api/asset/files',
    {
      schema: {
        ...described("An asset's files", pageSchema(fileSchema)),
        querystring: paging.extend(named.shape),
      },
    },
    async ({ query }) => {
      const snapshot = await current();
      const survey = snapshot.surveyOf(entryNamed(snapshot, query.name));
      const page = pageIn(await fileIndexOf(survey).all(), query, ({ path }) => path);
      return { ...page, items: page.items.map((file) => fileOf(survey, file)) };
    },
  );

  const searchQuery = paging.extend({ q: word });
  api.get(
    '/api/search',
    {
      schema: { ...described('Search by words', pageSchema(hitSchema)), querystring: searchQuery },
    },
    async ({ query }) => pageIn(searchAssets((await current()).assets, query.q), query, ({ asset }) => asset),
  );

  const columnQuery = paging.extend({ q: word.optional(), personal: flag, semanticType: word.optional() });
  api.get(
    '/api/columns',
    {
      schema: {
        ...described('The column glossary', pageSchema(columnSchema)),
        querystring: columnQuery,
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
        ...described("Each table's last checks", pageSchema(checkSchema)),
        querystring: checkQuery,
      },
    },
    async ({ query }) =>
      pageIn(selectChecks((await current()).checks(), query), query, ({ entity, column, kind, target }) =>
        [entity, column, kind, target].join(),
      ),
  );

  const historyQuery = named.extend({
    runs: z.coerce.number().int().min(1).max(1000).optional().describe('By default 30'),
  });
  api.get(
    '/api/checks/history',
    {
      schema: {
        ...described("One table's check history", historySchema),
        querystring: historyQuery,
      },
    },
    async ({ query }) => {
      const snapshot = await current();
      return snapshot.history(tableNamed(snapshot, query.name), query.runs);
    },
  );

  api.get(
    '/api/freshness',
    {
      schema: {
        ...described('Ages against SLAs', pageSchema(freshnessSchema)),
        querystring: paging,
      },
    },
    async ({ query }) => pageIn((await current()).freshness(), query, ({ entity }) => entity),
  );

  const graphQuery = z.strictObject({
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
      { schema: { ...described(`The graph of ${kind}`, graphSchema), querystring: graphQuery } },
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
