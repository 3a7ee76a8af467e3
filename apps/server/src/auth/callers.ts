import { timingSafeEqual } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import { decodeJwt } from 'jose';
import { HttpError } from '../errors.ts';
import type { Services } from '../services.ts';
import { certifiedUser } from '../x509/holder.ts';
import { carriesRights } from './cross-site.ts';
import type { Proof } from './sessions.ts';
import { ISSUER, refusal } from './tokens.ts';

export const COOKIE = 'auth_token';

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
async function ownHolder(token: string, { tokens }: Services): Promise<Proof> {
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
export async function holderOf(token: string, services: Services, wanted?: string): Promise<Proof> {
  const { issuer } = services;
  const proof = await (issuer && !namesUsAsIssuer(token) ? issuer.holderOf(token) : ownHolder(token, services));
  if (wanted && wanted !== proof.user) throw refusal("The token is another user's.");
  return proof;
}

function nobodyIfRefused(error: unknown): Caller {
  if (error instanceof HttpError && error.reason === 'unauthenticated') return { ...NOBODY, refused: error };
  throw error;
}

/** A token in a header decides alone. Otherwise a cookie counts, and then a certificate. */
export async function callerOf(request: FastifyRequest, services: Services): Promise<Caller> {
  const { settings, operatorSecret } = services;
  const token = (request.headers['x-authentication-token'] as string | undefined) || bearerOf(request);
  if (token) {
    if (isSameSecret(token, operatorSecret)) return { user: null, hasRights: true, isOperator: true };
    return holderOf(token, services).then((proof) => ({ ...proof, hasRights: true }), nobodyIfRefused);
  }
  const unasked = async (by: 'cookie' | 'certificate', shown: Promise<Proof>): Promise<Caller | undefined> => {
    const proof = await shown.catch((error) => void nobodyIfRefused(error));
    return proof && { ...proof, hasRights: carriesRights(request, by, settings.url) };
  };
  const cookie = cookieOf(request, COOKIE);
  return (
    (cookie && (await unasked('cookie', ownHolder(cookie, services)))) ||
    (settings.tls?.clientCa && (await unasked('certificate', certifiedUser(request, services)))) ||
    NOBODY
  );
}
