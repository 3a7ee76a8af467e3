import { z } from 'zod';

/** A column called 2024 is a number to YAML. */
export const columnName = z.union([z.string().min(1), z.number().transform(String)], {
  error: 'Expected the name of a column.',
});

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const condition = z.union(
  [
    scalar,
    z.null(),
    z.array(scalar.nullable()).min(1),
    z.strictObject({ min: scalar.optional(), max: scalar.optional() }),
  ],
  { error: 'Expected a value, a list of values as in [a, b], or a range as in { min: a, max: b }.' },
);

export const whereSchema = z.record(z.string(), condition);

/** A question as a scenario or a product writes it down. */
export const questionSchema = z.strictObject({
  select: z.array(columnName),
  where: whereSchema.optional(),
  forEach: columnName.optional(),
});

export type Where = z.infer<typeof whereSchema>;
export type QuestionSpec = z.infer<typeof questionSchema>;
