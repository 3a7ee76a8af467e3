import { entitySchema } from '@cadastre/contract/entity-file';
import { DESCRIPTIONS } from '@cadastre/workspace/settings/descriptions';
import { configSchema } from '@cadastre/workspace/settings/schema';
import { z } from 'zod';

export type Schema = z.core.JSONSchema.JSONSchema;

export interface Key {
  /** From the top of the file, as in `lakes[].path` or `owners.<name>.webhook`. */
  readonly path: string;
  readonly schema: Schema;
  readonly isRequired: boolean;
}

/** JSON Schema also allows `true`, `false` or a list where a schema may stand. None of those has keys. */
export const schemaIn = (value: unknown): Schema | undefined =>
  typeof value === 'object' && !Array.isArray(value) ? (value as Schema) : undefined;

/** The keys at every depth, each followed by those inside it. */
export function keysOf(schema: Schema | undefined, prefix = ''): Key[] {
  if (!schema) return [];
  return [
    ...Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => {
      const path = prefix ? `${prefix}.${name}` : name;
      const key = { path, schema: inner as Schema, isRequired: schema.required?.includes(name) ?? false };
      return [key, ...keysOf(key.schema, path)];
    }),
    ...(schema.anyOf ?? []).flatMap((form) => keysOf(form, prefix)),
    ...keysOf(schemaIn(schema.items), `${prefix}[]`),
    ...keysOf(schemaIn(schema.additionalProperties), `${prefix}.<name>`),
  ];
}

/** The JSON Schema of a file, with a description for every key: its own, or else the one listed under its path. */
export function describedSchema(
  source: z.core.$ZodType,
  descriptionsFile: string,
  descriptions: Readonly<Record<string, string>> = {},
): Schema {
  // A copy, because zod gives keys of one type the same object.
  const json: Schema = JSON.parse(JSON.stringify(z.toJSONSchema(source, { io: 'input', target: 'draft-7' })));
  const keys = keysOf(json);
  for (const { path, schema } of keys) schema.description ??= descriptions[path];
  const problems = [
    ...keys.filter(({ schema }) => !schema.description).map(({ path }) => `${path} has no description.`),
    ...Object.keys(descriptions)
      .filter((described) => !keys.some(({ path }) => path === described))
      .map((path) => `${path} is described, but is not a key.`),
  ];
  if (problems.length) throw new Error(`${problems.join('\n')}\nEdit ${descriptionsFile}, and run \`npm run docs\`.`);
  return json;
}

export const configJsonSchema = (): Schema =>
  describedSchema(configSchema, 'packages/mesh/workspace/src/settings/descriptions.ts', DESCRIPTIONS);

export const entityJsonSchema = (): Schema => describedSchema(entitySchema, 'packages/model/contract/src/contract.ts');
