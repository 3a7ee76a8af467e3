import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { siteOf, tokenUser } from '../auth/callers.ts';
import { certifiedUser } from '../auth/certificates.ts';
import { passwordUser } from '../auth/passwords.ts';
import { putSession, signIn } from '../auth/sessions.ts';
import {
  CALLBACK,
  failSingleSignOn,
  finishSingleSignOn,
  redeem,
  singleSignOnFailure,
  startSingleSignOn,
} from '../auth/single-sign-on.ts';
import type { Issued } from '../auth/tokens.ts';
import { HttpError } from '../errors.ts';
import { sendError } from '../json.ts';
import { OPEN } from '../route-config.ts';
import type { Services } from '../services.ts';
import { documented, done, nothing, typed } from './common.ts';
import { text, user } from './records.ts';

const TAG = 'signing in';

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
const singleSignOn = z.strictObject({
  next: z.string().max(1500).optional().describe('The path to come back to'),
  port: z.coerce.number().int().min(1024).max(65_535).optional().describe('Where a command line listens on 127.0.0.1'),
  challenge: z.string().length(43).optional().describe("With port: the SHA-256 of the command line's verifier"),
});
const me = z.object({
  user: user.nullable(),
  operator: z.literal(true).optional().describe("The command line in the server's own workspace"),
  methods: z.object({ password: z.boolean(), oidc: z.boolean(), certificate: z.boolean() }),
  requireSignIn: z.boolean(),
  singleSignOnFailure: text.optional().describe("Why this browser's last single sign-on failed"),
});

function tokenFor(request: FastifyRequest, services: Services, given: z.infer<typeof attempt>): Promise<Issued> {
  const { user, password, token, certificate, code, verifier } = given;
  if ([password, token, certificate, code].filter((one) => one !== undefined).length === 1) {
    if (token !== undefined) return signIn(request, services, 'token', tokenUser(token, services, user));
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
  app.get('/api/auth/me', { config: OPEN, schema: documented(TAG, 'Who is calling', me) }, async (request) => {
    const { caller } = request;
    if (caller.refused) throw caller.refused;
    return {
      user: (caller.user && (await registry.identities.user(caller.user))) || null,
      operator: caller.isOperator || undefined,
      methods: { password: true, oidc: Boolean(settings.oidc?.clientId), certificate: Boolean(settings.tls?.clientCa) },
      requireSignIn: settings.requireSignIn,
      singleSignOnFailure: singleSignOnFailure(request, services),
    };
  });
  app.post(
    '/api/auth/login',
    { config: OPEN, schema: { ...documented(TAG, 'Get a token', issued), body: attempt } },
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
    { config: OPEN, schema: documented(TAG, 'Revoke the token or cookie that comes with this', nothing) },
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
  const errorHandler = (error: unknown, { headers }: FastifyRequest, reply: FastifyReply): void => {
    if (headers.accept?.includes('text/html')) reply.redirect(failSingleSignOn(reply, services, error), 303);
    else sendError(reply, error);
  };
  app.get(
    '/api/auth/oidc/start',
    {
      schema: { tags: [TAG], summary: 'Send a browser to the OpenID issuer', querystring: singleSignOn },
      config: OPEN,
      errorHandler,
    },
    async (request, reply) => reply.redirect(await startSingleSignOn(reply, services, request.query)),
  );
  app.get(CALLBACK, { schema: { hide: true }, config: OPEN, errorHandler }, async (_, reply) =>
    reply.redirect(await finishSingleSignOn(reply, services)),
  );
}
