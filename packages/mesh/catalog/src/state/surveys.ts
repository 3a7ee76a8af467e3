import { createHash } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { valuesOf } from '@cadastre/contract/coverage';
import { parseStored, storedText } from '@cadastre/contract/format-version';
import type { Survey } from '@cadastre/contract/survey';
import { InputError } from '@cadastre/core/errors';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { replaceFile } from '@cadastre/system/atomic';
import { readIfPresent } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import type { Workspace } from '@cadastre/workspace/workspace';
import { type Entry, type Measured, placeOf } from '../entry.ts';

type Entries = { readonly entries: readonly Entry[] };

/** A survey that no entry names any more is kept this long, for readers that loaded the catalog before. */
const GRACE_MS = 10 * 60_000;
const MOST_VALUES = 50;
export const REBUILD = 'Remove .cadastre/catalog.json and run "cadastre build".';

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

async function measuredOf(survey: Survey, id: string): Promise<Measured> {
  const { format, partitionKey, rows, bytes, columns } = survey;
  const files = fileIndexOf(survey);
  const coverage = await files.coverage();
  const summaries = coverage.dimensions.map((dimension) => {
    const all = valuesOf(coverage, dimension);
    const values = all.length > MOST_VALUES ? [...all.slice(0, 1), ...all.slice(-1)] : all;
    return { dimension: dimension.name, count: all.length, values };
  });
  return { format, partitionKey, files: files.count, rows, bytes, columns, coverage: summaries, survey: id };
}

/** Surveys that are waiting to be stored. They are named by their content, so writing one never disturbs a reader. */
export class NewSurveys {
  private readonly texts = new Map<string, string>();

  /** Gives the part of an entry that comes from the survey. */
  async add(survey: Survey): Promise<Measured> {
    const text = storedText('survey', { survey });
    const id = surveyId(text);
    this.texts.set(id, text);
    return measuredOf(survey, id);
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

export function collectGarbage(workspace: Workspace, before: Entries, after: Entries): void {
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

/** Removes replaced surveys that hold bounds of a column now marked personal. Others are kept a while for readers. */
export function dropExposedSurveys(workspace: Workspace, before: Entries, after: Entries): void {
  const marked = new Map(after.entries.map(({ origin, personal = [] }) => [placeOf(origin), personal]));
  const used = new Set(after.entries.map(({ survey }) => survey));
  for (const { origin, survey, personal = [] } of before.entries) {
    const isExposed = marked.get(placeOf(origin))?.some((name) => !personal.includes(name));
    if (isExposed && !used.has(survey)) rmSync(surveyFile(workspace, survey), { force: true });
  }
}
