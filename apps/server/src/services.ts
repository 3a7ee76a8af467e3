import { type ServedCatalog, servedCatalogs } from '@cadastre/operations/served/catalog';
import type { Registry, RegistryApi } from '@cadastre/registry/api';
import type { ServerSettings } from '@cadastre/workspace/settings/server';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { FastifyRequest } from 'fastify';
import { audienceOf, usualAudience } from './audience.ts';
import { type Auth, openAuth } from './auth/auth.ts';
import type { Caller } from './auth/callers.ts';
import { Metrics } from './monitoring.ts';
import { type OpenRequest, OpenRequests } from './requests.ts';

declare module 'fastify' {
  interface FastifyRequest {
    caller: Caller;
    state: OpenRequest;
  }
  interface FastifyInstance {
    limits: ServerSettings['limits'];
  }
}

/** What every group of routes is given. */
export interface Services extends Auth {
  readonly workspace: Workspace;
  readonly requests: OpenRequests;
  /** The catalog, with only what the caller may be given. */
  catalogFor(request: FastifyRequest): ServedCatalog;
  /** Reads the catalog ahead of the first request. A failure is left for that request to meet and report. */
  preloadCatalog(): Promise<unknown>;
  /** The registry with the caller's rights. A cookie gives none to write unless the request is from our own pages. */
  registryFor(request: FastifyRequest): RegistryApi;
  /** Fires when the client goes away, the server stops, or the time allowed for a query is up. */
  signalOf(request: FastifyRequest): AbortSignal;
}

export async function openServices(
  workspace: Workspace,
  registry: Registry,
  settings: ServerSettings,
): Promise<Services> {
  const requests = new OpenRequests(settings.limits.querySeconds);
  const catalogs = servedCatalogs(workspace);
  return {
    ...(await openAuth(workspace, registry, settings, new Metrics(() => requests.size))),
    workspace,
    requests,
    catalogFor: (request) => catalogs(audienceOf(request, settings)),
    preloadCatalog: () =>
      catalogs(usualAudience(settings))
        .snapshot()
        .catch(() => undefined),
    registryFor(request) {
      const { isOperator, hasRights, user } = request.caller;
      if (isOperator) return registry;
      return registry.as(hasRights ? user : null, { isPublic: audienceOf(request, settings) === 'public' });
    },
    signalOf: (request) => request.state.timed(),
  };
}
