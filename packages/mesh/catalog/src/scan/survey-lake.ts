import type { Survey } from '@cadastre/contract/survey';
import { at } from '@cadastre/core/collections';
import { StorageError } from '@cadastre/core/errors';
import type { FileReader } from '@cadastre/lake/files/read-files';
import { isEmpty, surveyTable } from '@cadastre/lake/survey/survey';
import { discoverTables, type FoundTable } from '@cadastre/lake/tables/discover';
import type { TableLocation } from '@cadastre/lake/tables/format';
import { affectsTable, digestOf, isVisible, listTable, reasonToSkip, tableAt } from '@cadastre/lake/tables/listing';
import { openStorage } from '@cadastre/storage/schemes';
import { type Listing, type Omission, UnreadableError } from '@cadastre/storage/storage';
import { isWithin, joinPath, splitPath } from '@cadastre/system/paths';
import type { Lake } from '@cadastre/workspace/config';
import type { Catalog } from '../catalog.ts';
import { type Describer, type Description, withoutLossyTypes } from '../contracts/descriptions.ts';
import type { Entry, Origin } from '../entry.ts';
import { chooseNames } from '../names.ts';
import type { Tally } from './account.ts';
import { exclusionOf } from './exclusions.ts';

export type LakeOrigin = Extract<Origin, { kind: 'lake' }>;

/** What a scan learned of one table: its survey, or why there is none. */
export type Outcome = { readonly origin: LakeOrigin } & (
  | { readonly survey: Survey; readonly digest: string; readonly description: Description }
  | { readonly error: string; readonly unreachable: boolean }
);

export interface LakeSurvey {
  readonly lake: Lake;
  /** Every table that is there or may be. An entry with no outcome is gone. */
  readonly outcomes: readonly Outcome[];
  /** What could not be listed. */
  readonly blind: readonly Omission[];
}

/** A file that was read before and cannot be now is most often being rewritten, so the last good entry has to stay. */
export function regression(before: Survey | undefined, after: Survey): string | undefined {
  const failed = after.rejected.filter(({ outcome }) => outcome === 'failed');
  const known = new Set(failed.length ? before?.files.map(({ path }) => path) : []);
  const lost = failed.find(({ path }) => known.has(path)) ?? (isEmpty(after) ? failed[0] : undefined);
  return lost && `${lost.path}: ${lost.reason}`;
}

function countSurvey(
  tally: Tally,
  survey: Survey,
  found: FoundTable,
  shown: (path: string) => string,
  error?: string,
): void {
  const settled = new Set([...survey.files, ...survey.rejected].map(({ path }) => path));
  const listed = new Set(found.files.map(({ path }) => path));
  if (!error) tally.catalogued += survey.files.length;
  else
    for (const { path } of survey.files)
      tally.failed.push({ path: shown(path), reason: 'its table keeps its last good entry' });
  for (const { path, outcome, reason } of survey.rejected) {
    // A Delta log can name a file that no listing has.
    if (!listed.has(path)) tally.seen++;
    tally[outcome].push({ path: shown(path), reason });
  }
  for (const path of listed)
    if (!settled.has(path)) tally.skipped.push({ path: shown(path), reason: reasonToSkip(path) });
}

/** Describes tables before they are surveyed, so that personal values are never stored. A new one goes by its future name. */
function describeTables(catalog: Catalog, lake: Lake, origins: readonly LakeOrigin[], describer: Describer) {
  const own = new Map(
    catalog.entries.filter(({ origin }) => origin.source === lake.path).map((one) => [one.origin.path, one]),
  );
  const added = origins.filter(({ path }) => !own.has(path));
  const taken = [...catalog.names, ...catalog.lakes.flatMap(({ name }) => name ?? [])];
  const names = lake.name === undefined ? chooseNames(catalog.workspace, added, taken) : [lake.name];
  const assets = [
    ...added.map((origin, i) => ({ name: at(names, i), origin })),
    ...catalog.entries.map((entry) => (entry === own.get('') && lake.name ? { ...entry, name: lake.name } : entry)),
  ];
  const describe = describer(assets);
  return new Map(
    assets.flatMap((asset) => (asset.origin.source === lake.path ? [[asset.origin.path, describe(asset)]] : [])),
  );
}

/** A table's survey under its description. A file is opened again only for bounds that were withheld and no longer are. */
async function surveyDescribed(
  table: TableLocation,
  { files, digest }: Pick<FoundTable, 'files'> & { readonly digest: string },
  reader: FileReader,
  description: Description,
  before?: { readonly entry: Entry; readonly survey: Survey },
): Promise<{ survey: Survey; description: Description }> {
  const { declared, personal = [] } = description;
  const { entry, survey: previous } = before ?? {};
  const isSame =
    entry?.entity?.digest === description.entity?.digest && String(entry?.personal ?? []) === String(personal);
  if (previous && isSame && entry?.digest === digest)
    return { survey: previous, description: { ...description, declared: entry.declared } };
  const reusable = entry?.personal?.some((name) => !personal.includes(name)) ? undefined : previous;
  const survey = await surveyTable({ ...table, declared, personal }, files, reader, reusable);
  const safe = declared && withoutLossyTypes(declared, survey);
  if (safe === declared) return { survey, description };
  return {
    survey: await surveyTable({ ...table, declared: safe, personal }, files, reader, survey),
    description: { ...description, declared: safe },
  };
}

