import { nodeNamed, traceLineage } from '@cadastre/views/lineage';
import { neighbourhood, USUAL_NODES } from '@cadastre/views/neighbourhood';
import { graphKind, graphSchema, traceSchema } from '@cadastre/views/schemas/graph';
import type { Snapshot } from '@cadastre/views/snapshot';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { type Api, described, tableName, word } from './parameters.ts';

const depth = z.coerce.number().int().min(1).optional().describe('The most steps from table to table');

export function graphRoutes(api: Api, current: (request: FastifyRequest) => Promise<Snapshot>): void {
  const graphQuery = z.strictObject({
    focus: tableName.optional().describe('Only this table or job, what leads to it and what it leads to'),
    depth,
    limit: z.coerce.number().int().min(1).max(100_000).optional().describe(`The most nodes: by default ${USUAL_NODES}`),
  });
  for (const kind of graphKind.options) {
    api.get(
      `/api/${kind}`,
      { schema: { ...described(`The graph of ${kind}`, graphSchema), querystring: graphQuery } },
      async (request) => {
        const [snapshot, { focus: asked, ...limits }] = [await current(request), request.query];
        const focus = asked === undefined ? undefined : nodeNamed(await snapshot.lineage(), asked).name;
        return neighbourhood(await snapshot.graph(kind), { ...limits, focus });
      },
    );
  }

  const traceQuery = z.strictObject({
    name: tableName,
    column: word.optional().describe('Follow only this column'),
    depth,
  });
  api.get(
    '/api/lineage/trace',
    {
      schema: { ...described('All that is upstream and downstream of a table', traceSchema), querystring: traceQuery },
    },
    async (request) => traceLineage(await current(request), request.query.name, request.query),
  );
}
