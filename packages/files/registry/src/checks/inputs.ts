import { type Json, type Metadata, type Scalar, typeOf } from '@cadastre/core/json';
import { check, pathText } from '@cadastre/core/problems';
import { QUERY_LIMITS } from '@cadastre/mql/limits';
import { RE2JS } from 're2js';
import { z } from 'zod';
import { RegistryError } from '../errors.ts';
import type { FileSpec } from '../inputs.ts';
import { RULE_TYPES, type Rules } from '../model.ts';
import { listOf } from './lists.ts';
import { isStorable, LIMITS, metadataFlaw, NOT_STORABLE, nameProblem } from './values.ts';

const MOST_TEXT = 100_000;

/** Checked without being copied, since a copy would forget which numbers were written as floats. */
function checked<T>(problem: (value: unknown) => string | undefined): z.ZodType<T> {
  return z.custom<T>().check((context) => {
    const message = problem(context.value);
    if (message) context.issues.push({ code: 'custom', message, input: context.value ?? null });
  });
}

const storable = (most: number) =>
  z.string().max(most, `The limit is ${most} characters.`).refine(isStorable, NOT_STORABLE);
const text = storable(MOST_TEXT);
const note = text.nullish();
const name = checked<string>((value) => nameProblem(value, 'name'));
const metadata = checked<Metadata>((value) => {
  const flaw = metadataFlaw(value);
  return flaw && (flaw.key === 'metadata' ? flaw.message : `${flaw.key}: ${flaw.message}`);
});
const json = checked<Json>((value) => metadataFlaw({ value })?.message);
const scalar = checked<Scalar>((value) =>
  typeof value === 'object' ? 'Give text, a number, true or false.' : metadataFlaw({ value })?.message,
);
const person = storable(200).regex(/^[\p{L}\p{N}_.@+/-]+$/u, 'Use letters, digits and _ . @ + / - only.');
const owner = { owner_user: person.nullish(), owner_role: person.nullish() };
const flag = z.boolean().optional();

function patternProblem(pattern: unknown): string | undefined {
  if (typeof pattern !== 'string' || pattern.length > QUERY_LIMITS.patternCharacters) {
    return `Give a regular expression of up to ${QUERY_LIMITS.patternCharacters} characters.`;
  }
  try {
    RE2JS.compile(pattern);
    return undefined;
  } catch (error) {
    return `${(error as Error).message}. Back-references and look-around are not supported.`;
  }
}

const rule = z
  .strictObject({
    type: z.enum(RULE_TYPES).optional(),
    values: listOf(json).optional(),
    min: scalar.optional(),
    max: scalar.optional(),
    pattern: checked<string>(patternProblem).optional(),
    required: flag,
    indexed: flag,
    description: text.optional(),
  })
  .refine(
    ({ min, max }) => min === undefined || max === undefined || (typeOf(min) === typeOf(max) && min <= max),
    'Give a min that is not above the max.',
  );

const rules: z.ZodType<Rules> = z.record(storable(LIMITS.name).min(1), rule);
const metadataChange = { metadata: metadata.optional(), unset: listOf(text).optional(), replace: flag };
const datasetFields = { description: note, frozen: flag, monotonic: flag, file_meta_requirements: rules.optional() };
const categoryChange = z.strictObject({ ...owner, description: note, restricted: flag, definitions: rules.optional() });
const userChange = z.strictObject({
  full_name: note,
  email: note,
  admin: flag,
  auid: text.min(1).nullish(),
  dns: listOf(text.min(1)).optional(),
  password: storable(1000).min(1, 'A password cannot be empty.').nullish(),
});

/** A file's id or DID as one text. */
export function specText(spec: unknown, namespace?: string): string | undefined {
  const {
    fid,
    did,
    name: own,
    namespace: within = namespace,
  } = (typeof spec === 'object' && spec ? spec : { fid: spec }) as Record<string, unknown>;
  const found = fid ?? did ?? (typeof own === 'string' && typeof within === 'string' ? `${within}:${own}` : undefined);
  if (typeof found !== 'string' || !isStorable(found)) return undefined;
  return found === did && fid == null && namespace && !found.includes(':') ? `${namespace}:${found}` : found;
}

export const NOT_A_SPEC = 'Give a file as its id, as namespace:name, or as {fid} or {namespace, name}.';
const specs = z.array(z.custom<FileSpec>());

const queryOptions = {
  namespace: text.optional(),
  includeRetired: flag,
  parameters: z.record(z.string(), scalar).optional(),
  seed: z.uint32().optional(),
  signal: z.instanceof(AbortSignal).optional(),
};

export const schemas = {
  text,
  mql: z.string(),
  specs,
  rules,
  metadata,
  queryOptions: z.looseObject(queryOptions),
  namespaceChange: z.strictObject({ ...owner, description: note }),
  namespace: z.strictObject({ name, ...owner, description: note }),
  dataset: z.strictObject({ namespace: name, name, metadata: metadata.optional(), ...datasetFields }),
  datasetChange: z.strictObject({ ...metadataChange, ...datasetFields }),
  categoryChange,
  category: categoryChange.extend({
    path: storable(LIMITS.name).regex(
      /^(\.|[\w-]+(\.[\w-]+)*)$/,
      'Give words joined by dots, such as core.beam, or "." for the root.',
    ),
  }),
  query: z.strictObject({
    namespace: name,
    name,
    source: z.string(),
    description: note,
    metadata: metadata.optional(),
    parameters: z
      .record(
        z.string().regex(/^[A-Za-z_]\w*$/, 'Use letters, digits and _ in the name of a parameter.'),
        scalar.nullable(),
      )
      .optional(),
  }),
  userChange,
  user: userChange.extend({ name: person }),
  role: z.strictObject({ name: person, description: note, members: listOf(text).optional() }),
  roleChange: z.strictObject({ description: note, add: listOf(text).optional(), remove: listOf(text).optional() }),
  fileChange: z.strictObject({
    ...metadataChange,
    namespace: name.optional(),
    name: name.optional(),
    size: z.custom<number | bigint>().optional(),
    checksums: z.custom<Record<string, string>>().optional(),
    parents: specs.optional(),
    children: specs.optional(),
    retired: flag,
  }),
  listSelection: z.strictObject({ files: specs, namespace: text.optional(), skipUnknown: flag }),
  querySelection: z.strictObject({ query: z.string(), ...queryOptions }),
  declareOptions: z.strictObject({ dataset: text.optional(), namespace: text.optional(), dryRun: flag }),
};

/** An argument, checked. */
export function validated<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const result = check(schema, value);
  if ('value' in result) return result.value;
  const lines = result.problems.slice(0, 50).map(({ path, message }) => `${pathText(path) || what}: ${message}`);
  throw new RegistryError('invalid', lines.join('\n'));
}

/** A change without the fields that it leaves undefined, to be spread over a record. */
export function defined<T extends object>(change: T): { [K in keyof T]?: Exclude<T[K], undefined> } {
  return Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined)) as never;
}
