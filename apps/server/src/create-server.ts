import type { Server } from 'node:tls';
import cookie from '@fastify/cookie';
import { type FastifyInstance, fastify, LogController } from 'fastify';
import { datasetRoutes } from './api/datasets.ts';
import { definitionRoutes } from './api/definitions.ts';
import { fileRoutes } from './api/files.ts';
import { peopleRoutes } from './api/people.ts';
import { queryRoutes } from './api/queries.ts';
import { signInRoutes } from './api/sign-in.ts';
import { transferRoutes } from './api/transfer.ts';
import { catalogRoutes } from './catalog/routes.ts';
import { HttpError } from './errors.ts';
import { sendIcebergError } from './iceberg/errors.ts';
import { icebergRoutes } from './iceberg/routes.ts';
import { sendError, useExactJson } from './json.ts';
import { limitBodies, SMALL_BODY } from './limits/bodies.ts';
import { limitReplies } from './limits/replies.ts';
import { takeTurns } from './limits/turns.ts';
import { lineageRoutes } from './lineage/routes.ts';
import { metacatRoutes } from './metacat/routes.ts';
import { metacatSignInRoutes } from './metacat/sign-in.ts';
import { monitoringRoutes } from './monitoring.ts';
import { describeRoutes } from './openapi.ts';
import { addRequestHook } from './request-hook.ts';
import { recordRoutes } from './route-table.ts';
import type { Services } from './services.ts';
import { webRoutes } from './web.ts';

/** Each group has its own scope, and so may have its own body parsers and error handler. */
const ROUTES: readonly ((app: FastifyInstance, services: Services) => Promise<void>)[] = [
  monitoringRoutes,
  signInRoutes,
  metacatSignInRoutes,
  queryRoutes,
  fileRoutes,
  datasetRoutes,
  definitionRoutes,
  peopleRoutes,
  transferRoutes,
  metacatRoutes,
  catalogRoutes,
  lineageRoutes,
  icebergRoutes,
  webRoutes,
];

/** MetaCat's client puts every metadata key in one URL. */
const HEADER_BYTES = 256 * 1024;
const REQUEST_MS = 300_000;

export interface LogStream {
  write(line: string): void;
}

const MOST_UNREAD_BYTES = 4_000_000;

/** Lines are dropped while the log's reader is stuck or gone, so that it can neither fill memory nor end the server. */
function standardError(): LogStream {
  const { stderr } = process;
  stderr.on('error', () => {});
  return { write: (line) => void (stderr.writableLength < MOST_UNREAD_BYTES && stderr.write(line)) };
}

/** The app, with every route. It does not listen yet. */
export async function createServer(services: Services, log?: LogStream): Promise<FastifyInstance> {
  const { limits, trustProxy, log: level } = services.settings;
  const { tls } = services;
  const idle = Math.min(Math.ceil(limits.idleSeconds * 1000), REQUEST_MS);
  const http = { maxHeaderSize: HEADER_BYTES, headersTimeout: idle, connectionsCheckingInterval: Math.ceil(idle / 4) };
  const app = fastify({
    ...(tls ? { https: { ...tls.options, ...http, handshakeTimeout: idle } } : { http }),
    routerOptions: { ignoreDuplicateSlashes: true },
    trustProxy,
    bodyLimit: SMALL_BODY,
    requestTimeout: REQUEST_MS,
    // Frees what a client holds when it neither reads nor leaves.
    connectionTimeout: (Math.min(limits.waitSeconds + limits.querySeconds, 2_000_000) + 600) * 1000,
    logController: new LogController({ disableRequestLogging: true }),
    logger: {
      level,
      stream: log ?? standardError(),
      timestamp: () => `,"time":"${new Date().toISOString()}"`,
      formatters: { level: (label: string) => ({ level: label }) },
      // A library's error may carry the request that caused it, secrets and all.
      serializers: { err: ({ name, message, stack = '' }) => ({ type: name, message, stack }) },
    },
    frameworkErrors: (error, { url }, reply) =>
      void (url.startsWith('/iceberg/') ? sendIcebergError : sendError)(reply, error),
  }) as unknown as FastifyInstance;
  if (tls) app.server.prependListener('connection', () => tls.refresh(app.server as unknown as Server, app.log));
  recordRoutes(app);
  useExactJson(app);
  await app.register(cookie, { hook: false });
  app.decorate('limits', limits);
  addRequestHook(app, services);
  limitBodies(app, services);
  takeTurns(app, services);
  limitReplies(app, limits);
  await describeRoutes(app);
  app.setNotFoundHandler(() => {
    throw new HttpError('not_found', 'There is no such route. /api/docs lists them.');
  });
  for (const routes of ROUTES) await app.register((scope) => routes(scope, services));
  return app;
}
