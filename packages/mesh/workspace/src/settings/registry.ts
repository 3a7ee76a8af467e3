import * as z from 'zod/mini';
import { matching, maybeText, someTexts, text } from './parts.ts';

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

/** The keys of `cadastre.yaml` for the registry. */
export const registrySettings = {
  /** PostgreSQL's address. Without it, everything is kept in `.cadastre/`. */
  database: z.optional(address),
  /** MQL filters by name: a module's path or package, or a table in PostgreSQL to join files to. */
  filters: z._default(
    z.record(matching(/^[\w./-]+$/, 'Use letters, digits and _ . / - in the name of a filter.'), filter),
    {},
  ),
};
