import { groupBy } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import type { DbtNode, DbtProject } from './manifest.ts';

/** What becomes one entity: a node, with any others that stand for the same relation, as a source may for a seed. */
export interface DbtTable {
  /** The one that builds the table, if any does. */
  readonly node: DbtNode;
  /** That one first. */
  readonly members: readonly DbtNode[];
  /** As `database.schema.table`. Ephemeral models and exposures have none. */
  readonly relation?: string;
  /** The names that its entity could have, best first. */
  readonly names: readonly string[];
  /** The names that its asset could have, by its location and then by its relation. Each list is like `raw/orders`, `orders`. */
  readonly assetNames: readonly (readonly string[])[];
}

/** Each end of a path is a name to look up, so only so many of its last steps count. */
const MAX_STEPS = 32;

const versioned = ({ name, version }: DbtNode): string => (version === undefined ? name : `${name}_v${version}`);

const identifierOf = (node: DbtNode): string => node.identifier ?? node.alias ?? versioned(node);

function relationOf(node: DbtNode): string[] {
  if (node.kind === 'exposure' || node.config.materialized === 'ephemeral') return [];
  return [node.database, node.schema, identifierOf(node)].flatMap((part) => part ?? []);
}

/** Where the files are, as dbt-external-tables, dbt-duckdb, dbt-spark, dbt-databricks and dbt-athena say it. */
function locationOf(node: DbtNode): string | undefined {
  const { config, external, meta, source_meta } = node;
  const identifier = identifierOf(node);
  const written = [
    external.location,
    config.location,
    config.external_location,
    config.location_root && `${config.location_root}/${identifier}`,
    ...[config.meta, meta, source_meta].map((one) => one.external_location),
  ].find((one): one is string => typeof one === 'string');
  const parts = { name: node.name, identifier, schema: node.schema ?? '' };
  const location = written?.replace(/\{(name|identifier|schema)\}/g, (_, key: keyof typeof parts) => parts[key]);
  // dbt-duckdb also takes a call, as in read_parquet('orders/*.parquet').
  return /^\w+\(\s*'([^']*)'/.exec(location ?? '')?.[1] ?? location;
}

/** The folders of a location down to the table's root, which ends where a glob or a partition begins. */
function stepsOf(location: string): string[] {
  const steps = location.replace(/^\w+:\/\/(?:([^/@]+)@[^/]*)?/, '$1').split(/[\\/]/);
  const end = steps.findIndex((step) => /[*?[{=]/.test(step));
  return steps
    .slice(0, end < 0 ? undefined : end)
    .filter((step) => !/^\.{0,2}$/.test(step))
    .slice(-MAX_STEPS);
}

const endsOf = (steps: readonly string[]): string[] => steps.map((_, i) => steps.slice(i).join('/'));

function assetNamesOf(members: readonly DbtNode[], relation: readonly string[]): string[][] {
  if (relation.length === 0) return [];
  const located = members.map((member) => endsOf(stepsOf(locationOf(member) ?? '')));
  // Hive and Spark keep a schema in a folder such as sales.db.
  const inHive = relation.length > 1 ? [`${relation.at(-2)}.db/${relation.at(-1)}`] : [];
  return [...located, [...inHive, ...endsOf(relation)]];
}

function namesOf(node: DbtNode): string[] {
  const own = versioned(node);
  const { source_name, package_name, kind } = node;
  return [own, ...[source_name ?? package_name ?? kind, kind].map((scope) => `${scope}_${own}`)];
}

/** The project's entities, with those that have the first claim to a name first: its own models before packages and sources. */
export function tablesOf(project: DbtProject): DbtTable[] {
  const rank = ({ kind, package_name }: DbtNode): number =>
    (kind === 'exposure' ? 4 : kind === 'source' ? 2 : 0) + Number(package_name !== project.name);
  const nodes = [...project.nodes].sort((a, b) => rank(a) - rank(b));
  const keyOf = (node: DbtNode): string => {
    const relation = relationOf(node);
    // Without a schema nothing shows two nodes to be one table, and sources with locations may share a made-up relation.
    if (relation.length === 0 || node.schema === undefined) return node.id;
    return fold(JSON.stringify([relation, node.kind === 'source' ? locationOf(node) : undefined]));
  };
  return [...groupBy(nodes, keyOf).values()].map((members) => {
    const [node] = members;
    const relation = relationOf(node);
    return {
      node,
      members,
      relation: relation.join('.') || undefined,
      names: namesOf(node),
      assetNames: assetNamesOf(members, relation),
    };
  });
}
