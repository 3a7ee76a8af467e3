import * as z from 'zod/mini';
import { buckets } from './buckets.ts';
import { lake } from './lake.ts';
import { flag, matching, maybeText, someTexts, text, texts } from './parts.ts';
import { server } from './server.ts';

const trino = z.strictObject({
  url: text,
  catalog: z._default(matching(/^[a-z][a-z0-9_-]*$/, 'Use lower-case letters, digits, - and _.'), 'hive'),
  schema: z._default(matching(/^[a-z][a-z0-9_]*$/, 'Use lower-case letters, digits and _.'), 'cadastre'),
  user: maybeText,
  password: maybeText,
  token: maybeText,
  ca: maybeText,
  locations: z._default(
    z.record(text, matching(/^[a-z][a-z0-9]*:\//, 'Give a URL, as in hdfs://host/lake or file:///mnt/lake.')),
    {},
  ),
});

const constant = z.int().check(z.minimum(0), z.maximum(1e12));

export const DEFAULT_ENTITIES = 'entities';

const urlInObject = z.pipe(
  z.strictObject({ url: text }),
  z.transform(({ url }) => url),
);

const isUrl = z.refine<string>(
  (url) => /^(https?:\/\/\S+|\$\{\w+\}\S*)$/i.test(url),
  'Give an http(s) URL, or a variable that holds one.',
);

const webhook = z.union([text, urlInObject], 'Give a URL, as in webhook: https://example.com/hook.').check(isUrl);

const openlineage = z.union(
  [
    z.literal(false),
    z.strictObject({
      url: text.check(isUrl),
      endpoint: maybeText,
      apiKey: z.optional(
        matching(/^\$\{\w+\}$/, `A key is not to be committed. Name its variable, as in "\${LINEAGE_KEY}".`),
      ),
      namespace: maybeText,
    }),
  ],
  'Give a receiver, as in openlineage: { url: https://lineage.example.com }, or false.',
);

const address = text.check(
  z.refine(
    (given) => /^postgres(ql)?:\/\/|^\$\{\w+\}/i.test(given),
    'Give postgres://user@host/database, or a variable that holds it.',
  ),
);

const filter = z.union([
  text,
  z.strictObject({ module: text, options: z.optional(z.record(z.string(), z.unknown())) }),
  z.strictObject({
    database: text,
    table: text,
    on: z.record(text, text).check(z.refine((on) => Object.keys(on).length > 0, 'Give a column and its metadata key.')),
    columns: z.optional(someTexts),
    prefix: maybeText,
  }),
]);

/** `descriptions.ts` says what each key means. */
export const configSchema = z.strictObject({
  packages: texts(['.', '*', '*/*']),
  ignore: texts(),
  locations: texts(),
  lakes: z._default(z.array(lake), []),
  buckets: z._default(buckets, {}),
  unions: z._default(z.record(text, someTexts), {}),

  engine: z._default(z.enum(['duckdb', 'trino']), 'duckdb'),
  trino: z.optional(trino),

  scenario: maybeText,
  fileConstant: z.optional(constant),
  calibration: z.optional(
    z.strictObject({ constant, low: constant, high: constant, storage: z.string(), on: z.string() }),
  ),
  queryLog: flag(true),

  entities: texts([DEFAULT_ENTITIES]),
  external: texts(),
  webhook: z.optional(webhook),
  owners: z._default(z.record(text, z.strictObject({ webhook })), {}),
  openlineage: z.optional(openlineage),

  platform: maybeText,
  release: z.prefault(
    z.strictObject({
      registry: z.optional(matching(/^https?:\/\/\S+$/i, 'Give an http(s) URL.')),
      also: texts(),
    }),
    {},
  ),

  database: z.optional(address),
  filters: z._default(
    z.record(matching(/^[\w./-]+$/, 'Use letters, digits and _ . / - in the name of a filter.'), filter),
    {},
  ),

  server: z.prefault(server, {}),
});

export type Config = z.infer<typeof configSchema>;
