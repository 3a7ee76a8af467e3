import { z } from 'zod';

const text = z.string().min(1);
const seconds = z.number().positive().max(2_000_000);
const httpUrl = text.refine((url) => /^https?:\/\/[^\s?#@]+$/i.test(url) && URL.canParse(url), 'Give an http(s) URL.');
const oneOrMore = z.union([text.transform((one) => [one]), z.array(text).min(1)]);

const ldap = z.strictObject({
  url: text.regex(/^ldaps?:\/\/\S+$/i, 'Give ldaps://host or ldap://host.'),
  startTls: z.boolean().default(false),
  /** A PEM file of the authorities that sign the directory's certificate. */
  ca: text.optional(),
  userDn: text.regex(/\{user\}/, 'Put {user} where the name goes, as in uid={user},dc=example,dc=org.').optional(),
  search: z
    .strictObject({
      base: text,
      filter: text.regex(/\{user\}/, 'Put {user} where the name goes, as in (uid={user}).').default('(uid={user})'),
      bindDn: text.optional(),
      bindPassword: text.optional(),
    })
    .optional(),
  createUsers: z.boolean().default(false),
});

const oidc = z.strictObject({
  issuer: httpUrl,
  /** With this, browsers can sign in. */
  clientId: text.optional(),
  clientSecret: text.optional(),
  scope: text.default('openid profile email'),
  /** With this, the issuer's tokens for this audience are taken as bearer tokens. */
  audience: oneOrMore.optional(),
  userClaim: text.default('sub'),
  createUsers: z.boolean().default(false),
});

export const serverSchema = z.strictObject({
  host: text.default('127.0.0.1'),
  port: z.int().min(0).max(65_535).default(8080),
  /** Where clients reach the server, if that is not where it listens. */
  url: httpUrl.refine((url) => !URL.canParse(url) || new URL(url).pathname === '/', 'Leave out the path.').optional(),
  /** Addresses or ranges of the proxies whose X-Forwarded headers are believed. */
  trustProxy: oneOrMore.optional(),
  requireSignIn: z.boolean().default(false),
  tokenHours: z.number().positive().max(87_840).default(168),
  log: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  tls: z.strictObject({ cert: text, key: text, clientCa: oneOrMore.optional(), crl: oneOrMore.optional() }).optional(),
  digest: z.strictObject({ realm: z.string().regex(/^[\w .@/-]+$/, 'Use letters, digits and _ . @ / -.') }).optional(),
  ldap: ldap.refine(({ userDn, search }) => !userDn !== !search, 'Give either userDn or search.').optional(),
  oidc: oidc.refine(({ clientId, audience }) => clientId ?? audience, 'Give clientId, audience or both.').optional(),
  limits: z
    .strictObject({
      bodyMegabytes: z.number().positive().max(500).default(64),
      querySeconds: seconds.default(300),
      signInAttempts: z.int().positive().default(10),
      signInSeconds: seconds.default(300),
      shutdownSeconds: seconds.default(10),
    })
    .prefault({}),
});

export type ServerSettings = z.infer<typeof serverSchema>;

/** The keys of `cadastre.yaml` for `serve`. */
export const serverSettings = { server: serverSchema.prefault({}) };
