import type { ReadOptions } from '@cadastre/contract/read-options';
import { at } from '@cadastre/core/collections';
import type { FileReader } from '@cadastre/lake/files/read-files';
import type { FoundTable } from '@cadastre/lake/scan/discover';
import { findTables, holdsData, type Tally } from '@cadastre/lake/scan/find-tables';
import { type Expectation, surveyTables, type TableOutcome } from '@cadastre/lake/scan/survey-tables';
import { readWith } from '@cadastre/lake/survey/read-with';
import { below } from '@cadastre/lake/tables/roots';
import { isCatalogUrl } from '@cadastre/storage/schemes';
import type { Omission } from '@cadastre/storage/storage';
import { isWithin } from '@cadastre/system/paths';
import { namedPlaces } from '@cadastre/workspace/places';
import { lakesAround, readOptionsAt } from '@cadastre/workspace/read-options';
import type { Lake } from '@cadastre/workspace/settings/lake';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Catalog } from '../catalog.ts';
import type { Describer, Description } from '../contracts/descriptions.ts';
import { compareOldLocations, type OldLocationTrouble } from '../drift/old-locations.ts';
import { type Entry, type Origin, placeOf } from '../entry.ts';
import { chooseNames } from '../names.ts';
import { exclusionOf } from './exclusions.ts';
import { keepingContracts } from './keep-contracts.ts';

type LakeOrigin = Extract<Origin, { kind: 'lake' }>;
type LakeEntry = Entry & { readonly origin: LakeOrigin };
type Place = Pick<LakeOrigin, 'path' | 'loose'>;

type Labels = Pick<Lake, 'owner' | 'subject'>;

export interface LakeSurvey {
  readonly lake: Lake;
  /** Before the listing, so that whatever was seen of storage later counts as newer. */
  readonly startedAt: string;
  /** Every table that is there or may be. An entry with no outcome is gone. */
  readonly outcomes: readonly TableOutcome[];
  /** What entity files say of the tables, by path. */
  readonly descriptions?: ReadonlyMap<string, Description>;
  /** The owner and subject of its tables, which a lake around it may give. */
  readonly labels?: Labels;
  readonly options?: ReadOptions;
  readonly unlisted: readonly Omission[];
  /** Set if the lake was written by `repartition`, and all is not well where its table was before. */
  readonly oldLocations?: OldLocationTrouble;
  /** Left out if the root could not be listed. */
  readonly tally?: Tally;
}

export function originIn(lake: Lake, { path, loose }: Place): LakeOrigin {
  return { kind: 'lake', source: lake.path, path, loose };
}

export function entriesIn(entries: readonly Entry[], lake: Lake): LakeEntry[] {
  return entries.filter(
    (entry): entry is LakeEntry => entry.origin.kind === 'lake' && entry.origin.source === lake.path,
  );
}

const withLake = (lakes: readonly Lake[], lake: Lake): Lake[] => [
  ...lakes.filter(({ path }) => path !== lake.path),
  lake,
];

/** A lake's own owner and subject, or else those of the nearest lake around it. */
export function labelsOf(workspace: Workspace, lake: Lake, lakes: readonly Lake[]): Labels {
  const around = lakesAround(workspace, workspace.absolute(lake.path), withLake(lakes, lake));
  return {
    owner: around.findLast(({ owner }) => owner)?.owner,
    subject: around.findLast(({ subject }) => subject)?.subject,
  };
}

/** Whether an entry is a lake's, or lies below its root and was found by a lake further up. */
export function isTakenBy(workspace: Workspace, lake: Lake, { origin }: Entry): boolean {
  if (origin.kind !== 'lake' || origin.source === lake.path) return origin.kind === 'lake';
  const root = workspace.absolute(lake.path);
  return isWithin(root, workspace.absolute(origin.source)) && isWithin(workspace.absolute(placeOf(origin)), root);
}

/**
 * The catalog's entries, with those that a lake takes over as its own. A name changes which files count as a table's,
 * so these, and all of a lake that is newly named, are planned again.
 */
function adopted({ workspace, entries, lakes }: Catalog, lake: Lake): Entry[] {
  const isRenamed = lakes.find(({ path }) => path === lake.path)?.name !== lake.name;
  return entries.map((entry) => {
    const { origin } = entry;
    if (origin.kind !== 'lake' || !isTakenBy(workspace, lake, entry)) return entry;
    if (origin.source === lake.path) return isRenamed ? { ...entry, digest: undefined } : entry;
    const path = below(workspace.absolute(placeOf(origin)), workspace.absolute(lake.path));
    return { ...entry, digest: undefined, origin: originIn(lake, { path, loose: origin.loose }) };
  });
}

