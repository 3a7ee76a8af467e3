import type { Audience } from '@cadastre/catalog/privacy/policy';
import { isLoopback } from '@cadastre/core/hosts';
import type { ServerSettings } from '@cadastre/workspace/settings/server';
import type { FastifyRequest } from 'fastify';

/** A proxy makes a server on loopback reachable, whether or not the settings name it. */
const FROM_PROXY = ['forwarded', 'via', 'x-forwarded-for', 'x-forwarded-host', 'x-forwarded-proto', 'x-real-ip'];

function isReachable({ host, url, trustProxy }: ServerSettings): boolean {
  return !isLoopback(host) || Boolean(trustProxy) || (url !== undefined && !isLoopback(new URL(url).hostname));
}

/** The audience of a visitor who comes directly and has not signed in. */
export const usualAudience = (settings: ServerSettings): Audience => (isReachable(settings) ? 'public' : 'member');

/** Those who have not signed in are the public, unless only this machine can reach the server. */
export function audienceOf({ caller, headers }: FastifyRequest, settings: ServerSettings): Audience {
  if (caller.user !== null || caller.isOperator) return 'member';
  return FROM_PROXY.some((name) => name in headers) ? 'public' : usualAudience(settings);
}
