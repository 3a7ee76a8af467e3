import { messageOf } from '@cadastre/core/errors';
import type { ServedCatalog } from '@cadastre/operations/served/catalog';
import type { Registry } from '@cadastre/registry/api';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Registry as Collectors, Counter, collectDefaultMetrics, Gauge, Histogram } from 'prom-client';
import { catalogMetrics } from './catalog/metrics.ts';
import { READ, STATIC } from './route-config.ts';

/** Labels come from the server's own routes, never from a caller's text, so there are few of them. */
export class Metrics {
  readonly all = new Collectors();
  readonly requests = new Histogram({
    name: 'cadastre_http_request_duration_seconds',
    help: 'Time from the start of a request to the end of its reply. Status 499 means that it was cut short.',
    labelNames: ['method', 'route', 'status'],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers: [this.all],
  });
  readonly signIns = new Counter({
    name: 'cadastre_sign_ins_total',
    help: 'Attempts to sign in.',
    labelNames: ['method', 'outcome'],
    registers: [this.all],
  });

  constructor(openRequests: () => number) {
    collectDefaultMetrics({ register: this.all, eventLoopMonitoringPrecision: 100 });
    new Gauge({
      name: 'cadastre_http_requests_open',
      help: 'Requests that are being answered.',
      registers: [this.all],
      collect(): void {
        this.set(openRequests());
      },
    });
  }
}

/** The routes for a load balancer and for Prometheus. */
export async function monitoringRoutes(
  app: FastifyInstance,
  {
    registry,
    metrics,
    catalogFor,
  }: { registry: Registry; metrics: Metrics; catalogFor(request: FastifyRequest): ServedCatalog },
): Promise<void> {
  app.get('/healthz', { config: STATIC }, async (request, reply) => {
    try {
      await registry.ping();
      return { status: 'ok', store: registry.store };
    } catch (error) {
      request.log.warn({ reason: messageOf(error) }, 'the store does not answer');
      return reply.code(503).send({ status: 'unavailable', store: registry.store });
    }
  });
  app.get('/metrics', { config: READ }, async (request, reply) => {
    // The server's own figures are wanted most when the catalog's store is down.
    const ofCatalog = await catalogFor(request)
      .snapshot()
      .then(catalogMetrics, (error) => {
        request.log.warn({ reason: messageOf(error) }, 'the catalog cannot be read');
        return '';
      });
    return reply.type(metrics.all.contentType).send(`${await metrics.all.metrics()}${ofCatalog}`);
  });
}
