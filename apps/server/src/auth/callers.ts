import { timingSafeEqual } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import { HttpError } from '../errors.ts';
import type { Services } from '../services.ts';
import { carriesRights } from './cross-site.ts';
import type { Claims } from './tokens.ts';

export const COOKIE = 'auth_token';

export interface Caller {
  readonly user: string | null;
  /** False for a cookie or certificate that another site's page may have caused to be sent. */
  readonly hasRights: boolean;
  /** The command line on this machine, which could open the store itself if the server did not hold it. */
  readonly isOperator?: boolean;
  /** Of one of the server's own tokens. */
  readonly claims?: Claims;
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

export async function holderOf(token: string, { tokens }: Services): Promise<Caller> {
  const claims = await tokens.verify(token);
  return { user: claims.sub, hasRights: true, claims, expires: claims.exp };
}

function unlessRefused(error: unknown): HttpError {
  if (error instanceof HttpError && error.reason === 'unauthenticated') return error;
  throw error;
}

/** A token in a header decides alone. Otherwise a cookie counts, and then a certificate. */
export async function callerOf(request: FastifyRequest, services: Services): Promise<Caller> {
  const { settings, operatorSecret } = services;
  const token = (request.headers['x-authentication-token'] as string | undefined) || bearerOf(request);
  if (token) {
    if (isSameSecret(token, operatorSecret)) return { user: null, hasRights: true, isOperator: true };
    return holderOf(token, services).catch((error) => ({ ...NOBODY, refused: unlessRefused(error) }));
  }
  const cookie = cookieOf(request, COOKIE);
  const holder = cookie && (await holderOf(cookie, services).catch(unlessRefused));
  if (holder && !(holder instanceof HttpError)) {
    return { ...holder, hasRights: carriesRights(request, 'cookie', settings.url) };
  }
  return NOBODY;
}
