import { z } from 'zod';

const text = z.string().min(1);
const name = z.string().regex(/^[a-z][a-z0-9_]*$/, 'Use lower-case letters, digits and _.');

/** The keys of `cadastre.yaml` for where scans run. */
export const engineSettings = {
  engine: z.enum(['duckdb', 'trino']).default('duckdb'),
  trino: z
    .strictObject({
      url: text,
      /** One that uses the Hive connector. */
      catalog: z
        .string()
        .regex(/^[a-z][a-z0-9_-]*$/, 'Use lower-case letters, digits, - and _.')
        .default('hive'),
      schema: name.default('cadastre'),
      user: text.optional(),
      password: text.optional(),
      /** A JWT or an OAuth 2 access token. */
      token: text.optional(),
      /** A PEM file with the authority behind the server's certificate. */
      ca: text.optional(),
      /** For a folder or prefix here, where the cluster finds the same files. */
      locations: z
        .record(text, z.string().regex(/^[a-z][a-z0-9]*:\//, 'Give a URL, as in hdfs://host/lake or file:///mnt/lake.'))
        .default({}),
    })
    .optional(),
};
