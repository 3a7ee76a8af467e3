import { join } from 'node:path';
import { FORMAT_VERSIONS, parseStored } from '@cadastre/contract/format-version';
import { InputError } from '@cadastre/core/errors';
import { isDictionary, type Metadata } from '@cadastre/core/json';
import { compareText } from '@cadastre/core/text';
import { readIfPresent } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import type { Workspace } from '@cadastre/workspace/workspace';
import { fileNameOf } from '../entity-text.ts';

export interface Imported {
  /** The entity as dbt alone gave it. */
  readonly dbt: Metadata;
  /** What its file held before the first import, if people had written one. */
  readonly before?: Metadata;
}

/** What the last import of a project gave. The next one tells dbt's changes from people's by it, so it is committed. */
export interface Lock {
  /** For new entity files, from the workspace. */
  readonly folder?: string;
  readonly owner?: string;
  /** By the id of the node. */
  readonly nodes: ReadonlyMap<string, Imported>;
}

export function lockFileOf(workspace: Workspace, project: string): string {
  return join(workspace.root, fileNameOf(`dbt-${project}`, 'lock'));
}

const isImported = (value: unknown): boolean =>
  isDictionary(value) &&
  [value.dbt, value.before ?? value.dbt].every((one) => isDictionary(one) && Array.isArray(one.fields));

export function readLock(file: string): Lock {
  const text = readIfPresent(file);
  if (text === undefined) return { nodes: new Map() };
  const remedy = 'Take it from version control, or remove it: the entity files then win wherever they differ from dbt.';
  const { folder, owner, nodes } = parseStored<Record<string, unknown>>('dbtLock', text, shortPath(file), remedy);
  const isText = (value: unknown): value is string | undefined => value === undefined || typeof value === 'string';
  if (!isDictionary(nodes) || !Object.values(nodes).every(isImported) || !isText(folder) || !isText(owner))
    throw new InputError(`${shortPath(file)} is damaged. ${remedy}`);
  return { folder, owner, nodes: new Map(Object.entries(nodes as unknown as Record<string, Imported>)) };
}

/** JSON with a line for each node, so that branches which change different nodes merge. */
export function lockText({ folder, owner, nodes }: Lock): string {
  const head = JSON.stringify({ formatVersion: FORMAT_VERSIONS.dbtLock, folder, owner }).slice(0, -1);
  const lines = [...nodes]
    .sort(([a], [b]) => compareText(a, b))
    .map(([id, imported]) => `${JSON.stringify(id)}:${JSON.stringify(imported)}`);
  return `${head},"nodes":{\n${lines.join(',\n')}\n}}\n`;
}
