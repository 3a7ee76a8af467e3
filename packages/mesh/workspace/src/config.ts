import { existsSync } from 'node:fs';
import { YamlSource } from '@cadastre/core/yaml';
import { type BucketOptions, configureBuckets } from '@cadastre/storage/bucket/options';
import { readText } from '@cadastre/system/files';
import { saveFile } from '@cadastre/system/output-file';
import { shortPath } from '@cadastre/system/paths';
import { Document, isMap, isSeq } from 'yaml';
import * as z from 'zod/mini';
import type { Lake } from './settings/lake.ts';
import { type Config, configSchema } from './settings/schema.ts';
import type { Workspace } from './workspace.ts';

function textOf({ configFile }: Workspace): string {
  return existsSync(configFile) ? readText(configFile) : '';
}

function configIn(source: YamlSource, workspace: Workspace): Config {
  // A key whose items have all been commented out is as good as absent.
  const withoutEmptyKeys = z.transform((data) =>
    isMap(source.document.contents)
      ? Object.fromEntries(Object.entries(data as object).filter(([, value]) => value !== null))
      : data,
  );
  const config = source.parse(z.pipe(withoutEmptyKeys, configSchema));
  const lakes = config.lakes.map((lake) => ({ ...lake, path: workspace.relative(workspace.absolute(lake.path)) }));
  const seen = new Set<string>();
  const twice = lakes.findIndex(({ path }) => seen.size === seen.add(path).size);
  if (twice >= 0) throw source.error([{ path: ['lakes', twice], message: 'This path is listed twice. Remove one.' }]);
  const buckets: Config['buckets'] = {};
  for (const [url, options] of Object.entries(config.buckets)) {
    const bucket = workspace.absolute(url);
    if (bucket in buckets)
      throw source.error([{ path: ['buckets', url], message: 'This bucket is listed twice. Remove one.' }]);
    buckets[bucket] = options;
  }
  return { ...config, lakes, buckets };
}

const parsed = new Map<string, { readonly text: string; readonly config: Config }>();

/**
 * A workspace's settings. They are parsed once, and again only when the file changes under a long-lived process. Storage
 * that is opened from now on has their options for buckets.
 */
export function readConfig(workspace: Workspace): Config {
  const text = textOf(workspace);
  const last = parsed.get(workspace.root);
  const config =
    last?.text === text ? last.config : configIn(new YamlSource(shortPath(workspace.configFile), text), workspace);
  parsed.set(workspace.root, { text, config });
  configureBuckets(workspace.root, config.buckets);
  return config;
}

/** Changes `cadastre.yaml`, keeping its comments. The caller holds the workspace's lock. */
export function editConfig(workspace: Workspace, edit: (document: Document, config: Config) => void): void {
  const source = new YamlSource(shortPath(workspace.configFile), textOf(workspace));
  const config = configIn(source, workspace);
  const { document } = source;
  if (!isMap(document.contents)) document.contents = new Document({}).contents;
  edit(document, config);
  saveFile(workspace.configFile, document.toString({ lineWidth: 0, flowCollectionPadding: false }));
}

export function appendTo(document: Document, key: string, item: unknown): void {
  if (!isSeq(document.get(key))) document.set(key, document.createNode([]));
  document.addIn([key], document.createNode(item));
}

/** Adds, changes or (given no settings) removes the lake at a path. */
export function setLake(workspace: Workspace, path: string, lake: Lake | undefined): void {
  editConfig(workspace, (document, { lakes }) => {
    const index = lakes.findIndex((other) => other.path === path);
    const place = ['lakes', index];
    if (index < 0) return lake && appendTo(document, 'lakes', lake);
    if (!lake) return void document.deleteIn(place);
    if (!isMap(document.getIn(place))) return document.setIn(place, document.createNode(lake));
    for (const [key, value] of Object.entries(lake)) {
      const isSame = JSON.stringify(value) === JSON.stringify(lakes[index]?.[key as keyof Lake]);
      if (!isSame) document.setIn([...place, key], document.createNode(value));
    }
  });
}

/** Replaces a bucket's options, under whichever spelling of its URL the file has. */
export function setBucket(workspace: Workspace, bucket: string, options: BucketOptions): void {
  editConfig(workspace, (document) => {
    if (!isMap(document.get('buckets'))) document.set('buckets', document.createNode({}));
    const url = Object.keys(document.toJS().buckets).find((other) => workspace.absolute(other) === bucket);
    document.setIn(['buckets', url ?? bucket], document.createNode(options));
  });
}
