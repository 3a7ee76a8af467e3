import { existsSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { InputError } from '@cadastre/core/errors';
import type { Workspace } from '@cadastre/workspace/workspace';
import { type Entry, placeOf } from '../entry.ts';
import { documentFile, segmentIds } from './surveys.ts';

type Entries = { readonly entries: readonly Entry[] };

/** A document that no entry needs any more is kept this long, for readers that loaded the catalog before. */
const GRACE_MS = 10 * 60_000;

function touch(file: string): void {
  if (existsSync(file)) utimesSync(file, new Date(), new Date());
}

/**
 * The documents of the entries' surveys. A survey that cannot be read, being damaged or of a later release, hides which
 * segments it has. Whatever needs it reports that.
 */
function idsOf(workspace: Workspace, entries: readonly Entry[]): { ids: Set<string>; isWhole: boolean } {
  const found = { ids: new Set<string>(), isWhole: true };
  for (const entry of entries) {
    found.ids.add(entry.survey);
    try {
      for (const id of segmentIds(workspace, entry)) found.ids.add(id);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      found.isWhole = false;
    }
  }
  return found;
}

/** The documents of some entries that are not among those in use. */
function unusedIds(workspace: Workspace, entries: readonly Entry[], used: ReadonlySet<string>): string[] {
  const replaced = entries.filter(({ survey }) => !used.has(survey));
  return [...idsOf(workspace, replaced).ids].filter((id) => !used.has(id));
}

export function collectGarbage(workspace: Workspace, before: Entries, after: Entries): void {
  const { ids: used, isWhole } = idsOf(workspace, after.entries);
  for (const id of unusedIds(workspace, before.entries, used)) touch(documentFile(workspace, id));
  if (!isWhole) return;
  const folder = workspace.statePath('surveys');
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    if (used.has(name.replace(/\.json$/, ''))) continue;
    const file = workspace.statePath('surveys', name);
    const modified = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - modified > GRACE_MS) rmSync(file, { force: true });
  }
}

/** Removes replaced surveys that hold bounds of a column now marked personal. Others are kept a while for readers. */
export function dropExposedSurveys(workspace: Workspace, before: Entries, after: Entries): void {
  const marked = new Map(after.entries.map(({ origin, personal = [] }) => [placeOf(origin), personal]));
  const exposed = before.entries.filter(({ origin, personal = [] }) =>
    marked.get(placeOf(origin))?.some((name) => !personal.includes(name)),
  );
  if (exposed.length === 0) return;
  for (const id of unusedIds(workspace, exposed, idsOf(workspace, after.entries).ids))
    rmSync(documentFile(workspace, id), { force: true });
}
