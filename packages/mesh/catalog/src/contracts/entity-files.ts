import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Contract } from '@cadastre/contract/contract';
import type { Outline } from '@cadastre/contract/entity-file';
import type { InputError } from '@cadastre/core/errors';
import type { Problem } from '@cadastre/core/problems';
import { compareText } from '@cadastre/core/text';
import { shortPath } from '@cadastre/system/paths';
import { DEFAULT_ENTITIES } from '@cadastre/workspace/settings/schema';
import type { Workspace } from '@cadastre/workspace/workspace';

/** A mistake or a warning, with its place. The message includes the fix. */
export interface Diagnostic {
  readonly file: string;
  readonly line: number | null;
  /** Such as `fields[2].data_type`. */
  readonly path: string;
  readonly message: string;
}

/** A contract where it was written down. */
export interface Declaration {
  readonly spelling: 'entity' | 'odcs' | 'product';
  /** Absolute. */
  readonly file: string;
  readonly outline: Outline;
  /** Left out if the file has mistakes. */
  readonly contract?: Contract;
  locate(problem: Problem): Diagnostic;
}

export interface EntityFiles {
  readonly declarations: Declaration[];
  readonly problems: Diagnostic[];
  /** What ODCS documents say that their contracts do not. */
  readonly notCarried: Diagnostic[];
}

export function diagnosticText({ file, line, path, message }: Diagnostic): string {
  return `${file}${line === null ? '' : `:${line}`}: ${path && `${path}: `}${message}`;
}

/** From an error whose message begins with the file's name. */
export function diagnosticOf(file: string, error: InputError): Diagnostic {
  const shown = shortPath(file);
  const [, line, message = ''] = /^(?::(\d+):\d+)?:? (.*)$/s.exec(error.message.slice(shown.length)) ?? [];
  return { file: shown, line: line ? Number(line) : null, path: '', message };
}

async function filesAt(workspace: Workspace, place: string): Promise<string[] | undefined> {
  const path = resolve(workspace.root, place);
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isFile()) return [path];
  if (!found && place === DEFAULT_ENTITIES) return undefined;
  const { glob, isDynamicPattern } = await import('tinyglobby');
  const options = { absolute: true, caseSensitiveMatch: false, ignore: ['**/node_modules/**'] };
  if (found) return glob('**/*.{yaml,yml,json}', { ...options, cwd: path });
  if (!isDynamicPattern(place)) return undefined;
  const files = await glob(place, { ...options, cwd: workspace.root });
  return files.filter((file) => /\.(ya?ml|json)$/i.test(file));
}

/** The files that `readEntityFiles` would read, for telling whether any has changed. */
export async function entityFilesAt(workspace: Workspace, places: readonly string[]): Promise<string[]> {
  return (await Promise.all(places.map((place) => filesAt(workspace, place)))).flatMap((files) => files ?? []).sort();
}

/** Reads every file under the workspace's `entities`, and goes on past those with mistakes. */
export async function readEntityFiles(workspace: Workspace, places: readonly string[]): Promise<EntityFiles> {
  const parts: EntityFiles[] = [];
  const failed = (problem: Diagnostic): EntityFiles => ({ declarations: [], problems: [problem], notCarried: [] });
  const files = new Set<string>();
  for (const place of places) {
    const found = await filesAt(workspace, place);
    for (const file of found ?? []) files.add(resolve(file));
    if (found || place === DEFAULT_ENTITIES) continue;
    const message = `${place} is not there. Create it, or correct the path.`;
    parts.push(failed({ file: shortPath(workspace.configFile), line: null, path: 'entities', message }));
  }
  // A workspace with no entity file does not load the parsers.
  if (files.size > 0) {
    const { readFiles } = await import('./entity-cache.ts');
    const read = await readFiles(workspace, [...files].sort(compareText), (file, error) =>
      failed(diagnosticOf(file, error)),
    );
    for (const part of read) parts.push(part);
  }
  return {
    declarations: parts.flatMap((part) => part.declarations),
    problems: parts.flatMap((part) => part.problems),
    notCarried: parts.flatMap((part) => part.notCarried),
  };
}
