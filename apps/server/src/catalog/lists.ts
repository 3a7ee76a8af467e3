import { suggest } from '@cadastre/core/suggest';
import { sameName } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { RegistryError } from '@cadastre/registry/errors';
import { fileOf } from '@cadastre/views/asset-file';
import { consumersOf } from '@cadastre/views/consumers';
import { detailOf, tableDetailOf } from '@cadastre/views/detail';
import { nodeNamed } from '@cadastre/views/lineage';
import {
  assetSchema,
  attentionSchema,
  columnSchema,
  concern,
  consumersSchema,
  fileSchema,
  hitSchema,
  overviewSchema,
} from '@cadastre/views/schemas/assets';
import { checkSchema, checkStatus, freshnessSchema, historySchema } from '@cadastre/views/schemas/checks';
import { detailSchema, tableSchema } from '@cadastre/views/schemas/detail';
import { names, pageSchema } from '@cadastre/views/schemas/parts';
import {
  ASSET_ORDERS,
  searchAssets,
  selectAssets,
  selectAttention,
  selectChecks,
  selectColumns,
} from '@cadastre/views/select';
import type { Snapshot, SnapshotTable } from '@cadastre/views/snapshot';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { flag } from '../api/common.ts';
import {
  type Api,
  described,
  entryNamed,
  named,
  nothingAsked,
  pageIn,
  paging,
  repeated,
  tableName,
  word,
} from './parameters.ts';

function tableNamed({ tables, contracts }: Snapshot, name: string): SnapshotTable {
  const table =
    tables.find((one) => sameName(one.name, name)) ?? tables.find((one) => sameName(one.contract?.entity ?? '', name));
  if (table) return table;
  throw new RegistryError('not_found', `Unknown table "${name}". ${suggest(name, contracts.names)}`);
}

/** Routes that answer from the catalog alone, without a look at storage. */
export function listRoutes(api: Api, current: (request: FastifyRequest) => Promise<Snapshot>): void {
  api.get(
    '/api/overview',
    { schema: { ...described("The catalog's totals", overviewSchema), querystring: nothingAsked } },
    async (request) => (await current(request)).overview(),
  );

  const attentionQuery = paging.extend({ owner: word.optional(), unowned: flag, concern: concern.optional() });
  api.get(
    '/api/attention',
    {
      schema: {
        ...described('The tables that something is wrong with, the worst first', pageSchema(attentionSchema)),
        querystring: attentionQuery,
      },
    },
    async (request) =>
      pageIn(selectAttention((await current(request)).attention(), request.query), request.query, ({ name }) => name),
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
    async (request) =>
      pageIn(selectAssets((await current(request)).assets, request.query), request.query, ({ name }) => name),
  );

  api.get(
    '/api/asset',
    { schema: { ...described('One asset', detailSchema), querystring: named } },
    async (request) => {
      const snapshot = await current(request);
      return detailOf(snapshot, await snapshot.lineage(), entryNamed(snapshot, request.query.name));
    },
  );

  api.get(
    '/api/table',
    {
      schema: {
        ...described('A table with or without an entry: its contract, checks and neighbours', tableSchema),
        querystring: z.strictObject({ name: tableName }),
      },
    },
    async (request) => {
      const snapshot = await current(request);
      const lineage = await snapshot.lineage();
      return tableDetailOf(snapshot, lineage, nodeNamed(lineage, request.query.name));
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
    async (request) => {
      const snapshot = await current(request);
      const survey = snapshot.surveyOf(entryNamed(snapshot, request.query.name));
      const page = pageIn(await fileIndexOf(survey).all(), request.query, ({ path }) => path);
      return { ...page, items: page.items.map((file) => fileOf(survey, file)) };
    },
  );

  const consumerQuery = named.extend({
    version: word.optional().describe('Of its package. By default, the highest'),
    column: repeated.describe('The columns that change. By default, all'),
  });
  api.get(
    '/api/consumers',
    { schema: { ...described('What a change to an asset would break', consumersSchema), querystring: consumerQuery } },
    async (request) => {
      const { name: asset, version, column: columns } = request.query;
      return { consumers: await consumersOf((await current(request)).contracts, [{ asset, version, columns }]) };
    },
  );

  const searchQuery = paging.extend({ q: word });
  api.get(
    '/api/search',
    {
      schema: { ...described('Search by words', pageSchema(hitSchema)), querystring: searchQuery },
    },
    async (request) =>
      pageIn(searchAssets((await current(request)).assets, request.query.q), request.query, ({ asset }) => asset),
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
    async (request) =>
      pageIn(
        selectColumns((await current(request)).columns(), request.query),
        request.query,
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
    async (request) =>
      pageIn(
        selectChecks((await current(request)).checks(), request.query),
        request.query,
        ({ entity, column, kind, target }) => [entity, column, kind, target].join(),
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
    async (request) => {
      const snapshot = await current(request);
      return snapshot.history(tableNamed(snapshot, request.query.name), request.query.runs);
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
    async (request) => pageIn((await current(request)).freshness(), request.query, ({ entity }) => entity),
  );
}
