import * as z from 'zod/mini';
import { flag, matching, maybeText, someTexts, text } from './parts.ts';

const upTo = (most: number, usual: number) => z._default(z.number().check(z.positive(), z.maximum(most)), usual);
const seconds = (usual: number) => upTo(2_000_000, usual);
const whole = (usual: number) => z._default(z.int().check(z.positive()), usual);
const httpUrl = text.check(
  z.refine((url) => /^https?:\/\/[^\s?#@]+$/i.test(url) && URL.canParse(url), 'Give an http(s) URL.'),
);
const oneOrMore = z.optional(
  z.union([
    z.pipe(
      text,
      z.transform((one) => [one]),
    ),
    someTexts,
  ]),
);

const ldapSearch = z.strictObject({
  base: text,
  filter: z._default(matching(/\{user\}/, 'Put {user} where the name goes, as in (uid={user}).'), '(uid={user})'),
  bindDn: maybeText,
  bindPassword: maybeText,
});

const ldap = z
  .strictObject({
    url: matching(/^ldaps?:\/\/\S+$/i, 'Give ldaps://host or ldap://host.'),
    startTls: flag(false),
    ca: maybeText,
    userDn: z.optional(matching(/\{user\}/, 'Put {user} where the name goes, as in uid={user},dc=example,dc=org.')),
    search: z.optional(ldapSearch),
    createUsers: flag(false),
  })
  .check(z.refine(({ userDn, search }) => !userDn !== !search, 'Give either userDn or search.'));

const oidc = z
  .strictObject({
    issuer: httpUrl,
    clientId: maybeText,
    clientSecret: maybeText,
    tokenEndpointAuthMethod: z.optional(z.enum(['client_secret_basic', 'client_secret_post'])),
    scope: z._default(text, 'openid profile email'),
    audience: oneOrMore,
    userClaim: z._default(text, 'sub'),
    createUsers: flag(false),
  })
  .check(z.refine(({ clientId, audience }) => clientId ?? audience, 'Give clientId, audience or both.'))
  .check(
    z.refine(
      ({ tokenEndpointAuthMethod, clientSecret }) => !tokenEndpointAuthMethod || clientSecret,
      'tokenEndpointAuthMethod says how clientSecret is sent. Give both, or leave it out.',
    ),
  );

const limits = z.strictObject({
  bodyMegabytes: upTo(500, 64),
  querySeconds: seconds(300),
  idleSeconds: seconds(60),
  waitSeconds: seconds(240),
  requestsPerSecond: upTo(1_000_000, 2000),
  openRequests: whole(10_000),
  openQueries: whole(16),
  callerMegabytes: upTo(1_000_000, 512),
  signInAttempts: whole(10),
  signInSeconds: seconds(300),
  shutdownSeconds: seconds(10),
});

export const server = z.strictObject({
  host: z._default(text, '127.0.0.1'),
  port: z._default(z.int().check(z.minimum(0), z.maximum(65_535)), 8080),
  url: z.optional(
    httpUrl.check(z.refine((url) => !URL.canParse(url) || new URL(url).pathname === '/', 'Leave out the path.')),
  ),
  trustProxy: oneOrMore,
  requireSignIn: flag(false),
  tokenHours: upTo(87_840, 168),
  log: z._default(z.enum(['debug', 'info', 'warn', 'error', 'silent']), 'info'),
  tls: z.optional(z.strictObject({ cert: text, key: text, clientCa: oneOrMore, crl: oneOrMore })),
  digest: z.optional(z.strictObject({ realm: matching(/^[\w .@/-]+$/, 'Use letters, digits and _ . @ / -.') })),
  ldap: z.optional(ldap),
  oidc: z.optional(oidc),
  iceberg: z.optional(z.strictObject({ location: text })),
  limits: z.prefault(limits, {}),
});

export type ServerSettings = z.infer<typeof server>;
