import { rmSync } from 'node:fs';
import type { Workspace } from '@cadastre/workspace/workspace';
import { placeOf } from '../entry.ts';
import type { CatalogState } from './store.ts';

/** Removes replaced surveys that hold bounds of a column now marked personal. Others are kept a while for readers. */
export function dropExposedSurveys(workspace: Workspace, before: CatalogState, after: CatalogState): void {
  const marked = new Map(after.entries.map(({ origin, personal = [] }) => [placeOf(origin), personal]));
  const used = new Set(after.entries.map(({ survey }) => survey));
  for (const { origin, survey, personal = [] } of before.entries) {
    const isExposed = marked.get(placeOf(origin))?.some((name) => !personal.includes(name));
    if (isExposed && !used.has(survey)) rmSync(workspace.statePath('surveys', `${survey}.json`), { force: true });
  }
}
