import { parseFilters } from '@cadastre/cost/parse-filter';
import { driftSchema } from '@cadastre/views/schemas/assets';
import { findSchema } from '@cadastre/views/schemas/find';
import { layoutsSchema, measurementSchema } from '@cadastre/views/schemas/measure';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { flag, typed } from '../api/common.ts';
import { configureRoutes, READ } from '../route-config.ts';
import type { Services } from '../services.ts';
import { graphRoutes } from './graphs.ts';
import { listRoutes } from './lists.ts';
import { described, entryNamed, nothingAsked, pageIn, paging, repeated, word } from './parameters.ts';
import { storageRoutes } from './storage.ts';

/** The catalog's part of `/api`. It only reads, and takes names of assets and columns, never a path or SQL. */
export async function catalogRoutes(app: FastifyInstance, services: Services): Promise<void> {
  configureRoutes(app, READ);
  const api = typed(app);
  const { catalogFor } = services;
  for (const routes of [listRoutes, graphRoutes]) routes(api, (request) => catalogFor(request).snapshot());
  storageRoutes(api, services);

  const findQuery = z.strictObject({
    where: repeated.describe('Filters: column=value, column=a,b, column=a..b, column>=a, column<=b or column=null'),
    column: repeated.describe('Columns that the answer needs'),
    subject: word.optional(),
    all: flag.describe('Rank every asset that answers, and say why the others do not'),
  });
  api.get(
    '/api/find',
    {
      schema: {
        ...described('The assets that answer a question', findSchema),
        querystring: findQuery,
      },
    },
    async (request) => {
      const { where = [], column: columns, subject, all = false } = request.query;
      const question = { filters: parseFilters(where), columns, subject };
      return catalogFor(request).find(question, all, services.signalOf(request));
    },
  );

  const driftQuery = paging.extend({ asset: repeated.describe('By default, all') });
  api.get(
    '/api/drift',
    {
      schema: {
        ...described('Compare entries with storage', driftSchema),
        querystring: driftQuery,
      },
    },
    async (request) => {
      const snapshot = await catalogFor(request).snapshot();
      const named = request.query.asset?.map((name) => entryNamed(snapshot, name));
      const all = named ? [...new Set(named)] : snapshot.catalog.entries;
      const { items, next } = pageIn(all, request.query, ({ name }) => name);
      return { ...(await catalogFor(request).drift(snapshot, items, services.signalOf(request))), next };
    },
  );

  api.get(
    '/api/measure',
    { schema: { ...described("Evaluate the workspace's scenario", measurementSchema), querystring: nothingAsked } },
    (request) => catalogFor(request).measure(services.signalOf(request)),
  );

  api.get(
    '/api/measure/layouts',
    {
      schema: {
        ...described("What the scenario's questions read under other keys", layoutsSchema),
        querystring: nothingAsked,
      },
    },
    (request) => catalogFor(request).layouts(services.signalOf(request)),
  );
}
