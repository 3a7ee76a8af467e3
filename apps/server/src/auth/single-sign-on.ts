import { createHash, randomBytes } from 'node:crypto';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import * as openid from 'openid-client';
import { z } from 'zod';
import { typed } from '../api/common.ts';
import { HttpError } from '../errors.ts';
import type { Services } from '../services.ts';
import { cookieOf, isSameSecret } from './callers.ts';
import type { Issuer } from './issuer.ts';
import { localPath, type Proof, putCookie, putSession, signIn } from './sessions.ts';
import { now, refusal } from './tokens.ts';

const [START, CALLBACK] = ['/api/auth/oidc/start', '/api/auth/oidc/callback'];
const COOKIE = { name: 'auth_flow', path: '/api/auth/oidc' };
const FLOW_SECONDS = 600;
const CODE_SECONDS = 60;

const start = z.strictObject({
  next: z.string().max(1500).optional().describe('The path to come back to'),
  port: z.coerce.number().int().min(1024).max(65_535).optional().describe('Where a command line listens on 127.0.0.1'),
  challenge: z.string().length(43).optional().describe("With port: the SHA-256 of the command line's verifier"),
});

/** The browser keeps this, sealed, so that starting stores nothing and any server can finish. */
type Flow = z.infer<typeof start> & { readonly state: string; readonly until: number };

const hashOf = (text: string): string => createHash('sha256').update(text).digest('base64url');

/** The user of a one-time code that was sent to a command line. */
export async function redeem(code: string, verifier: string, { registry }: Services): Promise<Proof> {
  const user = await registry.shared.take(`auth:code:${hashOf(`${code} ${hashOf(verifier)}`)}`);
  if (!user) throw refusal('The code is old or was used.');
  return { user };
}

function flowOf(request: FastifyRequest, { tokens }: Services): Flow {
  const [body = '', seal = ''] = cookieOf(request, COOKIE.name)?.split('.') ?? [];
  const flow: Flow | false =
    isSameSecret(seal, tokens.seal('flow', body)) && JSON.parse(Buffer.from(body, 'base64url').toString());
  if (flow && flow.until > now()) return flow;
  throw refusal('This sign-in was not started in this browser, or took too long.');
}

/** The authorization code flow, with PKCE, state and nonce. */
export async function singleSignOnRoutes(scope: FastifyInstance, services: Services): Promise<void> {
  const { settings, tokens, registry } = services;
  const issuerOrRefuse = (): Issuer => {
    if (services.issuer?.settings.clientId) return services.issuer;
    throw new HttpError('not_found', 'This server has no single sign-on. It needs server.oidc.clientId.');
  };
  const callbackOf = ({ protocol, host }: FastifyRequest): URL =>
    new URL(CALLBACK, settings.url ?? `${protocol}://${host}`);
  const checksOf = ({ state }: Flow) => ({
    expectedState: state,
    expectedNonce: tokens.seal('oidc nonce', state),
    pkceCodeVerifier: tokens.seal('verifier', state) + tokens.seal('verifier 2', state),
  });
  const finish = async (request: FastifyRequest, flow: Flow): Promise<Proof> => {
    const issuer = issuerOrRefuse();
    const { client } = await issuer.discover();
    const url = Object.assign(callbackOf(request), { search: request.url.replace(/^[^?]*/, '') });
    const granted = await openid.authorizationCodeGrant(client, url, checksOf(flow)).catch((error) => {
      if (error instanceof TypeError) throw issuer.unreachable(error);
      throw refusal(`The issuer did not confirm this sign-in (${error.error ?? error.message}).`);
    });
    const claims = granted.claims() as openid.IDToken;
    // An issuer may keep all but the subject out of its ID tokens.
    const { userClaim, createUsers } = issuer.settings;
    const needsMore = (createUsers || !(userClaim in claims)) && client.serverMetadata().userinfo_endpoint;
    const more = needsMore
      ? await openid.fetchUserInfo(client, granted.access_token, claims.sub).catch(() => ({}))
      : {};
    return { user: await issuer.userOf({ ...more, ...claims }) };
  };

  const schema = { tags: ['signing in'], summary: 'Send a browser to the OpenID issuer', querystring: start };
  typed(scope).get(START, { schema, config: { open: true } }, async (request, reply) => {
    const issuer = issuerOrRefuse();
    if (!request.query.port !== !request.query.challenge)
      throw new HttpError('invalid', 'Give both port and challenge.');
    const flow = { ...request.query, state: openid.randomState(), until: now() + FLOW_SECONDS };
    const { expectedNonce, pkceCodeVerifier } = checksOf(flow);
    const url = openid.buildAuthorizationUrl((await issuer.discover()).client, {
      redirect_uri: callbackOf(request).href,
      scope: issuer.settings.scope,
      state: flow.state,
      nonce: expectedNonce,
      code_challenge: hashOf(pkceCodeVerifier),
      code_challenge_method: 'S256',
    });
    const body = Buffer.from(JSON.stringify(flow)).toString('base64url');
    putCookie(reply, services, [COOKIE.name, `${body}.${tokens.seal('flow', body)}`], {
      path: COOKIE.path,
      maxAge: FLOW_SECONDS,
    });
    return reply.redirect(url.href);
  });

  scope.get(CALLBACK, { schema: { hide: true }, config: { open: true } }, async (request, reply) => {
    const flow = flowOf(request, services);
    putCookie(reply, services, [COOKIE.name, ''], { path: COOKIE.path, maxAge: 0 });
    if (!flow.port) {
      putSession(reply, services, await signIn(request, services, 'oidc', finish(request, flow)));
      return reply.redirect(localPath(flow.next));
    }
    const [{ user }, code] = [await finish(request, flow), randomBytes(24).toString('base64url')];
    await registry.shared.put(`auth:code:${hashOf(`${code} ${flow.challenge}`)}`, user, CODE_SECONDS);
    return reply.redirect(`http://127.0.0.1:${flow.port}/?code=${code}`);
  });
}
