import { groupBy, once } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { suggest } from '@cadastre/core/suggest';
import { few, fold } from '@cadastre/core/text';
import { stemOf } from '@cadastre/lake/files/formats';
import { isSeries } from '@cadastre/lake/tables/series';
import { withoutScheme } from '@cadastre/storage/schemes';
import type { Workspace } from '@cadastre/workspace/workspace';
import { type Entry, type Origin, placeOf } from './entry.ts';

/** The names that a scanned asset can go by, shortest first: `orders`, `raw/orders`, `lake/raw/orders`, … */
function namesFor(workspace: Workspace, origin: Origin): string[] {
  // An Azure container goes by its own name, without its account's host.
  const steps = withoutScheme(workspace.absolute(placeOf(origin)))
    .replace(/^([^/@:]+)@[^/]*/, '$1')
    .split('/')
    .filter(Boolean);
  const tails = steps.map((_, i) => steps.slice(-1 - i).join('/'));
  if (origin.kind !== 'lake' || !origin.loose) return tails;
  // A series is named for its files' common words, or for its folder if they have none.
  if (isSeries(placeOf(origin))) return tails.flatMap((tail) => tail.replace(/\/?\*$/, '') || []);
  return tails.flatMap((tail) => [stemOf(tail), tail]);
}

/**
 * Names new assets. Each gets the shortest name that no other asset has or is being given, so that an asset that is
 * already in the catalog is never renamed.
 */
export function chooseNames(workspace: Workspace, origins: readonly Origin[], taken: readonly string[]): string[] {
  const used = new Set(taken.map(fold));
  const choices = origins.map((origin) => namesFor(workspace, origin));
  const wanted = groupBy(choices.flat(), fold);
  return choices.map((names) => {
    const base =
      names.find((name) => !used.has(fold(name)) && wanted.get(fold(name))?.length === 1) ?? names[0] ?? 'lake';
    let name = base;
    // Paths that differ only in case are one name in SQL.
    for (let copy = 2; used.has(fold(name)); copy++) name = `${base}_${copy}`;
    used.add(fold(name));
    return name;
  });
}

/** Gives the entries that a name can mean: the one that has it, or else those whose path ends so. */
export function entryFinder<T extends Pick<Entry, 'name' | 'origin'>>(
  workspace: Workspace,
  entries: readonly T[],
): (name: string) => T[] {
  const byName = groupBy(entries, ({ name }) => fold(name));
  const byPath = once(() => {
    const ends = entries.flatMap((entry) => {
      const names = entry.origin.kind === 'lake' ? namesFor(workspace, entry.origin) : [];
      return [...new Set(names.map(fold))].map((end) => ({ end, entry }));
    });
    return groupBy(ends, ({ end }) => end);
  });
  return (name) =>
    byName.get(fold(name))?.slice(0, 1) ??
    byPath()
      .get(fold(name))
      ?.map(({ entry }) => entry) ??
    [];
}

export function unknownAsset(name: string, found: readonly Entry[], known: readonly string[]): string {
  if (found.length > 1) return `"${name}" could be ${few(found.map((entry) => entry.name))}. Use one of those names.`;
  if (known.length === 0)
    return `Unknown asset "${name}": the catalog is empty. Run "cadastre scan" or "cadastre build".`;
  return `Unknown asset "${name}". ${suggest(name, known)}`;
}

export function nameTaken(name: string, first: Origin, second: Origin): InputError {
  return new InputError(
    `Two assets are named "${name}": ${placeOf(first)} and ${placeOf(second)}. Give one another --name, or take one out with "cadastre forget".`,
  );
}
