import { check, type Path, type Problem, pathText } from '@cadastre/core/problems';
import type { YamlSource } from '@cadastre/core/yaml';
import { z } from 'zod';
import {
  type Contract,
  constraintsSchema,
  contractSchema,
  fieldSchema,
  freshnessSchema,
  LOGICAL_TYPES,
  lineageSchema,
  relationshipSchema,
  rowCountSchema,
  sourcesSchema,
  sqlRuleSchema,
  uniqueKeySchema,
} from './contract.ts';
import { dbtOriginOf } from './dbt/origin.ts';
import { takesText } from './logical-types.ts';
import { lengthIn, normalType, unknownType } from './type-names.ts';
import { exactScalar, refuseAliasCycle } from './yaml-values.ts';

export const MAX_FIELDS = 10_000;

const text = z.string().min(1);
const entityFieldSchema = fieldSchema.omit({ not_carried: true });

/** An entity file. It is a contract in which nothing that a reader needs is left out. */
export const entitySchema = z.strictObject({
  entity: text.describe('The name by which other entities refer to this one'),
  description: text.describe('What the table holds, such as what one row stands for'),
  owner: text.describe('The team that is responsible for the table'),
  contact: contractSchema.shape.contact,
  status: contractSchema.shape.status,
  tags: contractSchema.shape.tags,
  classification: text.describe(
    'How restricted the table is, such as `public`, `internal`, `confidential` or `restricted`',
  ),
  sources: sourcesSchema.describe(
    'Where the rows are. A key other than `lakehouse` and `file` may name another system',
  ),
  lineage: lineageSchema
    .extend({ upstream: lineageSchema.shape.upstream.default([]) })
    .describe('What the table is made from, and what is made from it'),
  fields: z.array(entityFieldSchema).max(MAX_FIELDS).describe("The table's columns"),
  freshness: contractSchema.shape.freshness,
  relationships: contractSchema.shape.relationships,
  unique_keys: contractSchema.shape.unique_keys,
  row_count: contractSchema.shape.row_count,
  rules: contractSchema.shape.rules,
  anomalies: contractSchema.shape.anomalies,
  retention: contractSchema.shape.retention,
  waiver: contractSchema.shape.waiver,
  deprecated: contractSchema.shape.deprecated,
  deprecatedVersions: contractSchema.shape.deprecatedVersions,
  erasures: contractSchema.shape.erasures,
  draft: contractSchema.shape.draft,
  unchecked: contractSchema.shape.unchecked,
});

/** The same keys, each kept if it is right and left out if not. */
function salvaged<Shape extends Record<string, z.ZodType>>(shape: Shape) {
  const entries = Object.entries(shape).map(([key, schema]) => [key, schema.optional().catch(undefined)]);
  return z.object(Object.fromEntries(entries)).catch({}) as unknown as z.ZodType<{
    [Key in keyof Shape]?: z.infer<Shape[Key]>;
  }>;
}

const outlineSchema = salvaged({
  entity: text,
  sources: sourcesSchema,
  lineage: salvaged(lineageSchema.shape),
  fields: z.array(salvaged({ ...entityFieldSchema.shape, constraints: salvaged(constraintsSchema.shape) })),
  freshness: salvaged(freshnessSchema.shape),
  relationships: z.array(salvaged(relationshipSchema.shape)),
  unique_keys: z.array(uniqueKeySchema.catch([])),
  row_count: salvaged(rowCountSchema.shape),
  rules: z.array(salvaged(sqlRuleSchema.shape)),
});

/** What can be made out of an entity that has mistakes, so that its other mistakes are found in the same pass. */
export type Outline = z.infer<typeof outlineSchema>;

const EXAMPLES: Record<string, string> = {
  entity: 'entity: orders',
  description: 'description: One row per order',
  owner: 'owner: checkout team',
  classification: 'classification: internal',
  sources: 'sources: { lakehouse: { table: orders } }',
  lineage: 'lineage: { upstream: [] }',
  fields: 'fields: [{ name: id, data_type: BIGINT, is_nullable: false }]',
  data_type: 'data_type: VARCHAR',
  is_nullable: 'is_nullable: false',
  sla_minutes: 'sla_minutes: 60',
  sql: 'sql: SELECT * FROM orders WHERE total < 0',
  relationship_type: 'relationship_type: many-to-one',
};

const NAMES =
  /^(entity|description|owner|name|table|path|pattern|upstream|downstream|rule|definition|columns?|unique_keys|required_fields|ignore|contact|tags|successor|reference|\w+_(column|table))$/;
