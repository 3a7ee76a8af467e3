import type { ReadOptions } from '@cadastre/contract/read-options';
import { majorOf } from '@cadastre/contract/semver';
import { recordsIn, type Survey } from '@cadastre/contract/survey';
import { groupBy, memoized, once } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { fold } from '@cadastre/core/text';
import { readWith } from '@cadastre/lake/survey/read-with';
import type { TableFormat, TableLocation } from '@cadastre/lake/tables/format';
import { formatsOf, TABLE_FORMATS } from '@cadastre/lake/tables/formats';
import { isCatalogUrl, openStorage } from '@cadastre/storage/schemes';
import { joinPath, splitPath } from '@cadastre/system/paths';
import { namedPlaces } from '@cadastre/workspace/places';
import { readOptionsAt } from '@cadastre/workspace/read-options';
import type { Lake } from '@cadastre/workspace/settings/lake';
import type { Workspace } from '@cadastre/workspace/workspace';
import { type Entry, lacksSurvey, placeOf } from './entry.ts';
import { entryFinder, unknownAsset } from './names.ts';
import { liveFiles } from './products/live.ts';
import { productIn } from './products/majors.ts';
import { exclusionOf } from './scan/exclusions.ts';
import { type CatalogState, readState } from './state/store.ts';
import { readSurvey } from './state/surveys.ts';

/**
 * A workspace's catalog as it was when it was opened. Surveys are loaded when they are first needed. Get one from
 * `openCatalog`: the constructor reads only `.cadastre/`, which may lag behind a PostgreSQL database.
 */
export class Catalog implements CatalogState {
  readonly lakes: readonly Lake[];
  readonly entries: readonly Entry[];
  readonly contracts: CatalogState['contracts'];
  readonly copyOf?: string;
  private byName?: ReadonlyMap<string, Entry[]>;
  private readonly finder = once(() => entryFinder(this.workspace, this.entries));
  private readonly surveys = memoized((id: string) => readSurvey(this.workspace, id));
  private readonly lakeAt = memoized((path: string) => {
    const lake = this.lakes.find((other) => other.path === path) ?? { path };
    const options = readOptionsAt(this.workspace, this.workspace.absolute(path), this.lakes);
    return { lake, options, exclusion: exclusionOf(this.workspace, lake, this.lakes) };
  });

  private readonly places = once(() => namedPlaces(this.workspace, this.lakes));

  /** `copies` gives, by asset name, a folder that stands in for the asset's storage. */
  constructor(
    readonly workspace: Workspace,
    state: CatalogState = readState(workspace),
    private readonly copies: ReadonlyMap<string, string> = new Map(),
  ) {
    this.lakes = state.lakes;
    this.entries = state.entries;
    this.contracts = state.contracts;
    this.copyOf = state.copyOf;
  }

  get names(): string[] {
    return this.entries.map(({ name }) => name);
  }

  named(name: string): Entry[] {
    this.byName ??= groupBy(this.entries, (entry) => fold(entry.name));
    const exact = this.byName.get(fold(name))?.slice(0, 1);
    // The highest major version answers to its number too, so a query that names it keeps its meaning after an upgrade.
    const pinned = exact ? undefined : productIn(name);
    const highest =
      pinned &&
      this.byName.get(fold(pinned.name))?.filter((one) => one.package && majorOf(one.package.version) === pinned.major);
    return exact ?? (highest?.length ? highest : this.finder()(name));
  }

  require(name: string): Entry {
    const found = this.named(name);
    if (found.length !== 1 || !found[0]) throw new InputError(unknownAsset(name, found, this.names));
    return found[0];
  }

  surveyOf(entry: Entry): Survey {
    return this.surveys(entry.survey);
  }

  /** Whether an entry was surveyed by an earlier release's readers, or with other options, and so may have its files wrong. */
  isOutdated(entry: Entry): boolean {
    if (entry.origin.kind === 'package') return lacksSurvey(entry);
    return entry.readWith !== readWith(this.lakeAt(entry.origin.source));
  }

  optionsOf({ origin }: Entry): ReadOptions {
    return origin.kind === 'lake' ? this.lakeAt(origin.source).options : {};
  }

  /** The folder or file of the entry's data, as it was catalogued. */
  locationOf({ origin, root }: Entry): string {
    const place = root ?? this.workspace.absolute(placeOf(origin));
    return origin.kind === 'package' ? joinPath(origin.store ?? place, origin.version) : place;
  }

  /** Where the entry's files are now. For a product that was published again, that is its new version. */
  async tableOf(entry: Entry): Promise<TableLocation> {
    const { origin, declared, personal } = entry;
    const copy = this.copies.get(entry.name);
    const location = this.workspace.absolute(placeOf(origin));
    if (origin.kind === 'package') {
      const catalogued = {
        folder: this.locationOf(entry),
        paths: () => Array.from(recordsIn(this.surveyOf(entry).files), ({ path }) => path),
      };
      const { folder, paths } = copy
        ? { folder: copy, paths: undefined }
        : await liveFiles(this.workspace, entry, catalogued);
      return { storage: await openStorage(folder), paths, format: 'product', declared, personal };
    }
    const { lake, options, exclusion } = this.lakeAt(origin.source);
    const known = { declared, personal, options, places: this.places() };
    if (copy) return { storage: await openStorage(copy), ...known };
    const reasonFor = await exclusion;
    const root = origin.loose ? splitPath(origin.path).folder : origin.path;
    const isExcluded = reasonFor && ((path: string): boolean => reasonFor(joinPath(root, path)) !== undefined);
    if (isCatalogUrl(origin.source)) {
      const { CatalogTables } = await import('@cadastre/lake/tables/iceberg/catalog-tables');
      const tables = new CatalogTables({ ...lake, url: origin.source }, known.places);
      return { ...(await tables.open(origin.path)), isExcluded, ...known };
    }
    if (origin.loose) {
      const { folder, name } = splitPath(location);
      return { storage: await openStorage(folder), file: name, shared: origin.path !== '', isExcluded, ...known };
    }
    return { storage: await openStorage(location), shared: lake.name === undefined, isExcluded, ...known };
  }
}

export function tableFormatOf(entry: Pick<Entry, 'origin' | 'format'>): TableFormat {
  return entry.origin.kind === 'package' ? TABLE_FORMATS.product : formatsOf(entry).table;
}
