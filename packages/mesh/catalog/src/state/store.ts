import { createHash } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import type { Contract } from '@cadastre/contract/contract';
import { parseStored, storedText } from '@cadastre/contract/format-version';
import type { Survey } from '@cadastre/contract/survey';
import { InputError } from '@cadastre/core/errors';
import { compareText } from '@cadastre/core/text';
import { readIfPresent, replaceFile } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import type { Lake } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Entry } from '../entry.ts';

/** A survey that no entry names any more is kept this long, for readers that loaded the catalog before. */
const GRACE_MS = 10 * 60_000;
const REBUILD = 'Remove .cadastre/catalog.json and run "cadastre build".';

export interface CatalogState {
  readonly lakes: readonly Lake[];
  /** In name order. */
  readonly entries: readonly Entry[];
  /** By asset. Only a catalog in PostgreSQL has them, for servers without the entity files and packages. */
  readonly contracts?: readonly (readonly [string, Contract])[];
  /** The revision of the catalog in PostgreSQL, if this is a copy of that. */
  readonly copyOf?: string;
}

export function readState(workspace: Workspace): CatalogState {
  const file = workspace.statePath('catalog.json');
  const text = readIfPresent(file);
  if (text === undefined) return { lakes: [], entries: [] };
  const stored = parseStored<Partial<CatalogState>>('catalog', text, shortPath(file), REBUILD);
  const { lakes, entries, contracts, copyOf } = stored;
  if (!Array.isArray(lakes) || !Array.isArray(entries))
    throw new InputError(`${shortPath(file)} is damaged. ${REBUILD}`);
  return { lakes, entries, contracts, copyOf };
}

export const surveyFile = (workspace: Workspace, id: string): string => workspace.statePath('surveys', `${id}.json`);

export const surveyId = (text: string): string => createHash('sha1').update(text).digest('hex');

export function surveyText(workspace: Workspace, id: string): string {
  const file = surveyFile(workspace, id);
  const text = readIfPresent(file);
  if (text === undefined) throw new InputError(`${shortPath(file)} is missing. ${REBUILD}`);
  return text;
}

export function readSurvey(workspace: Workspace, id: string): Survey {
  const file = shortPath(surveyFile(workspace, id));
  return parseStored<{ survey: Survey }>('survey', surveyText(workspace, id), file, REBUILD).survey;
}

function touch(file: string): void {
  if (existsSync(file)) utimesSync(file, new Date(), new Date());
}

/** Surveys that are waiting to be stored. They are named by their content, so writing one never disturbs a reader. */
export class NewSurveys {
  private readonly texts = new Map<string, string>();

  add(survey: Survey): string {
    const text = storedText('survey', { survey });
    const id = surveyId(text);
    this.texts.set(id, text);
    return id;
  }

  write(workspace: Workspace): void {
    for (const [id, text] of this.texts) {
      const file = surveyFile(workspace, id);
      // A survey can be made again, so thousands of them are not each flushed to disk.
      if (readIfPresent(file) === text) touch(file);
      else replaceFile(file, text, { durable: false });
    }
  }
}

function collectGarbage(workspace: Workspace, before: CatalogState, after: CatalogState): void {
  const used = new Set(after.entries.map(({ survey }) => survey));
  for (const { survey } of before.entries) if (!used.has(survey)) touch(surveyFile(workspace, survey));
  const folder = workspace.statePath('surveys');
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    if (used.has(name.replace(/\.json$/, ''))) continue;
    const file = workspace.statePath('surveys', name);
    const modified = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - modified > GRACE_MS) rmSync(file, { force: true });
  }
}

export function inNameOrder<T extends CatalogState>(state: T): T {
  return { ...state, entries: state.entries.toSorted((a, b) => compareText(a.name, b.name)) };
}

/** The caller holds the workspace's lock. */
export function writeState(workspace: Workspace, before: CatalogState, after: CatalogState): void {
  const { copyOf, lakes, entries, contracts } = after;
  const text = storedText('catalog', { copyOf, lakes, entries, contracts });
  replaceFile(workspace.statePath('catalog.json'), text);
  collectGarbage(workspace, before, after);
}
