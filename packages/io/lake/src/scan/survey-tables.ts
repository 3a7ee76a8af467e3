import { type Finding, failedFiles, type RejectedFile, type Survey } from '@cadastre/contract/survey';
import { StorageError } from '@cadastre/core/errors';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { openStorage } from '@cadastre/storage/schemes';
import { UnreadableError } from '@cadastre/storage/storage';
import { isWithin, joinPath, splitPath } from '@cadastre/system/paths';
import { inSteps } from '@cadastre/system/progress';
import { fullPath } from '../files/locate.ts';
import type { FileReader } from '../files/read-files.ts';
import { withoutLossyTypes } from '../survey/declared.ts';
import { readWith } from '../survey/read-with.ts';
import { isEmpty, regression, surveyTable } from '../survey/survey.ts';
import { digestOf } from '../tables/digest.ts';
import type { TableLocation } from '../tables/format.ts';
import { formatsOf } from '../tables/formats.ts';
import { reasonToSkip } from '../tables/listing.ts';
import { isSeries } from '../tables/series.ts';
import type { FoundTable } from './discover.ts';
import { type FoundLake, folderOf, type Tally } from './find-tables.ts';
import { layoutHints, type SurveyedTable } from './hints.ts';

/** The reason of a file that has no fault of its own. */
const WITH_ITS_TABLE = 'its table cannot be read';

type Declaration = Pick<TableLocation, 'declared' | 'personal'>;

export interface TableSurvey extends Declaration {
  readonly survey: Survey;
  /** Of the listing that the survey was made from. */
  readonly digest?: string;
}

/** What the caller knows of a table beforehand: its contract, and its last survey. */
export interface Expectation extends Declaration {
  /** Leave out its digest if the contract has changed since. */
  readonly last?: TableSurvey;
}

/** Why a table has no survey. */
export interface Refusal {
  readonly error: string;
  readonly unreachable: boolean;
  /** The files that were listed for it and not read. */
  readonly failed?: readonly RejectedFile[];
}

/** What a scan learned of one table: its survey, or why there is none. */
export type TableOutcome = Pick<FoundTable, 'path' | 'loose'> & {
  /** What the scan has to say of it and its neighbours. They change without it, so they are no part of its survey. */
  readonly hints?: readonly Finding[];
} & (TableSurvey | Refusal);

/** A file is opened only if it has changed, or for bounds that were withheld as personal and no longer are. */
async function surveyFound(
  { root, location, exclusion, options, isOneTable, places }: FoundLake,
  found: FoundTable,
  { declared, personal = [], last }: Expectation,
  reader: FileReader,
  draft?: TableSurvey,
): Promise<TableSurvey> {
  const { opened } = found;
  if (opened instanceof Error) throw opened;
  const [folder, digest] = [folderOf(found), digestOf(found.files, opened)];
  const isExcluded = (path: string): boolean => exclusion?.(joinPath(folder, path)) !== undefined;
  const isCurrent = last?.digest === digest && last.survey.readWith === readWith({ options });
  // A file that a log names and storage lacks is in no listing, so excluding it changes no digest.
  if (isCurrent && !last.survey.rejected.some(({ path }) => isExcluded(path))) return last;
  const table: TableLocation = {
    ...(opened ?? { storage: await openStorage(joinPath(root, folder)) }),
    places,
    file: found.loose ? splitPath(found.path || location).name : undefined,
    shared: found.path !== '' || !(isOneTable || found.loose),
    isExcluded,
    options,
    personal,
  };
  const newest = draft ?? last;
  const reusable = newest?.personal?.some((name) => !personal.includes(name)) ? undefined : newest?.survey;
  let survey = await surveyTable({ ...table, declared }, found.files, reader, reusable);
  const safe = declared && withoutLossyTypes(declared, survey);
  if (safe !== declared) survey = await surveyTable({ ...table, declared: safe }, found.files, reader, survey);
  return { survey, digest: showsEveryChange(survey) ? digest : undefined, declared: safe, personal };
}

/** False for a table whose metadata names files that its listing lacks. */
const showsEveryChange = ({ mapping, commit }: Survey): boolean => !mapping || commit !== undefined;