const WORDS = /^(null_expectation|status|severity|table_type|relationship_type|logical_type|format)$/;

function isTextual(field: { data_type?: unknown; logical_type?: unknown }): boolean {
  const logical_type = LOGICAL_TYPES.find((type) => type === String(field.logical_type).toLowerCase());
  return takesText({ data_type: normalType(String(field.data_type)) ?? '', logical_type });
}

/** Takes names and values as they were typed, and a key with no value as absent. */
function asTyped(source: YamlSource, value: unknown, path: Path, asText = true): unknown {
  refuseAliasCycle(source, path);
  if (Array.isArray(value)) return value.map((item, i) => asTyped(source, item, [...path, i], asText));
  if (typeof value === 'object' && value !== null) {
    const own = 'data_type' in value ? isTextual(value) : asText;
    const entries = Object.entries(value).filter(([key, item]) => item !== null && key !== '$schema');
    return Object.fromEntries(entries.map(([key, item]) => [key, asTyped(source, item, [...path, key], own)]));
  }
  const key = String(path.findLast((step) => typeof step === 'string'));
  if (typeof value === 'string') return WORDS.test(key) ? value.toLowerCase() : value;
  if (value === null) return value;
  if (NAMES.test(key)) return source.written(path) ?? String(value);
  const isValue = path[0] === 'fields' && (path.includes('rules') ? /^values$/ : /^(min|max|enum)$/).test(key);
  return isValue ? exactScalar(source, path, value, asText) : value;
}

function withExample({ path, message }: Problem): Problem {
  const example = message.startsWith('This is required') && EXAMPLES[String(path.at(-1))];
  return { path, message: example ? `This is required. Add it, as in "${example}".` : message };
}

/** An entity file has to say how many nulls it expects. In zod and in ODCS, nullable alone allows any number. */
function unstatedNulls({ fields = [] }: Outline): Problem[] {
  return fields.flatMap(({ name = 'This field', is_nullable, null_expectation }, i) => {
    const message = `${name} is nullable. Add null_expectation: never, rare or common.`;
    return is_nullable && !null_expectation ? { path: ['fields', i, 'null_expectation'], message } : [];
  });
}

export interface EntityReading {
  /** Left out if there are problems. */
  readonly contract?: Contract;
  readonly outline: Outline;
  readonly problems: readonly Problem[];
}

/** Reads an entity file's keys and types. Whether they make sense together is for `ruleProblems`. */
export function readEntity(source: YamlSource): EntityReading {
  if (source.data === null || source.data === undefined) {
    const message = 'The file is empty. Remove it, or fill it with "cadastre entity draft <asset> --force".';
    return { outline: {}, problems: [{ path: [], message }] };
  }
  const data = asTyped(source, source.data, []);
  const outline = outlineSchema.parse(data);
  const checked = check(entitySchema, data);
  const problems = 'problems' in checked ? checked.problems.map(withExample) : [];
  // dbt need not list a table's columns.
  const mayBeEmpty = 'value' in checked && (checked.value.unchecked?.length || dbtOriginOf(checked.value.sources));
  if ('value' in checked && checked.value.fields.length === 0 && !mayBeEmpty)
    problems.push({ path: ['fields'], message: 'This cannot be empty.' });
  for (const [i, field] of (outline.fields ?? []).entries()) {
    if (field.data_type === undefined) continue;
    const type = normalType(field.data_type);
    if (!type) problems.push({ path: ['fields', i, 'data_type'], message: unknownType(field.data_type) });
    field.data_type = type;
  }
  problems.push(...beyond(problems, unstatedNulls(outline)));
  if ('problems' in checked || problems.length > 0) return { outline, problems };
  const fields = checked.value.fields.map((field) => {
    const max_length = Math.min(lengthIn(field.data_type) ?? Infinity, field.constraints?.max_length ?? Infinity);
    const limited = max_length < Infinity && { constraints: { ...field.constraints, max_length } };
    return { ...field, data_type: normalType(field.data_type) ?? field.data_type, ...limited };
  });
  return { contract: { ...checked.value, fields }, outline, problems };
}

/** The problems that do not just follow from those reported already, as a missing key does from its misspelling. */
export function beyond(reported: readonly Problem[], problems: readonly Problem[]): Problem[] {
  const known = new Set(
    reported.flatMap(({ path, message }) => {
      const meant = /Did you mean "(\w+)"\?$/.exec(message)?.[1];
      return [path, ...(meant ? [[...path.slice(0, -1), meant]] : [])].map(pathText);
    }),
  );
  return problems.filter(({ path }) => !known.has(pathText(path)));
}
