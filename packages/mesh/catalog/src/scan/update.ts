import { readOptionsOf } from '@cadastre/contract/read-options-schema';
import { StorageError } from '@cadastre/core/errors';
import { fold } from '@cadastre/core/text';
import type { FileReader } from '@cadastre/lake/files/read-files';
import { regression } from '@cadastre/lake/survey/survey';
import { databaseAddress } from '@cadastre/workspace/database-address';
import type { Lake } from '@cadastre/workspace/settings/lake';
import type { Workspace } from '@cadastre/workspace/workspace';
import { Catalog } from '../catalog.ts';
import { Contracts } from '../contracts/contracts.ts';
import { describerOf } from '../contracts/descriptions.ts';
import type { Unchecked } from '../drift/drift.ts';
import { verifyEntry } from '../drift/verify.ts';
import { type Entry, placeOf } from '../entry.ts';
import { nameTaken } from '../names.ts';
import { type VersionChange, versionChanges } from '../products/changes.ts';
import { type PackageFinding, packageFindings } from '../products/findings.ts';
import { listedPackages } from '../products/listed.ts';
import type { NewSurveys } from '../state/new-surveys.ts';
import type { CatalogState } from '../state/store.ts';
import { type CatalogChange, changeBetween } from './changes.ts';
import { mergeLake } from './merge-lake.ts';
import { publishedEntries } from './packages.ts';
import { type Pass, type PassResult, surveyAndUpdate } from './survey-and-update.ts';
import { entriesIn, type LakeSurvey, surveyLake } from './survey-lake.ts';

export interface UpdateReport extends CatalogChange {
  readonly assets: number;
  readonly changes: readonly VersionChange[];
  /** Packages that are missing, cannot be used or give two versions. The other assets are catalogued all the same. */
  readonly packages: readonly PackageFinding[];
}

type Mode = 'build' | 'refresh';

function settingsOf(lake: Lake | undefined): string {
  const { name, owner, subject, exclude, replaces, allow, warehouse, tokenVariable } = lake ?? {};
  return JSON.stringify(
    lake && [name, owner, subject, exclude, replaces, allow, warehouse, tokenVariable, readOptionsOf(lake)],
  );
}

/** A lake whose root cannot be listed keeps every entry. */
async function surveyOrKeep(...[catalog, lake, ...rest]: Parameters<typeof surveyLake>): Promise<LakeSurvey> {
  const startedAt = new Date().toISOString();
  try {
    return await surveyLake(catalog, lake, ...rest);
  } catch (error) {
    if (!(error instanceof StorageError)) throw error;
    const fault = { error: error.message, unreachable: true };
    const outcomes = entriesIn(catalog.entries, lake).map(({ origin: { path, loose } }) => ({ path, loose, ...fault }));
    return { lake, startedAt, outcomes, unlisted: outcomes.length ? [] : [{ path: '', reason: error.message }] };
  }
}

const versionOf = (entry: Entry): string =>
  JSON.stringify([
    entry.name,
    entry.origin,
    entry.package,
    entry.fingerprint,
    entry.madeFrom,
    entry.columnLineage,
    entry.deprecated,
    entry.packageFault,
    entry.publishedAs,
  ]);

/** Brings published entries in line with their files, whatever their manifests say. */
async function resurvey(catalog: Catalog, published: readonly Entry[], reader: FileReader, surveys: NewSurveys) {
  const known = new Map(catalog.entries.map((entry) => [placeOf(entry.origin), entry]));
  const entries: Entry[] = [];
  const [unchecked, refused]: [Unchecked[], Unchecked[]] = [[], []];
  for (const fromManifest of published) {
    if (fromManifest.packageFault) {
      entries.push(fromManifest);
      continue;
    }
    const old = known.get(placeOf(fromManifest.origin));
    const entry = old && versionOf(old) === versionOf(fromManifest) ? old : fromManifest;
    const verifiedAt = new Date().toISOString();
    const verdict = await verifyEntry(catalog, entry, reader);
    if (verdict.state === 'checked' && verdict.drift?.degree === 'absent') continue;
    const survey = verdict.state === 'checked' ? verdict.survey : undefined;
    const error =
      verdict.state === 'unchecked' ? verdict.reason : survey && (await regression(catalog.surveyOf(entry), survey));
    if (error !== undefined) {
      const isRefused = verdict.state === 'checked' || verdict.refused;
      (isRefused ? refused : unchecked).push({ asset: entry.name, reason: error });
      entries.push({ ...entry, error, trouble: { status: isRefused ? 'unreadable' : 'unchecked', at: verifiedAt } });
    } else if (verdict.state === 'checked') {
      // An entry that matches its files keeps the manifest's survey, which has the checksums.
      const measured = survey && verdict.drift && (await surveys.add(survey));
      entries.push({ ...entry, ...measured, digest: verdict.digest, verifiedAt, error, trouble: undefined });
    }
  }
  return { entries, unchecked, refused };
}

