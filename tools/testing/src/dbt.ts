import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jsonText } from '@cadastre/core/json';

type Keys = Record<string, unknown>;
type Node = Keys & { readonly unique_id: string };

const idOf = (name: string): string => (name.includes('.') ? name : `model.shop.${name}`);

/** A model of the project `shop`. `from` has the names of models, or any ids. */
export function model(name: string, { from = [], ...more }: Keys & { from?: string[] } = {}): Node {
  const depends_on = { nodes: from.map(idOf), macros: [] };
  const place = { package_name: 'shop', database: 'wh', schema: 'main', alias: name };
  return { unique_id: idOf(name), resource_type: 'model', name, ...place, depends_on, ...more };
}

/** A table of the source `raw`. */
export function source(name: string, more: Keys = {}): Node {
  const place = { package_name: 'shop', database: 'wh', schema: 'raw', identifier: name, source_name: 'raw' };
  return { unique_id: `source.shop.raw.${name}`, resource_type: 'source', name, ...place, ...more };
}

/** A generic test, such as `dbt_utils.accepted_range`, on a model. */
export function generic(on: string, macro: string, kwargs: Keys = {}, config: Keys = {}): Node {
  const [name = '', namespace = null] = macro.split('.').reverse();
  const own = `${macro.replace('.', '_')}_${on}_${jsonText([kwargs, config]).replace(/\W+/g, '_')}`;
  const test_metadata = { name, namespace, kwargs: { ...kwargs, model: `{{ get_where_subquery(ref('${on}')) }}` } };
  return { unique_id: `test.shop.${own}`, resource_type: 'test', name: own, config, test_metadata };
}

export function singular(name: string, raw_code: string, config: Keys = {}): Node {
  return { unique_id: `test.shop.${name}`, resource_type: 'test', name, raw_code, config };
}

export function manifestText(nodes: readonly Node[], { adapter = 'duckdb', ...more }: Keys = {}): string {
  const section = (isIn: (id: string) => boolean): Keys =>
    Object.fromEntries(nodes.filter((node) => isIn(node.unique_id)).map((node) => [node.unique_id, node]));
  const dbt_schema_version = 'https://schemas.getdbt.com/dbt/manifest/v12.json';
  return jsonText({
    metadata: { dbt_schema_version, project_name: 'shop', adapter_type: adapter },
    nodes: section((id) => !/^(source|exposure)\./.test(id)),
    sources: section((id) => id.startsWith('source.')),
    exposures: section((id) => id.startsWith('exposure.')),
    ...more,
  });
}

/** Writes a manifest into a folder, and gives its path. */
export function writeManifest(folder: string, nodes: readonly Node[], more?: Keys): string {
  const file = join(folder, 'manifest.json');
  writeFileSync(file, manifestText(nodes, more));
  return file;
}

/** The text of each file that a workspace's owner would commit, but the manifest. */
export function committedFiles(root: string): Record<string, string> {
  const paths = readdirSync(root, { recursive: true, encoding: 'utf8' }).sort();
  const kept = paths.filter((path) => !/^\.cadastre|^manifest/.test(path) && statSync(join(root, path)).isFile());
  return Object.fromEntries(kept.map((path) => [path, readFileSync(join(root, path), 'utf8')]));
}
