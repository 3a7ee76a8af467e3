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

const severity = z.enum(SEVERITIES).optional().describe('How much a failed check matters. By default, `critical`');

export const STATUSES = ['proposed', 'draft', 'active', 'deprecated', 'retired'] as const;

const deprecationSchema = z.strictObject({
  date: z.iso.date('Give a day, as in 2025-06-30.').optional().describe('The last day on which it may be used'),
  successor: text.optional().describe('What to use in its place'),
  reason: text.optional().describe('Why it is deprecated'),
});

const deprecated = z
  .union([z.boolean(), deprecationSchema], 'Give true, or any of date (as in 2025-06-30), successor and reason.')
  .optional()
  .describe('Marks it as deprecated. Give `true`, or a mapping with the details');

const reason = z.string('Give the reason, as text.').regex(/\S/, 'A waiver needs a reason. Write it here.').optional();

const listedValue = z.union([z.string(), z.number(), z.boolean()]);

const ruleSchema = z.strictObject({
  metric: z
    .enum(['nullValues', 'missingValues', 'invalidValues', 'duplicateValues'])
    .describe('Which rows the rule counts'),
  values: z
    .array(listedValue.nullable())
    .optional()
    .describe('The valid values for `invalidValues`, or those that count as missing for `missingValues`'),
  pattern: text.optional().describe('For `invalidValues`, a regular expression that valid values match'),
  max: z.number().min(0).describe('The highest count that passes'),
  exclusive_max: z.boolean().optional().describe('A count that equals `max` fails too'),
  unit: z.enum(['rows', 'percent']).optional().describe('The unit of `max`. By default, `rows`'),
});

export const constraintsSchema = z.strictObject({
  min: bound.optional().describe('The lowest value allowed'),
  max: bound.optional().describe('The highest value allowed'),
  exclusive_min: z.boolean().optional().describe('A value that equals `min` is not allowed'),
  exclusive_max: z.boolean().optional().describe('A value that equals `max` is not allowed'),
  min_length: z.int().min(0).optional().describe('The fewest characters that a value may have'),
  max_length: z.int().min(0).optional().describe('The most characters that a value may have'),
  enum: z.array(listedValue).optional().describe('The only values allowed'),
  pattern: text.optional().describe('A regular expression, as in JavaScript. Use `^` and `$` to match the whole value'),
  format: z.enum(FORMATS).optional().describe('A well-known format that every value has'),
  rules: z.array(ruleSchema).optional().describe('Rules that each count some rows, and allow up to `max` of them'),
});

const memberPath = text.describe("The nested field's path, with dots between the names, as in `address.city`");

const requiredFieldSchema = z.union(
  [
    memberPath,
    z.strictObject({
      path: memberPath,
      severity: severity.describe("How much a failed check matters. By default, the column's severity"),
    }),
  ],
  'Give a path, as in address.city, or { path: address.city, severity: warning }.',
);

export const fieldSchema = z.strictObject({
  name: text.describe("The column's name"),
  data_type: text.describe(
    'A DuckDB type such as `BIGINT` or `DECIMAL(18,2)`, or a usual alias such as `string`, `long` or `timestamptz`. `VARCHAR(n)` sets `max_length`',
  ),
  logical_type: z
    .enum(LOGICAL_TYPES)
    .optional()
    .describe('Lets every stored type of this kind fit, and not only `data_type`. Imports from ODCS and dbt set it'),
  description: z.string().optional().describe('What the column holds'),
  semantic_type: text
    .optional()
    .describe('Free text for the role of the values, such as `identifier`, `category` or `measure`'),
  is_nullable: z.boolean().describe('Whether a value, or the whole column, may be missing'),
  null_expectation: z
    .enum(['never', 'rare', 'common'])
    .optional()
    .describe(
      `Required if the column is nullable. \`never\` allows no nulls, \`rare\` up to ${RARE_PERCENT}%, and \`common\` any share`,
    ),
  is_pii: z.boolean().optional().describe("Marks personal data. The catalog withholds the column's values and bounds"),
  unique: z.boolean().optional().describe('No value may occur twice. Nulls do not count'),
  freshness_indicator: z
    .boolean()
    .optional()
    .describe(
      "This column's newest value gives the table's age. A table with `freshness` needs exactly one such column",
    ),
  timezone: text.optional().describe('The time zone of values that carry none, such as `Asia/Tokyo`. By default, UTC'),
  severity,
  deprecated,
  waiver: reason.describe('Why the column is not personal, although it is made from a personal column'),
  constraints: constraintsSchema.optional().describe("Limits on the column's values"),
  required_fields: z
    .array(requiredFieldSchema)
    .optional()
    .describe('The fields inside a struct, map or JSON column that may not be null wherever their parent is present'),
  /** What a zod schema demands of the column and a contract has no word for. */
  not_carried: z.array(text).optional(),
});

export const freshnessSchema = z.strictObject({
  sla_minutes: z
    .number()
    .positive()
    .describe('How many minutes old the newest value of the `freshness_indicator` column may be'),
  severity,
});

const columnList = z.array(text).min(1);
const relatedColumns = z.union([text, columnList], 'Give a column, or several as in [order_id, line].');

export const relationshipSchema = z.strictObject({
  source_column: relatedColumns.describe('The column of this table, or a list of several'),
  target_table: text.describe('The name of the other entity or asset'),
  target_column: relatedColumns.describe('The matching columns of the other table, in the same order'),
  relationship_type: z
    .enum(RELATIONSHIP_TYPES)
    .describe('How many rows of this table match how many rows of the other'),
  severity,
});

