import { timingSafeEqual } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import { decodeJwt } from 'jose';
import { HttpError } from '../errors.ts';
import type { Auth } from './auth.ts';
import { certifiedUser } from './certificates.ts';
import { COOKIE } from './sessions.ts';
import { type Identity, ISSUER, refusal } from './tokens.ts';

export interface Caller {
  readonly user: string | null;
  /** False for a cookie or certificate that another site's page may have caused to be sent. */
  readonly hasRights: boolean;
  /** The command line on this machine, which could open the store itself if the server did not hold it. */
  readonly isOperator?: boolean;
  /** Of one of the server's own tokens. */
  readonly session?: string;
  /** When what the caller showed runs out. */
  readonly expires?: number;
  /** Why a token in a header was not taken. */
  readonly refused?: HttpError;
}

export const NOBODY: Caller = { user: null, hasRights: false };

export function isSameSecret(a: string, b: string): boolean {
  const [left, right] = [Buffer.from(a), Buffer.from(b)];
  return left.length === right.length && timingSafeEqual(left, right);
}

export function cookieOf({ headers, server }: FastifyRequest, name: string): string | undefined {
  return headers.cookie ? server.parseCookie(headers.cookie)[name] : undefined;
}

export function bearerOf({ headers }: FastifyRequest): string | undefined {
  return /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
}

/** A cookie holds only the server's own tokens. */
async function ownTokenUser(token: string, { tokens }: Auth): Promise<Identity> {
  const { sub, exp, sid } = await tokens.verify(token);
  return { user: sub, expires: exp, session: sid };
}

function namesUsAsIssuer(token: string): boolean {
  try {
    return decodeJwt(token).iss === ISSUER;
  } catch {
    return true;
  }
}

/** The user of a token of this server or of its issuer, who has to be `wanted` if that is given. */
export async function tokenUser(token: string, auth: Auth, wanted?: string): Promise<Identity> {
  const { issuer } = auth;
  const identity = await (issuer && !namesUsAsIssuer(token) ? issuer.tokenUser(token) : ownTokenUser(token, auth));
  if (wanted && wanted !== identity.user) throw refusal("The token is another user's.");
  return identity;
}

/** What the browser says of the page that made a request. Other clients say nothing. */
export function siteOf({ headers, host }: FastifyRequest, publicUrl?: string): 'ours' | 'other' | 'unknown' {
  const { origin, 'sec-fetch-site': site } = headers;
  if (site) return site === 'same-origin' ? 'ours' : 'other';
  if (!origin) return 'unknown';
  if (publicUrl && origin === new URL(publicUrl).origin) return 'ours';
  return URL.canParse(origin) && new URL(origin).host === host ? 'ours' : 'other';
}

/**
 * Whether a cookie or certificate, which a browser sends automatically, gives a request its user's rights. No GET under
 * `/api` writes. Some of MetaCat's do, and a mere link makes a GET, so a browser's GET has no rights there.
 */
function carriesRights(request: FastifyRequest, by: 'cookie' | 'certificate', publicUrl?: string): boolean {
  const isGet = request.method === 'GET' || request.method === 'HEAD';
  if (isGet && request.routeOptions.url?.startsWith('/api/')) return true;
  const site = siteOf(request, publicUrl);
  return site === 'unknown' ? by === 'certificate' : site === 'ours' && !isGet;
}

function nobodyIfRefused(error: unknown): Caller {
  if (error instanceof HttpError && error.reason === 'unauthenticated') return { ...NOBODY, refused: error };
  throw error;
}

/** A token in a header decides alone. Otherwise a cookie counts, and then a certificate. */
export async function callerOf(request: FastifyRequest, auth: Auth): Promise<Caller> {
  const { settings, operatorSecret } = auth;
  const token = (request.headers['x-authentication-token'] as string | undefined) || bearerOf(request);
  if (token) {
    if (isSameSecret(token, operatorSecret)) return { user: null, hasRights: true, isOperator: true };
    return tokenUser(token, auth).then((identity) => ({ ...identity, hasRights: true }), nobodyIfRefused);
  }
  const ambient = async (by: 'cookie' | 'certificate', shown: Promise<Identity>): Promise<Caller | undefined> => {
    const identity = await shown.catch((error) => void nobodyIfRefused(error));
    return identity && { ...identity, hasRights: carriesRights(request, by, settings.url) };
  };
  const cookie = cookieOf(request, COOKIE);
  return (
    (cookie && (await ambient('cookie', ownTokenUser(cookie, auth)))) ||
    (settings.tls?.clientCa && (await ambient('certificate', certifiedUser(request, auth)))) ||
    NOBODY
  );
}
