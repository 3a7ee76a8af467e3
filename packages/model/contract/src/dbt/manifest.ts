// biome-ignore lint/correctness/noNodejsModules: a hash is no I/O
import { createHash } from 'node:crypto';
import { InputError } from '@cadastre/core/errors';
import { isDictionary, type Json, type Metadata } from '@cadastre/core/json';
import { JsonLimitError, JsonReader } from '@cadastre/core/json-reader';
import { check, type Path, problemsError, type Schema } from '@cadastre/core/problems';
import { clipped, compareText, grouped } from '@cadastre/core/text';
import { z } from 'zod';

export const MAX_MANIFEST_BYTES = 250_000_000;
const MAX_NODES = 200_000;
const LIMITS = { depth: 100, values: 20_000_000, keys: MAX_NODES, digits: 1000 };
const [OLDEST, NEWEST] = [7, 12];
const REMAKE = 'Run "dbt parse", and import its target/manifest.json.';

// dbt leaves a key out in one version and writes null in another, so the two mean the same. Unknown keys are passed over.
const maybe = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? undefined);
const list = <T extends z.ZodType>(item: T) => maybe(z.array(item)).transform((items) => items ?? []);
const block = <T extends z.ZodType>(schema: T) => z.preprocess((value) => value ?? {}, schema);
const name = z.string().min(1);
const text = maybe(z.string()).transform((value) => value?.trim() || undefined);
const texts = maybe(z.union([z.string(), z.array(z.string())])).transform((value) => [value ?? []].flat());
const dictionary = block(z.custom<Metadata>(isDictionary, 'Expected keys with values.'));
const version = maybe(z.union([z.string(), z.number()])).transform((value) => value?.toString());

const owner = block(z.object({ name: text, email: texts }));
const age = block(z.object({ count: maybe(z.number()), period: text }));
const freshness = maybe(z.object({ warn_after: age, error_after: age, filter: text }));
const constraint = z.object({
  type: name,
  name: text,
  expression: text,
  columns: texts,
  to: text,
  to_columns: texts,
});

const column = z.object({
  name: text,
  description: text,
  data_type: text,
  quote: maybe(z.boolean()),
  meta: dictionary,
  tags: texts,
  policy_tags: texts,
  constraints: list(constraint),
  config: block(z.object({ meta: dictionary, tags: texts })),
});

const config = z.object({
  enabled: maybe(z.boolean()),
  materialized: text,
  group: text,
  meta: dictionary,
  tags: texts,
  grants: dictionary,
  column_types: dictionary,
  // Adapters and projects choose their own keys here, with values of any kind.
  location: text.catch(undefined),
  external_location: text.catch(undefined),
  location_root: text.catch(undefined),
  loaded_at_field: text.catch(undefined),
  loaded_at_query: text.catch(undefined),
  freshness: freshness.catch(undefined),
});

const testSettings = z.object({
  severity: text,
  where: text,
  limit: maybe(z.number()),
  fail_calc: text,
  warn_if: text,
  error_if: text,
});

const node = z.object({
  name,
  resource_type: text,
  package_name: text,
  description: text,
  database: text,
  schema: text,
  alias: text,
  identifier: text,
  source_name: text,
  relation_name: text,
  version,
  latest_version: version,
  deprecation_date: text,
  group: text,
  access: text,
  owner,
  url: text,
  meta: dictionary,
  source_meta: dictionary,
  tags: texts,
  config: block(config),
  columns: block(z.record(z.string(), column)),
  constraints: list(constraint),
  depends_on: block(z.object({ nodes: list(name), macros: list(name) })),
  external: block(z.object({ location: text })),
  loaded_at_field: text,
  loaded_at_query: text,
  freshness,
  attached_node: text,
  column_name: text,
  raw_code: text,
  test_metadata: maybe(z.object({ name, namespace: text, kwargs: dictionary })),
});

const mention = z.object({ name: text, depends_on: block(z.object({ nodes: list(name) })) });
const section = <T extends z.ZodType>(item: T) => block(z.record(z.string(), item));

const manifestSchema = z.object({
  metadata: z.object({ project_name: text, project_id: text, adapter_type: text }),
  nodes: z.custom<Metadata>(isDictionary, `Expected the project's nodes by their ids. ${REMAKE}`),
  sources: dictionary,
  exposures: dictionary,
  groups: section(z.object({ name, owner })),
  disabled: dictionary,
  metrics: section(mention),
  semantic_models: section(mention),
  saved_queries: section(mention),
  unit_tests: section(mention),
  functions: section(mention),
});

export type DbtNode = z.infer<typeof node> & { readonly id: string; readonly kind: string };
export type DbtTest = DbtNode & { readonly settings: Partial<z.infer<typeof testSettings>> };
export type DbtColumn = z.infer<typeof column>;
export type DbtConstraint = z.infer<typeof constraint>;
export type DbtOwner = z.infer<typeof owner>;

/** Something in a manifest that no entity has. */
export interface Loss {
  /** The id of its node. */
  readonly node: string;
  readonly reason: string;
}

export interface DbtProject {
  readonly name: string;
  /** The warehouse in whose dialect the project's SQL is written. */
  readonly adapter: string | undefined;
  /** Models, seeds, snapshots, sources and exposures that are enabled, in the order of their ids. */
  readonly nodes: readonly DbtNode[];
  readonly tests: readonly DbtTest[];
  readonly groups: ReadonlyMap<string, DbtOwner>;
  /** For each id of any kind, the ids that it reads. */
  readonly parents: ReadonlyMap<string, readonly string[]>;
  readonly losses: readonly Loss[];
}

