import { randomBytes } from 'node:crypto';
import type { Registry } from '@cadastre/registry/api';
import type { ServerSettings } from '@cadastre/workspace/settings/server';
import type { Workspace } from '@cadastre/workspace/workspace';
import { Attempts } from './auth/attempts.ts';
import type { Caller } from './auth/callers.ts';
import { Issuer } from './auth/issuer.ts';
import { Directory } from './auth/ldap.ts';
import { Tokens } from './auth/tokens.ts';
import type { ServerContext } from './context.ts';
import { Metrics } from './metrics.ts';
import { OpenRequests } from './requests.ts';
import { Tls } from './tls.ts';

declare module 'fastify' {
  interface FastifyRequest {
    caller: Caller;
  }
  interface FastifyContextConfig {
    /** It answers callers who have not signed in, even where reading needs that. */
    open?: boolean;
    /** The limit on a query's time does not hold. */
    untimed?: boolean;
  }
}

/** The context, and what only the server's own routes need. */
export interface Services extends ServerContext {
  readonly settings: ServerSettings;
  readonly tokens: Tokens;
  readonly attempts: Attempts;
  readonly tls?: Tls;
  readonly directory?: Directory;
  readonly issuer?: Issuer;
  readonly requests: OpenRequests;
  readonly metrics: Metrics;
  /** Made anew at each start. */
  readonly operatorSecret: string;
}

export async function openServices(
  workspace: Workspace,
  registry: Registry,
  settings: ServerSettings,
): Promise<Services> {
  const requests = new OpenRequests(settings.limits.querySeconds);
  return {
    workspace,
    registry,
    settings,
    requests,
    tls: settings.tls && new Tls(workspace, settings.tls),
    directory: settings.ldap && new Directory(workspace, settings.ldap),
    issuer: settings.oidc && new Issuer(workspace, registry, settings.oidc),
    attempts: new Attempts(registry.shared, settings.limits),
    tokens: await Tokens.open(registry, settings.tokenHours),
    metrics: new Metrics(() => requests.size),
    operatorSecret: randomBytes(32).toString('base64url'),
    userOf: ({ caller }) => caller.user,
    registryFor: ({ caller }) => (caller.isOperator ? registry : registry.as(caller.hasRights ? caller.user : null)),
    signalOf: (request) => requests.signalOf(request),
  };
}
