import { createHash, randomBytes } from 'node:crypto';
import { clipped } from '@cadastre/core/text';
import type { FastifyReply, FastifyRequest } from 'fastify';
import * as openid from 'openid-client';
import { failureOf, HttpError } from '../errors.ts';
import type { Auth } from './auth.ts';
import { cookieOf, isSameSecret } from './callers.ts';
import type { Issuer } from './issuer.ts';
import { localPath, putCookie, putSession, signIn } from './sessions.ts';
import { type Identity, now, refusal } from './tokens.ts';

// OpenID Connect's authorization code flow, with PKCE, state and nonce.

export const CALLBACK = '/api/auth/oidc/callback';
const COOKIE = { name: 'auth_flow', path: '/api/auth/oidc' };
const FAILURE_COOKIE = { name: 'auth_failure', path: '/api/auth/me' };
const FLOW_SECONDS = 600;
const CODE_SECONDS = 60;

/** Where the browser goes at the end: to a path here, or to the port of a command line that holds a PKCE verifier. */
interface Destination {
  readonly next?: string;
  readonly port?: number;
  readonly challenge?: string;
}

/** The browser keeps this in a signed cookie, so that starting stores nothing and any server can finish. */
type Flow = Destination & { readonly state: string; readonly until: number };

const hashOf = (text: string): string => createHash('sha256').update(text).digest('base64url');

/** The user of a one-time code that was sent to a command line. */
export async function redeem(code: string, verifier: string, { registry }: Auth): Promise<Identity> {
  const user = await registry.shared.take(`auth:code:${hashOf(`${code} ${hashOf(verifier)}`)}`);
  if (!user) throw refusal('The code is old or was used.');
  return { user };
}

function putSigned(reply: FastifyReply, auth: Auth, { name, path }: typeof COOKIE, value: unknown): void {
  const body = Buffer.from(JSON.stringify(value)).toString('base64url');
  putCookie(reply, auth, [name, `${body}.${auth.tokens.hmac(name, body)}`], { path, maxAge: FLOW_SECONDS });
}

function readSigned<T>(request: FastifyRequest, { tokens }: Auth, { name }: typeof COOKIE): T | undefined {
  const [body, signature = ''] = cookieOf(request, name)?.split('.') ?? [];
  if (!body || !isSameSecret(signature, tokens.hmac(name, body))) return undefined;
  return JSON.parse(Buffer.from(body, 'base64url').toString());
}

function flowOf(request: FastifyRequest, auth: Auth): Flow {
  const flow = readSigned<Flow>(request, auth, COOKIE);
  if (flow && flow.until > now()) return flow;
  throw refusal('This sign-in was not started in this browser, or took too long.');
}

function issuerOf({ issuer }: Auth): Issuer {
  if (issuer?.settings.clientId) return issuer;
  throw new HttpError('not_found', 'This server has no single sign-on. It needs server.oidc.clientId.');
}

function callbackOf({ protocol, host }: FastifyRequest, { settings }: Auth): URL {
  return new URL(CALLBACK, settings.url ?? `${protocol}://${host}`);
}

function checksOf(
  { state }: Flow,
  { tokens }: Auth,
): Record<'expectedState' | 'expectedNonce' | 'pkceCodeVerifier', string> {
  return {
    expectedState: state,
    expectedNonce: tokens.hmac('oidc nonce', state),
    pkceCodeVerifier: tokens.hmac('verifier', state) + tokens.hmac('verifier 2', state),
  };
}

