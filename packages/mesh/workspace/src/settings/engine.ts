import * as z from 'zod/mini';
import { matching, maybeText, text } from './parts.ts';

const trino = z.strictObject({
  url: text,
  /** One that uses the Hive connector. */
  catalog: z._default(matching(/^[a-z][a-z0-9_-]*$/, 'Use lower-case letters, digits, - and _.'), 'hive'),
  schema: z._default(matching(/^[a-z][a-z0-9_]*$/, 'Use lower-case letters, digits and _.'), 'cadastre'),
  user: maybeText,
  password: maybeText,
  /** A JWT or an OAuth 2 access token. */
  token: maybeText,
  /** A PEM file with the authority behind the server's certificate. */
  ca: maybeText,
  /** For a folder or prefix here, where the cluster finds the same files. */
  locations: z._default(
    z.record(text, matching(/^[a-z][a-z0-9]*:\//, 'Give a URL, as in hdfs://host/lake or file:///mnt/lake.')),
    {},
  ),
});

/** The keys of `cadastre.yaml` for where scans run. */
export const engineSettings = { engine: z._default(z.enum(['duckdb', 'trino']), 'duckdb'), trino: z.optional(trino) };
