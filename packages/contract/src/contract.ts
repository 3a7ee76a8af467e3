import { z } from 'zod';

const text = z.string().min(1);
const bound = z.union([z.number(), z.string()]);

export const SEVERITIES = ['critical', 'warning', 'info'] as const;

export const fieldSchema = z.strictObject({
  name: text,
  data_type: text,
  description: z.string().optional(),
  semantic_type: text.optional(),
  is_nullable: z.boolean(),
  null_expectation: z.enum(['never', 'rare', 'common']).optional(),
  is_pii: z.boolean().optional(),
  unique: z.boolean().optional(),
  freshness_indicator: z.boolean().optional(),
  timezone: text.optional(),
  constraints: z
    .strictObject({
      min: bound.optional(),
      max: bound.optional(),
      /** The bound itself is not allowed. */
      exclusive_min: z.boolean().optional(),
      exclusive_max: z.boolean().optional(),
      min_length: z.int().min(0).optional(),
      max_length: z.int().min(0).optional(),
      enum: z.array(z.union([z.string(), z.number(), z.boolean()])).optional(),
      pattern: text.optional(),
    })
    .optional(),
});

export const freshnessSchema = z.strictObject({
  sla_minutes: z.number().positive(),
  severity: z.enum(SEVERITIES).optional(),
});

export const relationshipSchema = z.strictObject({
  source_column: text,
  target_table: text,
  target_column: text,
  relationship_type: z.enum(['many-to-one', 'one-to-one', 'one-to-many', 'many-to-many']),
});

/** Rows are kept for at least the newest `last` values of a dimension. */
export const retentionSchema = z.strictObject({ column: text, last: z.int().min(1) });

/** What an owner promises about a table. An entity file, a product's schema and an ODCS document all come to this. */
export const contractSchema = z.strictObject({
  entity: text,
  description: z.string().optional(),
  owner: text,
  classification: text.optional(),
  sources: z
    .strictObject({
      lakehouse: z.strictObject({ table: text, table_type: z.enum(['event', 'snapshot']).optional() }).optional(),
    })
    .optional(),
  lineage: z.strictObject({ upstream: z.array(text) }),
  fields: z.array(fieldSchema),
  freshness: freshnessSchema.optional(),
  relationships: z.array(relationshipSchema).optional(),
  retention: retentionSchema.optional(),
});

export type Field = z.infer<typeof fieldSchema>;
export type Contract = z.infer<typeof contractSchema>;
