import type { Registry, RegistryApi } from '@cadastre/registry/api';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { FastifyRequest } from 'fastify';

/** What every group of routes is given. */
export interface ServerContext {
  readonly workspace: Workspace;
  /** With every right. Routes use `registryFor`. */
  readonly registry: Registry;
  /** The user whose valid token, certificate or cookie came with the request, or null. */
  userOf(request: FastifyRequest): string | null;
  /** The registry with the caller's rights. A cookie gives none to write unless the request is from our own pages. */
  registryFor(request: FastifyRequest): RegistryApi;
  /** Fires when the client goes away, the server stops, or the time allowed for a query is up. */
  signalOf(request: FastifyRequest): AbortSignal;
}
