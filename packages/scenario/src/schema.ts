import { z } from 'zod';

const name = z.string().min(1);
/** A column called 2024 is a number to YAML. */
const column = z.union([name, z.number().transform(String)], { error: 'Expected the name of a column.' });
const columns = z.array(column);
const constant = z.int().min(0).max(1e12);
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
const where = z.record(z.string(), condition);

const arrangement = z.strictObject({
  splitBy: column.optional(),
  key: columns.optional(),
  keys: z.record(z.string(), columns).optional(),
  assets: z.array(name).min(1).optional(),
});

const question = z.strictObject({ select: columns, where: where.optional(), forEach: column.optional() });

const change = z.strictObject({
  asset: name,
  repartition: columns.optional(),
  keep: where.optional(),
  remove: z.literal(true).optional(),
});

const some = <T extends z.ZodType>(item: T) =>
  z.record(z.string(), item).refine((items) => Object.keys(items).length > 0, 'Give at least one.');

export const scenarioSchema = z.strictObject({
  rows: z.union([name, z.strictObject({ assets: z.array(name).min(1) })], {
    error: 'Give the path of a CSV or Parquet file or folder, or { assets: [names] }.',
  }),
  fileConstant: constant.optional(),
  format: z.enum(['columnar', 'row']).default('columnar'),
  sweep: z.array(constant).min(1).max(1000).optional(),
  labels: z.record(z.string(), z.string()).default({}),
  arrangements: some(arrangement),
  questions: some(question),
  mixes: some(some(z.int().min(0))).optional(),
  search: z
    .strictObject({
      subject: name.optional(),
      tasks: z.array(z.strictObject({ where, select: columns.optional() })).min(1),
      changes: z.array(change).default([]),
    })
    .optional(),
});

export type Scenario = z.infer<typeof scenarioSchema>;
export type Where = z.infer<typeof where>;
export type ArrangementSpec = z.infer<typeof arrangement>;
export type SearchSpec = NonNullable<Scenario['search']>;