function withPublished(state: CatalogState, published: readonly Entry[], lakes: readonly Lake[]): CatalogState {
  const isListed = (path: string): boolean => lakes.some((lake) => lake.path === path);
  const scanned = state.entries.filter(({ origin }) => origin.kind === 'lake' && isListed(origin.source));
  const byName = new Map(scanned.map((entry) => [fold(entry.name), entry]));
  for (const { name, origin } of published) {
    const other = byName.get(fold(name));
    if (other) throw nameTaken(name, other.origin, origin);
  }
  return { lakes: state.lakes.filter(({ path }) => isListed(path)), entries: [...published, ...scanned] };
}

interface UpdatePass extends PassResult {
  readonly lakes: readonly LakeSurvey[];
  readonly published: Pick<CatalogChange, 'unchecked' | 'refused'>;
}

async function updateOnce(
  workspace: Workspace,
  mode: Mode,
  { config, before, reader, surveys, discarded }: Pass<UpdatePass>,
): Promise<UpdatePass> {
  const catalog = new Catalog(workspace, { entries: before.entries, lakes: config.lakes });
  const fromManifests = await publishedEntries(workspace, config, before.entries, surveys);
  const describer = await describerOf(workspace, config.entities);
  const describe = describer(before.entries);
  const isOutdated = (entry: Entry): boolean =>
    catalog.isOutdated(entry) || entry.entity?.digest !== describe(entry).entity?.digest;

  let published = { entries: fromManifests, unchecked: [] as Unchecked[], refused: [] as Unchecked[] };
  if (mode === 'refresh') {
    surveys.write(workspace);
    // Only a build takes out a product whose manifest has gone; a refresh asks storage.
    const places = new Set(fromManifests.map(({ origin }) => placeOf(origin)));
    const orphans = before.entries
      .filter(({ origin }) => origin.kind === 'package' && !places.has(placeOf(origin)))
      .filter(({ packageFault }) => !packageFault);
    const names = new Set([...fromManifests.map(({ name }) => name), ...config.ignore].map(fold));
    const candidates = [...fromManifests, ...orphans.filter(({ name }) => !names.has(fold(name)))];
    published = await resurvey(catalog, candidates, reader, surveys);
  }
  // Another machine may have scanned a lake that these settings lack, so a shared catalog loses one only to `forget`.
  let after = withPublished(before, published.entries, databaseAddress(workspace) ? before.lakes : config.lakes);
  const lakes: LakeSurvey[] = [];
  for (const lake of config.lakes) {
    const isCurrent = settingsOf(before.lakes.find(({ path }) => path === lake.path)) === settingsOf(lake);
    const own = entriesIn(before.entries, lake);
    if (mode === 'build' && isCurrent && own.some(({ refused }) => !refused) && !own.some(isOutdated)) continue;
    const draft = discarded?.lakes.find((other) => other.lake.path === lake.path);
    const surveyed = await surveyOrKeep(catalog, lake, reader, describer, draft);
    lakes.push(surveyed);
    after = await mergeLake(workspace, after, surveyed, surveys);
  }
  return { after, lakes, published };
}

async function update(workspace: Workspace, mode: Mode): Promise<UpdateReport> {
  const { before, after, lakes, published, filesOpened } = await surveyAndUpdate<UpdatePass>(
    workspace,
    { inputFiles: (config) => listedPackages(workspace, config).files },
    (pass) => updateOnce(workspace, mode, pass),
  );
  const change = changeBetween(before, after, lakes, filesOpened);
  const catalog = new Catalog(workspace, after);
  const isUpgraded = before.entries.some(
    ({ name, package: own }) => own && catalog.named(name)[0]?.package?.version !== own.version,
  );
  return {
    assets: after.entries.length,
    changes: isUpgraded ? await versionChanges(before.entries, await Contracts.read(catalog)) : [],
    packages: packageFindings(catalog),
    ...change,
    unchecked: [...published.unchecked, ...change.unchecked],
    refused: [...published.refused, ...change.refused],
  };
}

/** Aggregates the published manifests into the catalog, and scans the lakes of `cadastre.yaml` that it lacks or whose entity files have changed. */
export function build(workspace: Workspace): Promise<UpdateReport> {
  return update(workspace, 'build');
}

/** Brings every entry in line with storage, opening only files that changed. Nothing is removed on a failed listing. */
export function refresh(workspace: Workspace): Promise<UpdateReport> {
  return update(workspace, 'refresh');
}