/** Whether a text was meant for a manifest, even if it is cut short or lacks a part. */
export function looksLikeManifest(content: string): boolean {
  if (!/^\s*\{/.test(content)) return false;
  return content.includes('"dbt_schema_version"') || (content.includes('"nodes"') && !content.includes('"apiVersion"'));
}

function jsonIn(file: string, content: string): Json | undefined {
  try {
    return new JsonReader(content, LIMITS).read()?.value;
  } catch (error) {
    if (error instanceof JsonLimitError) throw new InputError(`${file} ${error.message}, which is past the limit.`);
    if (!(error instanceof SyntaxError)) throw error;
    const offset = Number(/\d+$/.exec(error.message)?.[0]);
    if (offset >= content.trimEnd().length)
      throw new InputError(`${file}: not valid JSON: it ends too early, so it was cut short. ${REMAKE}`);
    const before = content.slice(0, offset);
    const line = (before.match(/\n/g)?.length ?? 0) + 1;
    const found = JSON.stringify(content.slice(offset, offset + 20));
    throw new InputError(`${file}:${line}:${offset - before.lastIndexOf('\n')}: not valid JSON at ${found}. ${REMAKE}`);
  }
}

function refuseOtherVersions(file: string, data: Json | undefined): void {
  const url = isDictionary(data) && isDictionary(data.metadata) ? data.metadata.dbt_schema_version : undefined;
  if (typeof url !== 'string')
    throw new InputError(`${file}: not a dbt manifest, since it has no metadata.dbt_schema_version. ${REMAKE}`);
  const [, artifact, number] = /([\w-]+)\/v(\d+)(?:\.json|\/[\w.]*)?$/.exec(url.slice(-200)) ?? [];
  if (artifact !== 'manifest')
    throw new InputError(`${file}: not a dbt manifest, since its schema is ${clipped(url)}. ${REMAKE}`);
  if (Number(number) >= OLDEST && Number(number) <= NEWEST) return;
  const fix = Number(number) < OLDEST ? 'Make it with dbt 1.3 or later.' : 'Upgrade Cadastre.';
  throw new InputError(
    `${file}: a manifest of schema version ${number}. Versions ${OLDEST} to ${NEWEST} are read. ${fix}`,
  );
}

/** Before schema version 10 there is only the project's id, which is a hash of its name. */
function projectName({ metadata }: z.infer<typeof manifestSchema>, nodes: readonly DbtNode[]): string {
  const packages = [...new Set(nodes.flatMap(({ package_name }) => package_name ?? []))];
  const hashed = (one: string): string => createHash('md5').update(one).digest('hex');
  return metadata.project_name ?? packages.find((one) => hashed(one) === metadata.project_id) ?? packages[0] ?? 'dbt';
}

const ENTITY_KINDS = ['model', 'seed', 'snapshot', 'source', 'exposure'];
const OTHER_SECTIONS = ['metrics', 'semantic_models', 'saved_queries', 'unit_tests', 'functions'] as const;

/** Reads a `manifest.json`, or throws one error with the place and the cause. */
export function readManifest(file: string, content: string): DbtProject {
  const data = jsonIn(file, content);
  refuseOtherVersions(file, data);
  const parsed = <T>(schema: Schema<T>, value: unknown, at: Path): T => {
    const result = check(schema, value);
    if ('value' in result) return result.value;
    const problems = result.problems.slice(0, 5).map((one) => ({ ...one, path: [...at, ...one.path] }));
    throw problemsError(problems, () => file);
  };
  const manifest = parsed(manifestSchema, data, []);
  const all = (['nodes', 'sources', 'exposures'] as const).flatMap((key) =>
    Object.entries(manifest[key]).map(([id, value]): DbtNode => {
      const one = parsed(node, value, [key, id]);
      return { ...one, id, kind: one.resource_type ?? id.replace(/\..*/s, '') };
    }),
  );
  if (all.length > MAX_NODES) throw new InputError(`${file} has over ${grouped(MAX_NODES)} nodes, which is the limit.`);
  all.sort((a, b) => compareText(a.id, b.id));

  // On a model, these keys are the project's own, and may hold anything.
  const settingsOf = ({ id }: DbtNode): DbtTest['settings'] =>
    parsed(block(testSettings), (manifest.nodes[id] as Metadata | undefined)?.config, ['nodes', id, 'config']);
  const [nodes, tests, losses]: [DbtNode[], DbtTest[], Loss[]] = [[], [], []];
  const parents = new Map(all.map(({ id, depends_on }) => [id, depends_on.nodes]));
  for (const id of Object.keys(manifest.disabled)) {
    if (!parents.has(id)) losses.push({ node: id, reason: 'it is disabled' });
  }
  for (const one of all) {
    if (one.config.enabled === false) losses.push({ node: one.id, reason: 'it is disabled' });
    else if (one.kind === 'test') tests.push({ ...one, settings: settingsOf(one) });
    else if (ENTITY_KINDS.includes(one.kind)) nodes.push(one);
    else losses.push({ node: one.id, reason: `a node of the kind ${one.kind} is no table` });
  }
  for (const key of OTHER_SECTIONS) {
    for (const [id, { depends_on }] of Object.entries(manifest[key])) {
      parents.set(id, depends_on.nodes);
      losses.push({ node: id, reason: `contracts have no ${key.replace('_', ' ')}` });
    }
  }
  return {
    name: projectName(manifest, all),
    adapter: manifest.metadata.adapter_type,
    nodes,
    tests,
    groups: new Map(Object.values(manifest.groups).map((group) => [group.name, group.owner])),
    parents,
    losses,
  };
}
