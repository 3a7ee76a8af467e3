import { createHash } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { looseJson } from '@cadastre/catalog/products/loose-json';
import { BUMPS, type Bump, largestBump } from '@cadastre/contract/diff/change';
import { bumped } from '@cadastre/contract/semver';
import { InputError } from '@cadastre/core/errors';
import { YamlSource } from '@cadastre/core/yaml';
import { replaceFile } from '@cadastre/system/atomic';
import { readIfPresent, readText } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';

const FOLDER = '.changeset';

/** A file of the Changesets tool: which packages it bumps, and why. */
export interface Changeset {
  readonly file: string;
  readonly bumps: ReadonlyMap<string, Bump>;
  readonly summary: string;
  /** A prerelease has counted it already. */
  readonly isUsed: boolean;
}

/** The nearest folder, from this one upward within its repository, that has changesets. */
export function changesetRoot(folder: string): string | undefined {
  if (existsSync(join(folder, FOLDER))) return folder;
  return existsSync(join(folder, '.git')) || folder === dirname(folder) ? undefined : changesetRoot(dirname(folder));
}

export const preMode = (root: string): unknown => looseJson(join(root, FOLDER, 'pre.json')).mode;

function changesetIn(file: string, isUsed: boolean): Changeset {
  const [, head, summary = ''] = /^\s*---[ \t]*$([\s\S]*?)^[ \t]*---[ \t]*$([\s\S]*)/m.exec(readText(file)) ?? [];
  const data = head === undefined ? 'none' : (new YamlSource(shortPath(file), head).data ?? {});
  const bumps = Object.entries(data).map(([name, bump]) => [name, BUMPS.find((known) => known === bump)] as const);
  if (typeof data !== 'object' || bumps.some(([, bump]) => !bump))
    throw new InputError(
      `${shortPath(file)} is not a changeset. Begin it with a line such as "@acme/orders": minor, between two lines of ---.`,
    );
  return { file, bumps: new Map(bumps as [string, Bump][]), summary: summary.trim(), isUsed };
}

export function changesetsIn(root: string | undefined): Changeset[] {
  if (root === undefined) return [];
  const { mode, changesets } = looseJson(join(root, FOLDER, 'pre.json'));
  // On leaving a prerelease they all count again, towards the release.
  const used = mode === 'pre' && Array.isArray(changesets) ? changesets : [];
  return readdirSync(join(root, FOLDER))
    .filter((name) => /^[^.].*\.md$/.test(name) && !/^readme\.md$/i.test(name))
    .sort()
    .map((name) => changesetIn(join(root, FOLDER, name), used.includes(name.slice(0, -3))));
}

export const pendingBump = (all: readonly Changeset[], name: string): Bump =>
  largestBump(all.flatMap(({ bumps, isUsed }) => (isUsed ? [] : { bump: bumps.get(name) ?? 'none' })));

/** Gives the path of the new file. */
export function writeChangeset(root: string, name: string, bump: Bump, summary: string): string {
  const id = createHash('sha1').update(summary).digest('hex').slice(0, 6);
  const file = join(root, FOLDER, `${name.replace(/^@.*\//, '')}-${id}.md`);
  replaceFile(file, `---\n${JSON.stringify(name)}: ${bump}\n---\n\n${summary}\n`);
  return file;
}

/** What the changelog says of the versions after one. */
export function changelogSince(folder: string, version: string): string {
  const lines = (readIfPresent(join(folder, 'CHANGELOG.md')) ?? '').split(/\r?\n/);
  const end = lines.findIndex((line) => line.trim() === `## ${version}`);
  return lines.slice(0, end < 0 ? undefined : end).join('\n');
}

/** For a repository without the Changesets tool: bumps the packages, writes their changelogs and removes the changesets. */
export function applyChangesets(
  all: readonly Changeset[],
  packages: readonly { folder: string; name: string; version: string }[],
): void {
  const other = all.find(({ bumps }) => [...bumps.keys()].some((name) => !packages.some((one) => one.name === name)));
  if (other)
    throw new InputError(
      `${shortPath(other.file)} is also for a package that is not released here. Install @changesets/cli, which can version any.`,
    );
  for (const { folder, name, version } of packages) {
    const next = bumped(version, pendingBump(all, name));
    if (next === version) continue;
    const [manifest, changelog] = [join(folder, 'package.json'), join(folder, 'CHANGELOG.md')];
    const notes = all
      .filter(({ bumps }) => bumps.has(name))
      .map(({ summary }) => `- ${summary.replaceAll('\n', '\n  ')}\n`);
    const earlier = (readIfPresent(changelog) ?? '').replace(/^# .*\s*/, '');
    replaceFile(changelog, `# ${name}\n\n## ${next}\n\n${notes.join('')}${earlier && `\n${earlier}`}`);
    const text = readText(manifest);
    replaceFile(
      manifest,
      `${JSON.stringify({ ...JSON.parse(text), version: next }, null, /^\s+(?=")/m.exec(text)?.[0] ?? 2)}\n`,
    );
  }
  for (const { file } of all) rmSync(file);
}
