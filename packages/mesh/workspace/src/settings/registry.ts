import { z } from 'zod';

const text = z.string().min(1);

/** The keys of `cadastre.yaml` for the registry. */
export const registrySettings = {
  /** PostgreSQL's address. Without it, everything is kept in `.cadastre/`. */
  database: text
    .refine(
      (address) => /^postgres(ql)?:\/\/|^\$\{\w+\}/i.test(address),
      'Give postgres://user@host/database, or a variable that holds it.',
    )
    .optional(),
  /** MQL filters by name: a module's path or package, or a table in PostgreSQL to join files to. */
  filters: z
    .record(
      z.string().regex(/^[\w./-]+$/, 'Use letters, digits and _ . / - in the name of a filter.'),
      z.union([
        text,
        z.strictObject({ module: text, options: z.record(z.string(), z.unknown()).optional() }),
        z.strictObject({
          database: text,
          table: text,
          on: z.record(text, text).refine((on) => Object.keys(on).length > 0, 'Give a column and its metadata key.'),
          columns: z.array(text).min(1).optional(),
          prefix: text.optional(),
        }),
      ]),
    )
    .default({}),
};
