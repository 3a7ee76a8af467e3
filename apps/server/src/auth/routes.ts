import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { documented, done, nothing, typed } from '../api/common.ts';
import { text, user } from '../api/records.ts';
import { HttpError } from '../errors.ts';
import type { Services } from '../services.ts';
import { certifiedUser } from '../x509/holder.ts';
import { holderOf } from './callers.ts';
import { siteOf } from './cross-site.ts';
import { passwordUser } from './passwords.ts';
import { putSession, signIn } from './sessions.ts';
import { redeem } from './single-sign-on.ts';
import type { Issued } from './tokens.ts';

const TAG = 'signing in';
export const SIGN_IN_ROUTE = { config: { open: true }, bodyLimit: 64 * 1024 };

const attempt = z.strictObject({
  user: text.optional(),
  password: text.optional().describe("With user: the registry's password, or else LDAP's"),
  token: text.optional().describe('A token of this server or of its OpenID issuer'),
  certificate: z.literal(true).optional().describe("Use the connection's client certificate"),
  verifier: text.optional().describe('With code: ends the single sign-on of a command line'),
  code: text.optional(),
  cookie: z.boolean().optional().describe('Set a cookie, and leave the token out of the reply'),
});
const issued = z.object({ user: text, token: text.optional(), expires: z.number() });
const me = z.object({
  user: user.nullable(),
  operator: z.literal(true).optional().describe("The command line in the server's own workspace"),
  methods: z.object({ password: z.boolean(), oidc: z.boolean(), certificate: z.boolean() }),
  requireSignIn: z.boolean(),
});

function tokenFor(request: FastifyRequest, services: Services, given: z.infer<typeof attempt>): Promise<Issued> {
  const { user, password, token, certificate, code, verifier } = given;
  if ([password, token, certificate, code].filter((one) => one !== undefined).length === 1) {
    if (token !== undefined) return signIn(request, services, 'token', holderOf(token, services, user));
    if (certificate) return signIn(request, services, 'certificate', certifiedUser(request, services, user));
    if (code !== undefined) return signIn(request, services, 'oidc', redeem(code, verifier ?? '', services));
    if (user !== undefined)
      return signIn(request, services, 'password', passwordUser(request, services, user, password ?? ''));
  }
  throw new HttpError('invalid', 'Give a user and a password, or a token, or certificate: true.');
}

export async function signInRoutes(scope: FastifyInstance, services: Services): Promise<void> {
  const [app, { settings, registry, tokens }] = [typed(scope), services];
  const refuseOtherSites = (request: FastifyRequest): void => {
    if (siteOf(request, settings.url) === 'other')
      throw new HttpError('forbidden', "Use this server's own pages for this.");
  };
  app.get('/api/auth/me', { ...SIGN_IN_ROUTE, schema: documented(TAG, 'Who is calling', me) }, async ({ caller }) => {
    if (caller.refused) throw caller.refused;
    return {
      user: (caller.user && (await registry.identities.user(caller.user))) || null,
      operator: caller.isOperator || undefined,
      methods: { password: true, oidc: Boolean(settings.oidc?.clientId), certificate: Boolean(settings.tls?.clientCa) },
      requireSignIn: settings.requireSignIn,
    };
  });
  app.post(
    '/api/auth/login',
    { ...SIGN_IN_ROUTE, schema: { ...documented(TAG, 'Get a token', issued), body: attempt } },
    async (request, reply) => {
      refuseOtherSites(request);
      const made = await tokenFor(request, services, request.body);
      if (!request.body.cookie) return made;
      putSession(reply, services, made);
      return { user: made.user, expires: made.expires };
    },
  );
  app.post(
    '/api/auth/logout',
    { ...SIGN_IN_ROUTE, schema: documented(TAG, 'Revoke the token or cookie that comes with this', nothing) },
    async (request, reply) => {
      refuseOtherSites(request);
      const { user, session, expires = 0 } = request.caller;
      if (user && !session && request.headers.authorization) {
        throw new HttpError('invalid', "This token is the issuer's, and only the issuer can end it.");
      }
      if (session) await tokens.revoke(session, expires);
      putSession(reply, services);
      return done();
    },
  );
}
