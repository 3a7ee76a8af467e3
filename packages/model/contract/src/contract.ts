import { z } from 'zod';

const text = z.string().min(1);
const bound = z.union([z.number(), z.string()]);

/** Worst first. */
export const SEVERITIES = ['critical', 'warning', 'info'] as const;
export const FORMATS = ['email', 'uuid', 'uri', 'ipv4', 'ipv6'] as const;
/** Those of ODCS 3.1; `temporal`, which is what ODCS 3.0 means by a date; and `any`. */
export const LOGICAL_TYPES = [
  'string',
  'integer',
  'number',
  'boolean',
  'date',
  'timestamp',
  'time',
  'temporal',
  'array',
  'object',
  'any',
] as const;
export const RELATIONSHIP_TYPES = ['many-to-one', 'one-to-one', 'one-to-many', 'many-to-many'] as const;

/** The largest share of nulls that `rare` allows. */
export const RARE_PERCENT = 5;

/** The entry of a field's `not_carried` that is about all the columns of a product. */
export const ROW_REFINEMENT = 'a refinement of the whole row';

/** Whether an entry of `not_carried` is a rule, and not a remark from `.meta()`. */
export const isRule = (notCarried: string): boolean => !notCarried.startsWith('the metadata "');

const severity = z.enum(SEVERITIES).optional().describe('How much a failed check matters. By default, critical');

export const STATUSES = ['proposed', 'draft', 'active', 'deprecated', 'retired'] as const;

const deprecationSchema = z.strictObject({
  date: z.iso.date('Give a day, as in 2025-06-30.').optional().describe('The last day on which it may be used'),
  successor: text.optional().describe('What to use in its place'),
  reason: text.optional(),
});

const deprecated = z
  .union([z.boolean(), deprecationSchema], 'Give true, or any of date (as in 2025-06-30), successor and reason.')
  .optional()
  .describe('It is going away');

const reason = z.string('Give the reason, as text.').regex(/\S/, 'A waiver needs a reason. Write it here.').optional();

const listedValue = z.union([z.string(), z.number(), z.boolean()]);

const ruleSchema = z.strictObject({
  metric: z.enum(['nullValues', 'missingValues', 'invalidValues', 'duplicateValues']).describe('What is counted'),
  values: z.array(listedValue.nullable()).optional().describe('The valid values, or those that count as missing'),
  pattern: text.optional().describe('The regular expression of valid values'),
  max: z.number().min(0).describe('The most that may be counted'),
  exclusive_max: z.boolean().optional().describe('max itself is not allowed'),
  unit: z.enum(['rows', 'percent']).optional().describe('Of max. By default, rows'),
});

export const constraintsSchema = z.strictObject({
  min: bound.optional().describe('The lowest value allowed'),
  max: bound.optional().describe('The highest value allowed'),
  exclusive_min: z.boolean().optional().describe('min itself is not allowed'),
  exclusive_max: z.boolean().optional().describe('max itself is not allowed'),
  min_length: z.int().min(0).optional().describe('The fewest characters'),
  max_length: z.int().min(0).optional().describe('The most characters'),
  enum: z.array(listedValue).optional().describe('The only values allowed'),
  pattern: text.optional().describe('A regular expression, as in JavaScript. Use ^ and $ to match the whole value'),
  format: z.enum(FORMATS).optional().describe('A well-known shape of text'),
  rules: z.array(ruleSchema).optional().describe('Further rules, each of which has to hold as well'),
});

const memberPath = text.describe('Names with dots between them, as in address.city. Lists need no step of their own');

const requiredFieldSchema = z.union(
  [memberPath, z.strictObject({ path: memberPath, severity })],
  'Give a path, as in address.city, or { path: address.city, severity: warning }.',
);

export const fieldSchema = z.strictObject({
  name: text.describe("The column's name"),
  data_type: text.describe('A DuckDB type, such as BIGINT, VARCHAR, DECIMAL(18,2) or TIMESTAMP'),
  logical_type: z.enum(LOGICAL_TYPES).optional().describe('Any stored type of this kind fits, and not only data_type'),
  description: z.string().optional(),
  semantic_type: text.optional().describe('What the values mean, such as identifier, category or measure'),
  is_nullable: z.boolean().describe('Whether a value, or the whole column, may be missing'),
  null_expectation: z
    .enum(['never', 'rare', 'common'])
    .optional()
    .describe(`Required if nullable. never allows no nulls, rare up to ${RARE_PERCENT}%, common any`),
  is_pii: z.boolean().optional().describe('Personal data, whose values are never stored or shown'),
  unique: z.boolean().optional().describe('No value occurs twice'),
  freshness_indicator: z.boolean().optional().describe('The newest value of this column is the age of the table'),
  timezone: text.optional().describe('The zone of times that carry none, such as Asia/Tokyo. By default, UTC'),
  severity,
  deprecated,
  waiver: reason.describe('Why it is not personal, although it is made from a column that is'),
  constraints: constraintsSchema.optional(),
  required_fields: z
    .array(requiredFieldSchema)
    .optional()
    .describe('Fields inside a nested column that are never null where what holds them is there'),
  /** What a zod schema demands of the column and a contract has no word for. */
  not_carried: z.array(text).optional(),
});

export const freshnessSchema = z.strictObject({
  sla_minutes: z.number().positive().describe('How old the newest value of the freshness_indicator may be'),
  severity,
});

const columnList = z.array(text).min(1);
const relatedColumns = z.union([text, columnList], 'Give a column, or several as in [order_id, line].');

