import { type Catalog, tableFormatOf } from '@cadastre/catalog/catalog';
import { type Current, currentAsset } from '@cadastre/catalog/drift/current';
import { fileChanges } from '@cadastre/catalog/drift/degree';
import type { Entry } from '@cadastre/catalog/entry';
import { indexOfColumn } from '@cadastre/contract/columns';
import { canReuse, type Survey } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { at, lastMemoized, memoized } from '@cadastre/core/collections';
import { StorageError } from '@cadastre/core/errors';
import { fileIndexOf, mapFiles } from '@cadastre/cost/file-index';
import type { Predicate } from '@cadastre/cost/predicate';
import { prepare } from '@cadastre/cost/prepared';
import { keyOf, keyTest } from '@cadastre/cost/prune';
import { PackedRecord } from '@cadastre/lake/file-index/packed-record';
import { FileReader } from '@cadastre/lake/files/read-files';
import type { Engine } from '@cadastre/lake/query/engine';
import { keyValue } from '@cadastre/lake/survey/key-values';
import type { TableLocation } from '@cadastre/lake/tables/format';
import { withNulls } from '@cadastre/lake/tables/hive/path-values';
import { type Segment, segmentsOf } from '@cadastre/lake/tables/hive/paths';
import { templateOfKey } from '@cadastre/lake/tables/hive/template';
import { listTable } from '@cadastre/lake/tables/listing';
import { type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import { splitPath } from '@cadastre/system/paths';

/** Whether a folder, or a file, could hold rows that match. One whose value is not of the key's type could, to be found out. */
function pathTests({ options }: TableLocation, survey: Survey, predicate: Predicate) {
  const key = keyOf(survey);
  const test = keyTest(key, predicate);
  const template = templateOfKey(options, survey.partitionKey);
  const placeOf = memoized((name: string) => indexOfColumn(key, name));
  const couldMatch = (segments: readonly Segment[]): boolean => {
    const values = new Array<Value | undefined>(key.length);
    for (const { name, value } of withNulls(segments, options)) {
      const index = placeOf(name);
      if (index >= 0) values[index] = keyValue(at(key, index).type, value);
    }
    return test(values);
  };
  const enter = lastMemoized((folder: string) => couldMatch(template?.follow(folder)?.segments ?? segmentsOf(folder)));
  const isNeeded = ({ path }: StoredFile): boolean => {
    const { folder, name } = splitPath(path);
    const match = template?.match(folder, name);
    return match?.hasName ? couldMatch(match.segments) : enter(folder);
  };
  const canSkip = !test([]) || prepare(predicate, key).columns.length > 0;
  // A listing of every folder can be shared out among threads, or requests.
  return { enter: canSkip ? enter : undefined, isNeeded };
}

/** The files that are now in the folders that a predicate could match, and the test of whether a file is among those. */
export async function listMatching(table: TableLocation, survey: Survey, predicate: Predicate) {
  const { enter, isNeeded } = pathTests(table, survey, predicate);
  // All that lies below a partitioned table is its own, which a listing that enters no partition would not show.
  const listing = await listTable(survey.partitionKey.length ? { ...table, shared: false } : table, enter);
  return { listed: new Map(listing.filter(isNeeded).map((file) => [file.path, file])), isNeeded };
}

/** The survey, with today's stamps, if every folder that the predicate could match is as the survey has it. */
async function confirm(
  table: TableLocation,
  survey: Survey,
  predicate: Predicate,
  engine: Engine,
): Promise<Survey | undefined> {
  const { listed, isNeeded } = await listMatching(table, survey, predicate);
  const expected = await fileIndexOf(survey).matching(predicate, 'key');
  const rejected = survey.rejected.filter(isNeeded);
  const isListed = ({ path, bytes }: StoredFile): boolean => listed.get(path)?.bytes === bytes;
  const isUntouched = ({ path, stamp }: StoredFile): boolean => listed.get(path)?.stamp === stamp;
  if (listed.size !== expected.length + rejected.length) return undefined;
  if (![...expected, ...rejected].every(isListed) || !rejected.every(isUntouched)) return undefined;
  if (expected.every((file) => canReuse(file, listed.get(file.path) as StoredFile))) return survey;

  // Published files have no stamps, so their footers have to show that they are the same.
  const { surveyTable } = await import('@cadastre/lake/survey/survey');
  const now = await surveyTable(table, [...listed.values()], new FileReader(engine), survey);
  if (Object.values(fileChanges(survey, now, expected)).some((paths) => paths.length > 0)) return undefined;
  return mapFiles(survey, (file) => PackedRecord.with(file, { stamp: listed.get(file.path)?.stamp }), true);
}

/**
 * An asset as a query has to see it. Only the folders that the predicate could match are listed again; if any differs
 * from the entry, the whole asset is surveyed, because one new file can change a column's type. Of a table with a log, only
 * the newest commit is looked for.
 */
export async function relisted(catalog: Catalog, entry: Entry, predicate: Predicate, engine: Engine): Promise<Current> {
  const { hasKeyInPaths, isAt } = tableFormatOf(entry);
  if (
    (hasKeyInPaths || (isAt && !entry.error && !entry.unreadFiles)) &&
    !catalog.isOutdated(entry) &&
    !entry.packageFault
  ) {
    try {
      const [table, stored] = [await catalog.tableOf(entry), catalog.surveyOf(entry)];
      if (stored.commit && (await isAt?.(table, stored.commit))) return { storage: table.storage, survey: stored };
      const survey = hasKeyInPaths && (await confirm(table, stored, predicate, engine));
      if (survey) return { storage: table.storage, survey };
    } catch (error) {
      // The full check meets the same fault, and says whether the asset is absent or unreachable.
      if (!(error instanceof StorageError || error instanceof UnreadableError)) throw error;
    }
  }
  return currentAsset(catalog, entry, engine);
}
