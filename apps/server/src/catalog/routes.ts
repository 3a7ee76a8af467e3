import { parseFilters } from '@cadastre/cost/parse-filter';
import { RegistryError } from '@cadastre/registry/errors';
import { stampOf } from '@cadastre/system/files';
import { Semaphore } from '@cadastre/system/semaphore';
import { driftIn } from '@cadastre/views/drift';
import { findIn } from '@cadastre/views/find';
import { layoutsOf } from '@cadastre/views/layouts';
import { measurementIn } from '@cadastre/views/measurement';
import { driftSchema } from '@cadastre/views/schemas/assets';
import { findSchema } from '@cadastre/views/schemas/find';
import { type Layouts, layoutsSchema, measurementSchema } from '@cadastre/views/schemas/measure';
import { latest, snapshotsOf } from '@cadastre/views/snapshots';
import { readConfig } from '@cadastre/workspace/config';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { flag, typed } from '../api/common.ts';
import type { Services } from '../services.ts';
import { listRoutes } from './lists.ts';
import { pageIn, paging } from './paging.ts';
import { described, entryNamed, nothingAsked, repeated, word } from './shared.ts';

/** Each of these requests may start an engine of its own and list a lake. */
const AT_ONCE = 2;
/** Rows that are no asset can change without the catalog changing. */
const LAYOUTS_KEPT_MS = 10 * 60_000;

/** The catalog's part of `/api`. It only reads, and takes names of assets and columns, never a path or SQL. */
export async function catalogRoutes(app: FastifyInstance, services: Services): Promise<void> {
  const { workspace } = services;
  const api = typed(app);
  const current = snapshotsOf(workspace);
  listRoutes(api, current);

  const slots = new Semaphore(AT_ONCE);
  const withSlot = <T>(request: FastifyRequest, work: () => Promise<T>): Promise<T> =>
    slots.during(work, services.signalOf(request));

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
      return withSlot(request, async () => findIn(await current(), question, all));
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
    (request) =>
      withSlot(request, async () => {
        const snapshot = await current();
        const named = request.query.asset?.map((name) => entryNamed(snapshot, name));
        const all = named ? [...new Set(named)] : snapshot.catalog.entries;
        const { items, next } = pageIn(all, request.query, ({ name }) => name);
        return { ...(await driftIn(snapshot, items)), next };
      }),
  );

  const scenarioFile = (): string => {
    const { scenario } = readConfig(workspace);
    if (scenario !== undefined) return workspace.absolute(scenario);
    throw new RegistryError('not_found', 'This workspace has no scenario. Name one as "scenario" in cadastre.yaml.');
  };
  api.get(
    '/api/measure',
    { schema: { ...described("Evaluate the workspace's scenario", measurementSchema), querystring: nothingAsked } },
    (request) => withSlot(request, async () => measurementIn(await current(), scenarioFile())),
  );

  const layoutsFrom = latest<Layouts>();
  api.get(
    '/api/measure/layouts',
    {
      schema: {
        ...described("What the scenario's questions read under other keys", layoutsSchema),
        querystring: nothingAsked,
      },
    },
    async () => {
      const [stamp, snapshot] = [stampOf(scenarioFile()), await current()];
      const inputs = [snapshot.contracts, stamp, Math.floor(Date.now() / LAYOUTS_KEPT_MS)];
      return layoutsFrom(inputs, () => slots.during(() => layoutsOf(snapshot)));
    },
  );
}
