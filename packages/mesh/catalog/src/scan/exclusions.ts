import type { Exclusion } from '@cadastre/lake/scan/find-tables';
import { essentialMetadata } from '@cadastre/lake/tables/formats';
import { templateOf } from '@cadastre/lake/tables/hive/template';
import { below } from '@cadastre/lake/tables/roots';
import { isInSeries, isSeries } from '@cadastre/lake/tables/series';
import { isWithin, joinPath, splitPath } from '@cadastre/system/paths';
import { lakesAround, readOptionsAt } from '@cadastre/workspace/read-options';
import type { Lake } from '@cadastre/workspace/settings/lake';
import type { Workspace } from '@cadastre/workspace/workspace';

/** Leaves out files by their full locations. */
interface Rule {
  readonly reason: string;
  matches(location: string): boolean;
}

/** Matches what is at or below a location, or for a series the files that are part of it. */
function heldBy(workspace: Workspace, place: string, lakes: readonly Lake[]): Rule['matches'] {
  if (!isSeries(place)) return (location) => isWithin(location, place);
  const { folder, name } = splitPath(place);
  const template = templateOf(readOptionsAt(workspace, place, lakes));
  return (location) => isWithin(location, folder) && isInSeries(below(location, folder), name, template);
}

/** The folder that a lake's paths start at. */
function rootOf(workspace: Workspace, { path }: Lake): string {
  const location = workspace.absolute(path);
  return isSeries(location) ? splitPath(location).folder : location;
}

async function patternRules(workspace: Workspace, lake: Lake, lakes: readonly Lake[]): Promise<Rule[]> {
  if (!lake.exclude?.length) return [];
  const root = rootOf(workspace, lake).replace(/\/$/, '');
  const { default: picomatch } = await import('picomatch');
  return lake.exclude.map((pattern) => {
    const reason = `excluded by ${pattern}`;
    // `forget` names a series by its path, with the star escaped.
    if (/^\/.*\\\*$/.test(pattern))
      return { reason, matches: heldBy(workspace, root + pattern.replace(/\\(.)/g, '$1'), lakes) };
    const bare = pattern.replace(/\/+$/, '');
    const glob = bare.includes('/') ? bare.replace(/^\.?\//, '') : `**/${bare}`;
    const matches = picomatch([glob, `${glob}/**`], { dot: true, nonegate: true });
    return { reason, matches: (location) => matches(location.slice(root.length + 1)) };
  });
}

/**
 * A lake leaves out what its patterns match, what those of the lakes around it match, and what lies in a deeper lake.
 * As in `.gitignore`, a pattern without a slash matches at any depth, and one that matches a folder matches all in it.
 */
export async function exclusionOf(
  workspace: Workspace,
  lake: Lake,
  lakes: readonly Lake[],
): Promise<Exclusion | undefined> {
  const [location, root] = [workspace.absolute(lake.path), rootOf(workspace, lake)];
  const all = [...lakes.filter(({ path }) => path !== lake.path), lake];
  const rules = all
    .map(({ path }) => workspace.absolute(path))
    .filter((other) => other !== location && isWithin(other, root) && other !== root)
    .map(
      (other): Rule => ({ reason: 'under a path that is scanned on its own', matches: heldBy(workspace, other, all) }),
    );
  for (const around of lakesAround(workspace, location, all)) {
    const own = await patternRules(workspace, around, all);
    // Scanning a path that an outer lake leaves out overrules that pattern.
    rules.push(...(around === lake ? own : own.filter(({ matches }) => !matches(location))));
  }
  if (rules.length === 0) return undefined;
  return (path) => {
    const [full, table] = [joinPath(root, path), essentialMetadata(path)];
    if (!table) return rules.find(({ matches }) => matches(full))?.reason;
    // A pattern such as `*.json` or `_*` is meant for other files. One that names the folder, or takes any neighbour too, is not.
    const inTable = (name: string): string => joinPath(joinPath(root, table.root), name);
    const isMeant = ({ reason, matches }: Rule): boolean => reason.endsWith(table.folder) || matches(inTable('0'));
    return rules.find((rule) => rule.matches(inTable(table.folder)) && isMeant(rule))?.reason;
  };
}