/**
 * Lists a lake once, finds its tables and surveys each, opening only files that the catalog does not have as they are.
 * Throws `StorageError` if the root cannot be listed.
 */
export async function surveyLake(
  catalog: Catalog,
  lake: Lake,
  reader: FileReader,
  tally: Tally,
  describer: Describer,
): Promise<LakeSurvey> {
  const { workspace } = catalog;
  const whole = await tableAt(workspace.absolute(lake.path));
  const { storage } = whole;
  const exclusion = await exclusionOf(workspace, lake, catalog.lakes);
  const listing: Listing = whole.file
    ? { files: await listTable(whole), passed: [], errors: [] }
    : await storage.list();
  const before = new Map<string, Entry>(
    catalog.entries.flatMap((entry) =>
      entry.origin.kind === 'lake' && entry.origin.source === lake.path ? [[entry.origin.path, entry]] : [],
    ),
  );

  tally.seen += listing.files.length + listing.passed.length + listing.errors.length;
  for (const omission of listing.passed) tally.skipped.push(omission);
  const blind = listing.errors.filter(({ path, reason }) => {
    const ignored = exclusion?.(path) ?? (isVisible(path) ? undefined : reason);
    if (ignored) tally.skipped.push({ path, reason: ignored });
    else tally.failed.push({ path, reason: `it cannot be listed: ${reason}` });
    return !ignored;
  });
  const files = listing.files.filter(({ path }) => {
    const reason = whole.file ? undefined : exclusion?.(path);
    if (reason) tally.skipped.push({ path, reason });
    return !reason;
  });

  const shapes = new Map([...before].map(([path, { origin }]) => [path, (origin as LakeOrigin).loose]));
  const tables: FoundTable[] =
    whole.file || lake.name !== undefined
      ? [{ path: '', loose: whole.file !== undefined, files: whole.file ? files : files.filter(affectsTable) }]
      : await discoverTables(storage, files, reader, shapes);
  const folderOf = ({ path, loose }: FoundTable): string => (loose ? splitPath(path).folder : path);
  const claimed = new Set(tables.flatMap((found) => found.files.map(({ path }) => joinPath(folderOf(found), path))));
  for (const { path } of files) if (!claimed.has(path)) tally.skipped.push({ path, reason: reasonToSkip(path) });

  const blindSpot = (path: string): string | undefined => {
    const spot = blind.find((error) => isWithin(error.path, path) || isWithin(path, error.path));
    return spot && `${joinPath(storage.location, spot.path)} cannot be listed: ${spot.reason}`;
  };

  const originOf = ({ path, loose }: FoundTable): LakeOrigin => ({ kind: 'lake', source: lake.path, path, loose });
  const filled = tables.filter((found) => found.files.length > 0);
  const descriptions = describeTables(catalog, lake, filled.map(originOf), describer);

  const surveyOne = async (found: FoundTable): Promise<Outcome> => {
    const origin = originOf(found);
    const folder = folderOf(found);
    const entry = before.get(found.path);
    try {
      const unknown = blindSpot(found.path);
      if (unknown) throw new StorageError(unknown);
      const table: TableLocation = {
        storage: await openStorage(joinPath(storage.location, folder)),
        file: found.loose ? found.files[0]?.path : undefined,
        isExcluded: (path) => exclusion?.(joinPath(folder, path)) !== undefined,
      };
      const digest = digestOf(found.files);
      const previous = entry && { entry, survey: catalog.surveyOf(entry) };
      const wanted = descriptions.get(found.path) ?? {};
      const { survey, description } = await surveyDescribed(table, { ...found, digest }, reader, wanted, previous);
      const error = regression(previous?.survey, survey);
      countSurvey(tally, survey, found, (path) => joinPath(folder, path), error);
      return error ? { origin, error, unreachable: false } : { origin, survey, digest, description };
    } catch (error) {
      if (!(error instanceof StorageError || error instanceof UnreadableError)) throw error;
      for (const { path } of found.files) tally.failed.push({ path: joinPath(folder, path), reason: error.message });
      return { origin, error: error.message, unreachable: error instanceof StorageError };
    }
  };

  const outcomes: Outcome[] = [];
  for (const found of filled) outcomes.push(await surveyOne(found));
  const surveyed = new Set(outcomes.map(({ origin }) => origin.path));
  for (const [path, { origin }] of before) {
    const error = surveyed.has(path) ? undefined : blindSpot(path);
    if (error) outcomes.push({ origin: origin as LakeOrigin, error, unreachable: true });
  }
  return { lake, outcomes, blind };
}