async function countFiles(tally: Tally, found: FoundTable, survey: Survey, isAccepted: boolean): Promise<void> {
  const note = (outcome: 'skipped' | 'failed', path: string, reason: string): void =>
    void tally[outcome].push({ path: fullPath(folderOf(found), path), reason });
  const remaining = new Set(found.files.map(({ path }) => path));
  for await (const files of fileIndexOf(survey).batches()) {
    for (const { path } of files) {
      // A table's metadata can name a file that no listing has.
      if (!remaining.delete(path)) tally.seen++;
      if (isAccepted) tally.catalogued++;
      else note('failed', path, 'its table keeps its last good entry');
    }
  }
  for (const { path, outcome, reason } of survey.rejected) {
    if (!remaining.delete(path)) tally.seen++;
    note(outcome, path, reason);
  }
  for (const { path } of survey.deleteFiles ?? [])
    if (remaining.delete(path)) note('skipped', path, 'a file of deletes, which are applied to its table');
  const format = formatsOf(survey).table;
  for (const path of remaining) note('skipped', path, format.reasonToSkip?.(path) ?? reasonToSkip(path));
}

/**
 * Surveys a lake's tables and completes its tally. Every table that is there or may be gets an outcome, so a known
 * table with none is gone. `drafts` are outcomes that were never stored, and only save opening files.
 */
export async function surveyTables(
  lake: FoundLake,
  expectations: ReadonlyMap<string, Expectation>,
  reader: FileReader,
  drafts: readonly TableOutcome[] = [],
): Promise<TableOutcome[]> {
  const draftAt = new Map(drafts.flatMap((draft) => ('survey' in draft ? [[draft.path, draft]] : [])));
  const { root, tables, unlisted, known, tally } = lake;
  const listingFault = (table: string): string | undefined => {
    const path = isSeries(table) ? splitPath(table).folder : table;
    const fault = unlisted.find((other) => isWithin(other.path, path) || isWithin(path, other.path));
    return fault && `${joinPath(root, fault.path)} cannot be listed: ${fault.reason}`;
  };
  const surveys: SurveyedTable[] = [];
  const outcomeOf = async (found: FoundTable): Promise<TableOutcome | undefined> => {
    const { path, loose } = found;
    try {
      const fault = listingFault(path);
      if (fault) throw new StorageError(fault);
      const expected = expectations.get(path) ?? {};
      const result = await surveyFound(lake, found, expected, reader, draftAt.get(path));
      // Under other options, a file that now fails is no sign of a writer at work.
      const last = expected.last?.survey;
      const error = await regression(last?.readWith === result.survey.readWith ? last : undefined, result.survey);
      await countFiles(tally, found, result.survey, !error);
      if (error) return { path, loose, error, unreachable: false, failed: failedFiles(result.survey) };
      if (isEmpty(result.survey)) return undefined;
      surveys.push({ ...found, survey: result.survey });
      return { path, loose, ...result };
    } catch (error) {
      if (!(error instanceof StorageError || error instanceof UnreadableError)) throw error;
      const reason = error.message;
      for (const file of found.files) tally.failed.push({ path: joinPath(folderOf(found), file.path), reason });
      const failed = found.files.map(
        (file): RejectedFile => ({ path: file.path, bytes: file.bytes, outcome: 'failed', reason: WITH_ITS_TABLE }),
      );
      return { path, loose, error: reason, unreachable: error instanceof StorageError, failed };
    }
  };

  const outcomes: TableOutcome[] = [];
  for await (const found of inSteps(tables, ({ path }) => `Scanning ${path || 'the table'}`)) {
    const outcome = await outcomeOf(found);
    if (outcome) outcomes.push(outcome);
  }
  const surveyed = new Set(tables.map(({ path }) => path));
  for (const [path, loose] of known) {
    const error = surveyed.has(path) ? undefined : listingFault(path);
    if (error) outcomes.push({ path, loose, error, unreachable: true });
  }
  const hints = layoutHints(lake, surveys);
  return outcomes.map((outcome) => ({ ...outcome, hints: hints.get(outcome.path) }));
}
