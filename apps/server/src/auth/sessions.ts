import type { FastifyReply, FastifyRequest } from 'fastify';
import { failureOf } from '../errors.ts';
import type { Services } from '../services.ts';
import { COOKIE } from './callers.ts';
import { type Issued, now } from './tokens.ts';

/** What a way of signing in has shown. */
export interface Proof {
  readonly user: string;
  /** The new token does not outlast this. */
  readonly expires?: number;
  /** Of the token that was shown. Revoking either revokes both. */
  readonly session?: string;
}

/** Gives a token for a proof, and counts and logs the attempt. A name that failed is not logged: it may be a password. */
export async function signIn(
  request: FastifyRequest,
  { tokens, metrics }: Services,
  method: 'password' | 'digest' | 'token' | 'certificate' | 'oidc',
  proof: Promise<Proof>,
): Promise<Issued> {
  try {
    const { user, expires, session } = await proof;
    const issued = await tokens.issue(user, expires, session);
    metrics.signIns.inc({ method, outcome: 'accepted' });
    request.log.info({ by: method, user, ip: request.ip }, 'signed in');
    return issued;
  } catch (error) {
    const { reason } = failureOf(error);
    metrics.signIns.inc({ method, outcome: reason === 'unauthenticated' ? 'refused' : reason });
    request.log.warn({ by: method, reason, ip: request.ip }, 'sign-in failed');
    throw error;
  }
}

export function putCookie(
  reply: FastifyReply,
  { settings }: Services,
  [name, value]: readonly [string, string],
  options: { path: string; maxAge: number },
): void {
  const secure = reply.request.protocol === 'https' || /^https:/i.test(settings.url ?? '');
  reply.header(
    'set-cookie',
    reply.server.serializeCookie(name, value, { httpOnly: true, sameSite: 'lax', secure, ...options }),
  );
}

/** Without a token, removes the cookie. */
export function putSession(reply: FastifyReply, services: Services, issued?: Issued): void {
  const maxAge = issued ? Math.floor(issued.expires - now()) : 0;
  putCookie(reply, services, [COOKIE, issued?.token ?? ''], { path: '/', maxAge });
}

/** A path on this server to send a browser to. Anything else becomes the start page. */
export function localPath(path: string | undefined): string {
  const base = 'http://here.invalid';
  if (!path?.startsWith('/') || !URL.canParse(path, base)) return '/';
  const { origin, pathname, search, hash } = new URL(path, base);
  return origin === base && !pathname.startsWith('//') ? pathname + search + hash : '/';
}
