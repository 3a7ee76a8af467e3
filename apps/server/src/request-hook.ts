import { isIP } from 'node:net';
import { isLoopback } from '@cadastre/client/address';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { callerOf, NOBODY } from './auth/callers.ts';
import { HttpError } from './errors.ts';
import type { Services } from './services.ts';

const HEADERS = { 'x-content-type-options': 'nosniff', 'x-frame-options': 'DENY', 'referrer-policy': 'same-origin' };
/** Everything else is the web app's files, health, or signing in. */
const DATA = /^\/(api\/(?!docs)|data(\/|$)|metrics$)/;
const CLIENT_CLOSED = 499;

/** A site can point its own name at 127.0.0.1, and its pages could then read a server that is meant to be private. */
function refuseDnsRebinding({ hostname }: FastifyRequest, { settings }: Services): void {
  const name = hostname.toLowerCase();
  if (!isLoopback(settings.host) || settings.trustProxy || settings.tls) return;
  if (!name || isLoopback(name) || isIP(name) || (settings.url && name === new URL(settings.url).hostname)) return;
  throw new HttpError('forbidden', 'This server answers to localhost only. To use another name, set server.url.');
}

/** What happens around every request: who is calling, whether they may read, the log and the metrics. */
export function addRequestHook(app: FastifyInstance, services: Services): void {
  const { requests, metrics, settings } = services;
  app.decorateRequest('caller');
  app.addHook('onRequest', async (request, reply) => {
    const { url: route = 'none', config } = request.routeOptions;
    const [began, { method, ip }] = [performance.now(), request];
    request.caller = NOBODY;
    requests.begin(request);
    reply.raw.once('close', () => {
      const status = reply.raw.writableEnded ? reply.statusCode : CLIENT_CLOSED;
      const ms = Math.round((performance.now() - began) * 10) / 10;
      requests.end(request, status !== CLIENT_CLOSED);
      metrics.requests.observe({ method, route, status }, ms / 1000);
      // The route and not the URL, whose query may hold a code or a token.
      const line = { method, route, status, ms, user: request.caller.user, ip };
      request.log[route === '/healthz' && status === 200 ? 'debug' : 'info'](line, 'request');
    });
    reply.headers(HEADERS);
    refuseDnsRebinding(request, services);
    const isData = DATA.test(route);
    if (!isData && !route.startsWith('/auth/')) return;
    reply.header('cache-control', 'no-store');
    request.caller = await callerOf(request, services);
    const { user, isOperator, refused } = request.caller;
    if (!isData || config.open || user || isOperator) return;
    // MetaCat's client goes on sending a token that has expired, and expects to read.
    if (refused && (settings.requireSignIn || !route.startsWith('/data'))) throw refused;
    if (settings.requireSignIn) throw new HttpError('unauthenticated', 'Sign in to read from this server.');
  });
}