export const relationshipSchema = z.strictObject({
  source_column: relatedColumns.describe('A column, or a list of several'),
  target_table: text.describe('An entity or an asset'),
  target_column: relatedColumns.describe('As many columns, in the same order'),
  relationship_type: z.enum(RELATIONSHIP_TYPES),
  severity,
});

export const uniqueKeySchema = z.union(
  [columnList, z.strictObject({ columns: columnList, severity })],
  'Give each key as a list of columns, as in unique_keys: [[order_id, line]], or as { columns: [order_id, line], severity: warning }.',
);

export const rowCountSchema = z.strictObject({
  min: z.int().min(0).optional().describe('The fewest rows'),
  max: z.int().min(0).optional().describe('The most rows'),
  severity,
});

export const MAX_RULES = 1000;
export const MAX_RULE_CHARACTERS = 100_000;

export const sqlRuleSchema = z.strictObject({
  name: text.describe('Names the rule in reports and in the history'),
  sql: text
    .max(MAX_RULE_CHARACTERS, 'The limit is 100,000 characters.')
    .describe('One SELECT on catalogued tables that gives the offending rows'),
  description: z.string().optional(),
  severity,
});

const anomaliesSchema = z.union(
  [
    z.boolean(),
    z.strictObject({
      severity: z.enum(SEVERITIES).optional().describe('By default, info: they warn, and fail no run'),
      ignore: z
        .array(
          z
            .string()
            .regex(/^\d{4}(-\d\d){1,2}( \d\d:00)?$/, 'Give a period, as in 2024-12, 2024-12-25 or 2024-12-25 08:00.'),
        )
        .optional()
        .describe('Periods that are odd for a known reason, such as 2024-12-25'),
    }),
  ],
  'Give false, or any of severity and ignore.',
);

const tableType = z.enum(['event', 'snapshot']).optional().describe('An event table only grows; a snapshot may shrink');

/** Any other key names a system that holds the rows too. It is recorded, and not read. */
export const sourcesSchema = z.looseObject({
  lakehouse: z.strictObject({ table: text.describe("An asset's name"), table_type: tableType }).optional(),
  file: z
    .strictObject({
      path: text.describe('A CSV, JSON Lines or Parquet file, relative to this one'),
      table_type: tableType,
    })
    .optional()
    .describe('A small reference table that is checked and queried, but is no asset of the catalog'),
});

export const lineageSchema = z.strictObject({
  upstream: z.array(text).describe('What the table is made from'),
  downstream: z.array(text).optional().describe('What is made from it'),
});

/** Rows are kept for at least the newest `last` values of a dimension. */
export const retentionSchema = z.strictObject({ column: text, last: z.int().min(1) });

/** A rule that no check can run. It stays in the contract, so that `check` says so each time. */
export const uncheckedSchema = z.strictObject({
  rule: text.describe('A short name for the rule'),
  column: text.optional().describe('Left out for a rule on the whole table'),
  definition: text.optional().describe('The rule as its source gave it'),
  severity,
});

/** What an owner promises about a table. An entity file, a product's schema and an ODCS document all come to this. */
export const contractSchema = z.strictObject({
  entity: text,
  description: z.string().optional(),
  owner: text,
  contact: text.optional().describe('How to reach the owner'),
  status: z.enum(STATUSES).optional(),
  tags: z.array(text).optional(),
  classification: text.optional(),
  waiver: reason.describe('Why it is less restricted than one of its inputs'),
  deprecated,
  deprecatedVersions: z
    .record(z.string().regex(/^\d+$/, 'Give the number of a major version.'), deprecationSchema)
    .optional()
    .describe('Earlier major versions that are going away'),
  erasures: z
    .array(
      z.strictObject({ reference: text.describe('Of the request, and never a personal value'), rows: z.int().min(1) }),
    )
    .optional()
    .describe('Rows that were removed on request'),
  sources: sourcesSchema.optional(),
  lineage: lineageSchema,
  fields: z.array(fieldSchema),
  freshness: freshnessSchema.optional(),
  relationships: z.array(relationshipSchema).optional(),
  unique_keys: z
    .array(uniqueKeySchema)
    .optional()
    .describe('Sets of columns whose values together occur once. A row with a null in one of them does not count'),
  row_count: rowCountSchema.optional().describe('How many rows the table has'),
  rules: z
    .array(sqlRuleSchema)
    .max(MAX_RULES)
    .optional()
    .describe('Queries that give no rows while the table is right'),
  anomalies: anomaliesSchema
    .optional()
    .describe('The checks for missing partitions, odd sizes and jumps in nulls. false turns them off'),
  retention: retentionSchema.optional(),
  draft: z
    .boolean()
    .optional()
    .describe('Nobody has yet confirmed which fields are personal, so the public gets no values'),
  unchecked: z.array(uncheckedSchema).optional().describe('Rules that are declared, and reported as not evaluated'),
});

export type Field = z.infer<typeof fieldSchema>;
export type Contract = z.infer<typeof contractSchema>;
export type Constraints = z.infer<typeof constraintsSchema>;
export type Rule = z.infer<typeof ruleSchema>;
export type LogicalType = (typeof LOGICAL_TYPES)[number];
export type Relationship = z.infer<typeof relationshipSchema>;
export type SqlRule = z.infer<typeof sqlRuleSchema>;
export type Unchecked = z.infer<typeof uncheckedSchema>;
export type Deprecation = z.infer<typeof deprecationSchema>;
export type Severity = (typeof SEVERITIES)[number];

export function tableTypeOf({ sources }: Contract): 'event' | 'snapshot' | undefined {
  return (sources?.lakehouse ?? sources?.file)?.table_type;
}
