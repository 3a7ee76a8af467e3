import { acceptEvent } from '@cadastre/operations/served/lineage';
import type { FastifyInstance } from 'fastify';
import { documented, done, nothing, typed } from '../api/common.ts';
import type { Services } from '../services.ts';
import { eventSchema } from './event-schema.ts';

/** OpenLineage's HTTP transport. Any user who has signed in may report any job. */
export async function lineageRoutes(app: FastifyInstance, { workspace }: Services): Promise<void> {
  typed(app).post(
    '/api/v1/lineage',
    {
      config: { body: 'record', gzip: true },
      schema: { ...documented('Lineage', 'Take an OpenLineage event', nothing), body: eventSchema },
    },
    ({ body }) => acceptEvent(workspace, body).then(done),
  );
}