async function exchangeCode(request: FastifyRequest, flow: Flow, auth: Auth): Promise<Identity> {
  const issuer = issuerOf(auth);
  const { client } = await issuer.discover();
  const url = Object.assign(callbackOf(request, auth), { search: request.url.replace(/^[^?]*/, '') });
  const granted = await openid.authorizationCodeGrant(client, url, checksOf(flow, auth)).catch((error) => {
    if (error instanceof TypeError) throw issuer.unreachable(error);
    // To a secret in a header, an issuer may answer with a challenge and no body.
    if (error.error === 'invalid_client' || error instanceof openid.WWWAuthenticateChallengeError)
      throw issuer.unreachable(
        'it refuses this client. Check clientId, clientSecret and tokenEndpointAuthMethod under server.oidc',
      );
    throw refusal(`The issuer did not confirm this sign-in (${error.error ?? error.message}).`);
  });
  const claims = granted.claims() as openid.IDToken;
  // An issuer may keep all but the subject out of its ID tokens.
  const { userClaim, createUsers } = issuer.settings;
  const needsMore = (createUsers || !(userClaim in claims)) && client.serverMetadata().userinfo_endpoint;
  const more = needsMore ? await openid.fetchUserInfo(client, granted.access_token, claims.sub).catch(() => ({})) : {};
  return { user: await issuer.userOf({ ...more, ...claims }) };
}

/** Sets the flow's cookie, and gives the issuer's URL to send the browser to. */
export async function startSingleSignOn(reply: FastifyReply, auth: Auth, destination: Destination): Promise<string> {
  const issuer = issuerOf(auth);
  if (!destination.port !== !destination.challenge) throw new HttpError('invalid', 'Give both port and challenge.');
  const flow = { ...destination, state: openid.randomState(), until: now() + FLOW_SECONDS };
  const { expectedNonce, pkceCodeVerifier } = checksOf(flow, auth);
  const url = openid.buildAuthorizationUrl((await issuer.discover()).client, {
    redirect_uri: callbackOf(reply.request, auth).href,
    scope: issuer.settings.scope,
    state: flow.state,
    nonce: expectedNonce,
    code_challenge: hashOf(pkceCodeVerifier),
    code_challenge_method: 'S256',
  });
  putSigned(reply, auth, COOKIE, flow);
  return url.href;
}

/** Signs in the browser that has come back, or makes a code for its command line. Gives where the browser goes next. */
export async function finishSingleSignOn(reply: FastifyReply, auth: Auth): Promise<string> {
  const { request } = reply;
  const flow = flowOf(request, auth);
  putCookie(reply, auth, [COOKIE.name, ''], { path: COOKIE.path, maxAge: 0 });
  const identity = exchangeCode(request, flow, auth);
  if (!flow.port) {
    putSession(reply, auth, await signIn(request, auth, 'oidc', identity));
    return localPath(flow.next);
  }
  const [{ user }, code] = [await identity, randomBytes(24).toString('base64url')];
  await auth.registry.shared.put(`auth:code:${hashOf(`${code} ${flow.challenge}`)}`, user, CODE_SECONDS);
  return `http://127.0.0.1:${flow.port}/?code=${code}`;
}

/**
 * Gives the sign-in page for a browser whose single sign-on failed. The reason goes in a signed cookie, since in the URL
 * anyone who writes a link could put words on that page. A command line that is waiting hears of the failure first,
 * and sends the browser on to that page.
 */
export function failSingleSignOn(reply: FastifyReply, auth: Auth, error: unknown): string {
  const { request } = reply;
  const { reason, message } = failureOf(error);
  if (reason === 'internal') reply.log.error({ err: error }, 'fault');
  // A refusal of the URL quotes it.
  putSigned(reply, auth, FAILURE_COOKIE, reason === 'invalid' ? 'The link is not valid.' : clipped(message, 500));
  const isCallback = request.routeOptions.url === CALLBACK;
  const { next, port } = ((isCallback ? readSigned(request, auth, COOKIE) : request.query) ?? {}) as Destination;
  // A link's port is any text until its schema has passed it.
  if (typeof port === 'number') return `http://127.0.0.1:${port}/?failed`;
  const place = localPath(String(next)).slice(1);
  return `/#/sign-in?${new URLSearchParams({ failed: 'true', ...(place && { next: place }) })}`;
}

/** Why this browser's last single sign-on failed. */
export function singleSignOnFailure(request: FastifyRequest, auth: Auth): string | undefined {
  return readSigned<string>(request, auth, FAILURE_COOKIE);
}
