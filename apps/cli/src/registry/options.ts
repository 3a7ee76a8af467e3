import { InputError, messageOf } from '@cadastre/core/errors';
import { isDictionary, type Json, type Metadata, merged, parseJson } from '@cadastre/core/json';
import type { MetadataChange, Selection } from '@cadastre/registry/inputs';
import type { Owned, Rules } from '@cadastre/registry/model';
import { decodeText } from '@cadastre/system/decode';
import { readText } from '@cadastre/system/files';
import { command, type Subcommand } from '../command.ts';
import { repeatable } from '../option-values.ts';

export function registryCommand(name: string, summary: string, examples: readonly string[]): Subcommand {
  return command(name, summary, examples).withServerOption();
}

/** A file's text, or standard input's for `-`. */
export async function textAt(path: string): Promise<string> {
  return path === '-' ? decodeText(await (await import('../stdin.ts')).readStdin()) : readText(path);
}

export function jsonIn(text: string, where: string): Json {
  try {
    return parseJson(text);
  } catch (error) {
    throw new InputError(`${where} is not JSON: ${messageOf(error)}. Check its quotes and commas.`);
  }
}

/** An option that is JSON itself, or the path of a JSON file. */
async function dictionaryOption(value: string | undefined, flag: string): Promise<Metadata | undefined> {
  if (value === undefined) return undefined;
  const isInline = value.trimStart().startsWith('{');
  const found = isInline ? jsonIn(value, flag) : jsonIn(await textAt(value), value);
  if (isDictionary(found)) return found;
  throw new InputError(`${isInline ? flag : value} must hold keys with values, in braces.`);
}

export const rulesOption = (value: string | undefined, flag: string): Promise<Rules | undefined> =>
  dictionaryOption(value, flag) as Promise<Rules | undefined>;

export function pairsOf(items: readonly string[] = [], flag: string): [string, string][] {
  return items.map((item) => {
    const sign = item.indexOf('=');
    if (sign < 1) throw new InputError(`${flag} ${item} has no value. Write ${flag} name=value.`);
    return [item.slice(0, sign), item.slice(sign + 1)];
  });
}

export interface MetadataOptions {
  readonly metadata?: string;
  readonly set?: string[];
  readonly unset?: string[];
  readonly replace?: boolean;
}

export function withMetadataOptions(target: Subcommand, canChange = false): Subcommand {
  target
    .option('--metadata <json>', 'metadata as JSON, or a JSON file')
    .option('--set <key=value>', 'set a metadata key to a JSON value, or else to text; may be repeated', repeatable);
  if (!canChange) return target;
  return target
    .option('--unset <key>', 'remove a metadata key; may be repeated', repeatable)
    .option('--replace', 'replace the existing values with those given, instead of adding to them');
}

export async function metadataChangeOf({ metadata, set, unset, replace }: MetadataOptions): Promise<MetadataChange> {
  const members = pairsOf(set, '--set').map(([key, value]) => {
    const isJson = /^["[{]|^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?)$/.test(value);
    return jsonIn(`{${JSON.stringify(key)}:${isJson ? value : JSON.stringify(value)}}`, `--set ${key}`) as Metadata;
  });
  const given = [(await dictionaryOption(metadata, '--metadata')) ?? [], members].flat();
  return { metadata: given.length ? given.reduce((all, one) => merged(all, one)) : undefined, unset, replace };
}

export interface SelectionOptions {
  readonly query?: string;
  readonly includeRetired?: boolean;
}

export function withSelection(target: Subcommand): Subcommand {
  return target
    .argument('[files...]', 'the files, each as an id or as namespace:name')
    .option('--query <mql>', 'select the files with an MQL query, instead of naming them')
    .option('--include-retired', 'let the query find retired files');
}

export function selectionOf(files: readonly string[], { query, includeRetired }: SelectionOptions): Selection {
  if ((query === undefined) === (files.length === 0))
    throw new InputError('Name the files, or give --query, but not both.');
  return query === undefined ? { files } : { query, includeRetired };
}

export interface OwnerOptions {
  readonly owner?: string;
  readonly ownerRole?: string;
  readonly description?: string;
}

export function withOwnerOptions(target: Subcommand): Subcommand {
  return target
    .option('--owner <user>', 'the user who owns it')
    .option('--owner-role <role>', 'the role whose members own it')
    .option('--description <text>', 'a description of its purpose');
}

export function ownerOf({ owner, ownerRole, description }: OwnerOptions): Partial<Owned> & { description?: string } {
  return { owner_user: owner, owner_role: ownerRole, description };
}
