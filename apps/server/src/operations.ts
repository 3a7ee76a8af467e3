import { messageOf } from '@cadastre/core/errors';
import type { FastifyInstance } from 'fastify';
import type { Services } from './services.ts';

export async function operationRoutes(app: FastifyInstance, { registry, metrics }: Services): Promise<void> {
  app.get('/healthz', async (request, reply) => {
    try {
      await registry.ping();
      return { status: 'ok', store: registry.store };
    } catch (error) {
      request.log.warn({ reason: messageOf(error) }, 'the store does not answer');
      return reply.code(503).send({ status: 'unavailable', store: registry.store });
    }
  });
  app.get('/metrics', async (_, reply) => reply.type(metrics.all.contentType).send(await metrics.all.metrics()));
}