/** Tables are described before they are surveyed, so that personal values are never stored. A new one goes by its future name. */
function describeTables(
  catalog: Catalog,
  lake: Lake,
  kept: readonly Entry[],
  added: readonly LakeOrigin[],
  describer: Describer,
) {
  const taken = [...kept, ...catalog.lakes].flatMap(({ name }) => name ?? []);
  const names = lake.name === undefined ? chooseNames(catalog.workspace, added, taken) : [lake.name];
  const isWholeLake = ({ origin }: Entry): boolean => origin.source === lake.path && origin.path === '';
  const assets = [
    ...added.map((origin, i) => ({ name: at(names, i), origin })),
    ...kept.map((entry) => (lake.name && isWholeLake(entry) ? { ...entry, name: lake.name } : entry)),
  ];
  const describe = describer(assets);
  return new Map(
    assets.flatMap((asset) => (asset.origin.source === lake.path ? [[asset.origin.path, describe(asset)]] : [])),
  );
}

function expectationOf(catalog: Catalog, { declared, personal = [], entity }: Description, entry?: Entry): Expectation {
  if (!entry || entry.refused) return { declared, personal };
  const isSameContract = entry.entity?.digest === entity?.digest && String(entry.personal ?? []) === String(personal);
  const last = {
    survey: catalog.surveyOf(entry),
    digest: isSameContract ? entry.digest : undefined,
    declared: entry.declared,
    personal: entry.personal,
  };
  return { declared, personal, last };
}

/** Finds a lake's tables, and which of them have no entry. Throws `StorageError` if the root cannot be listed. */
export async function findInLake(catalog: Catalog, lake: Lake, reader: FileReader) {
  const { workspace } = catalog;
  const entries = adopted(catalog, lake);
  const before = new Map(entriesIn(entries, lake).map((entry) => [entry.origin.path, entry]));
  const location = workspace.absolute(lake.path);
  const lakes = withLake(catalog.lakes, lake);
  const options = readOptionsAt(workspace, location, lakes);
  const known = new Map([...before].map(([path, { origin }]) => [path, origin.loose]));
  const spec = {
    location,
    options,
    places: namedPlaces(workspace, lakes),
    ownsTemplate: lake.pathTemplate !== undefined,
    isNested: lakesAround(workspace, location, lakes).length > 1,
    earlier(path: string) {
      const entry = before.get(path);
      return entry?.readWith === readWith({ options }) ? entry && catalog.surveyOf(entry) : undefined;
    },
    isOneTable: lake.name !== undefined,
    exclusion: await exclusionOf(workspace, lake, catalog.lakes),
    // Files that were never read were grouped by a guess, which a later scan need not keep.
    known: new Map([...known].filter(([path]) => !before.get(path)?.refused)),
  };
  const found = isCatalogUrl(location)
    ? await (await import('@cadastre/lake/scan/find-in-catalog')).findInCatalog(spec, { ...lake, url: location })
    : await findTables(spec, reader);
  const added: LakeOrigin[] = [];
  for (const table of found.tables)
    if (!before.has(table.path) && (await holdsData(found, table, reader))) added.push(originIn(lake, table));
  return { entries, before, lakes, options, known, found, added };
}

/** Has a lake's tables found and surveyed, given what the catalog knows of them. Throws as `findInLake` does. */
export async function surveyLake(
  catalog: Catalog,
  lake: Lake,
  reader: FileReader,
  describer: Describer,
  discarded?: LakeSurvey,
): Promise<LakeSurvey> {
  const { workspace } = catalog;
  const startedAt = new Date().toISOString();
  const { entries, before, lakes, options, known, found, added } = await findInLake(catalog, lake, reader);
  // A table that is gone, or is now several, gives up its name.
  const describe = (tables: readonly FoundTable[]) => {
    const paths = new Set(tables.map(({ path }) => path));
    const isGone = ({ origin }: Entry): boolean =>
      origin.kind === 'lake' && origin.source === lake.path && !paths.has(origin.path) && found.unlisted.length === 0;
    const [kept, fresh] = [entries.filter((entry) => !isGone(entry)), added.filter(({ path }) => paths.has(path))];
    return describeTables(catalog, lake, kept, fresh, describer);
  };
  const asFound = describe(found.tables);
  const tables = await keepingContracts(catalog, found, before, () => describer(entries), asFound);
  const descriptions = tables === found.tables ? asFound : describe(tables);
  const expectations = new Map(
    tables.map(({ path }) => [path, expectationOf(catalog, descriptions.get(path) ?? {}, before.get(path))]),
  );
  const outcomes = await surveyTables({ ...found, tables, known }, expectations, reader, discarded?.outcomes);
  const oldLocations = await compareOldLocations(workspace, lake, lakes);
  const labels = labelsOf(workspace, lake, lakes);
  return {
    lake,
    startedAt,
    outcomes,
    descriptions,
    labels,
    oldLocations,
    options,
    unlisted: found.unlisted,
    tally: found.tally,
  };
}
