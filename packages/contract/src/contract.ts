import { z } from 'zod';

const text = z.string().min(1);
const bound = z.union([z.number(), z.string()]);

export const fieldSchema = z.strictObject({
  name: text,
  data_type: text,
  description: z.string().optional(),
  semantic_type: text.optional(),
  is_nullable: z.boolean(),
  is_pii: z.boolean().optional(),
  constraints: z
    .strictObject({
      min: bound.optional(),
      max: bound.optional(),
      enum: z.array(z.union([z.string(), z.number(), z.boolean()])).optional(),
      pattern: text.optional(),
    })
    .optional(),
});

/** What an owner promises about a table. */
export const contractSchema = z.strictObject({
  entity: text,
  description: z.string().optional(),
  owner: text,
  lineage: z.strictObject({ upstream: z.array(text) }),
  fields: z.array(fieldSchema),
});

export type Field = z.infer<typeof fieldSchema>;
export type Contract = z.infer<typeof contractSchema>;