export const uniqueKeySchema = z.union(
  [columnList, z.strictObject({ columns: columnList.describe("The key's columns"), severity })],
  'Give each key as a list of columns, as in unique_keys: [[order_id, line]], or as { columns: [order_id, line], severity: warning }.',
);

export const rowCountSchema = z.strictObject({
  min: z.int().min(0).optional().describe('The fewest rows allowed'),
  max: z.int().min(0).optional().describe('The most rows allowed'),
  severity,
});

export const MAX_RULES = 1000;
export const MAX_RULE_CHARACTERS = 100_000;

export const sqlRuleSchema = z.strictObject({
  name: text.describe("The rule's name in reports and in the history"),
  sql: text
    .max(MAX_RULE_CHARACTERS, 'The limit is 100,000 characters.')
    .describe("One `SELECT` on the catalog's tables that gives the offending rows"),
  description: z.string().optional().describe('What the rule is for'),
  severity,
});

const anomaliesSchema = z.union(
  [
    z.boolean(),
    z.strictObject({
      severity: z
        .enum(SEVERITIES)
        .optional()
        .describe(
          'How much an anomaly matters. At `info`, it is reported and the run still passes. By default, `info`',
        ),
      ignore: z
        .array(
          z
            .string()
            .regex(/^\d{4}(-\d\d){1,2}( \d\d:00)?$/, 'Give a period, as in 2024-12, 2024-12-25 or 2024-12-25 08:00.'),
        )
        .optional()
        .describe('Periods that are unusual for a known reason, such as `2024-08`, `2024-12-25` or `2024-12-25 08:00`'),
    }),
  ],
  'Give false, or any of severity and ignore.',
);

const tableType = z
  .enum(['event', 'snapshot'])
  .optional()
  .describe('An `event` table only grows, so a drop in its row count fails a check. A `snapshot` may shrink');

/** Any other key names a system that holds the rows too. It is recorded, and not read. */
export const sourcesSchema = z.looseObject({
  lakehouse: z
    .strictObject({ table: text.describe("The asset's name"), table_type: tableType })
    .optional()
    .describe('An asset of the catalog'),
  file: z
    .strictObject({
      path: text.describe('A CSV, JSON Lines or Parquet file, relative to the entity file'),
      table_type: tableType,
    })
    .optional()
    .describe('A small reference table that is checked and queried, but is not an asset of the catalog'),
});

export const lineageSchema = z.strictObject({
  upstream: z.array(text).describe('The names of the tables and systems that this table is made from'),
  downstream: z.array(text).optional().describe('The names of the tables and systems that are made from this table'),
});

/** Rows are kept for at least the newest `last` values of a dimension. */
export const retentionSchema = z.strictObject({
  column: text.describe('The column by which rows expire, such as a day'),
  last: z.int().min(1).describe("Rows are kept for at least this many of the column's newest values"),
});

/** A rule that no check can run. It stays in the contract, so that `check` says so each time. */
export const uncheckedSchema = z.strictObject({
  rule: text.describe('A short name for the rule'),
  column: text.optional().describe('The column that the rule is about. Leave it out for a rule on the whole table'),
  definition: text.optional().describe('The rule as its source gave it'),
  severity,
});

/** What an owner promises about a table. An entity file, a product's schema and an ODCS document all come to this. */
export const contractSchema = z.strictObject({
  entity: text,
  description: z.string().optional(),
  owner: text,
  contact: text.optional().describe('How to reach the owner'),
  status: z
    .enum(STATUSES)
    .optional()
    .describe("The stage of the table's life. `deprecated` and `retired` mark it as deprecated"),
  tags: z.array(text).optional().describe('Free labels for the table'),
  classification: text.optional(),
  waiver: reason.describe("Why the table's classification is less restricted than that of an input"),
  deprecated,
  deprecatedVersions: z
    .record(z.string().regex(/^\d+$/, 'Give the number of a major version.'), deprecationSchema)
    .optional()
    .describe("A product's earlier major versions that are deprecated, each under its number"),
  erasures: z
    .array(
      z.strictObject({
        reference: text.describe("The request's reference, which must not be a personal value"),
        rows: z.int().min(1).describe('How many rows were removed'),
      }),
    )
    .optional()
    .describe('The rows that were removed on request. A release may lose that many rows as a patch'),
  sources: sourcesSchema.optional(),
  lineage: lineageSchema,
  fields: z.array(fieldSchema),
  freshness: freshnessSchema.optional().describe("How old the table's newest row may be"),
  relationships: z.array(relationshipSchema).optional().describe('The foreign keys between this table and others'),
  unique_keys: z
    .array(uniqueKeySchema)
    .optional()
    .describe(
      'Sets of columns whose values may occur together only once, as in `[[order_id, line]]`. A row with a null in one of them does not count',
    ),
  row_count: rowCountSchema.optional().describe('How many rows the table may have'),
  rules: z
    .array(sqlRuleSchema)
    .max(MAX_RULES)
    .optional()
    .describe('SQL rules, each of which passes if its query gives no rows'),
  anomalies: anomaliesSchema
    .optional()
    .describe(
      'The checks for missing partitions, unusual sizes and jumps in nulls. `false` turns them off. By default, `true`',
    ),
  retention: retentionSchema.optional().describe('How much history the table promises to keep'),
  draft: z
    .boolean()
    .optional()
    .describe(
      'Nobody has confirmed yet which columns are personal, so the public gets values only of the partition key',
    ),
  unchecked: z
    .array(uncheckedSchema)
    .optional()
    .describe('Rules that no check can run. `check` reports each as not evaluated'),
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
