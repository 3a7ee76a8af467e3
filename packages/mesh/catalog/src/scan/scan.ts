import { existsSync, realpathSync } from 'node:fs';
import { findColumn, unknownColumn } from '@cadastre/contract/columns';
import { combineOptions, type ReadOptions } from '@cadastre/contract/read-options';
import { readOptionsOf, readOptionsSchema } from '@cadastre/contract/read-options-schema';
import { failedFiles } from '@cadastre/contract/survey';
import { InputError } from '@cadastre/core/errors';
import { check } from '@cadastre/core/problems';
import { sameName } from '@cadastre/core/text';
import { FILE_FORMAT_TITLES } from '@cadastre/lake/files/formats';
import { enclosingTable } from '@cadastre/lake/scan/enclosing-table';
import { type BucketOptions, withBucketOptions } from '@cadastre/storage/bucket/options';
import { bucketUrl, isCatalogUrl } from '@cadastre/storage/schemes';
import { MissingError } from '@cadastre/storage/storage';
import { isWithin, shortPath, withSlashes } from '@cadastre/system/paths';
import { setBucket, setLake } from '@cadastre/workspace/config';
import { bucketProblem } from '@cadastre/workspace/settings/buckets';
import { GIVE_VARIABLE, type Lake, VARIABLE_NAME } from '@cadastre/workspace/settings/lake';
import type { Workspace } from '@cadastre/workspace/workspace';
import { Catalog } from '../catalog.ts';
import { describerOf } from '../contracts/descriptions.ts';
import type { Entry } from '../entry.ts';
import { accountOf } from './account.ts';
import { type CatalogChange, changeBetween } from './changes.ts';
import { mergeLake } from './merge-lake.ts';
import { type Pass, type PassResult, surveyAndUpdate } from './survey-and-update.ts';
import { entriesIn, type LakeSurvey, surveyLake } from './survey-lake.ts';

export interface ScanOptions extends Omit<Lake, 'path' | 'replaces'>, BucketOptions {}

export interface ScanReport extends CatalogChange {
  /** The lake's entries after the scan. */
  readonly assets: readonly Entry[];
}

function refuseWritingInto(location: string, workspace: Workspace): void {
  if (existsSync(workspace.configFile) || ![location, workspace.root].every(existsSync)) return;
  if (!isWithin(withSlashes(realpathSync(workspace.root)), withSlashes(realpathSync(location)))) return;
  throw new InputError(
    `A new workspace here would be inside ${location}, and a scan never writes into a lake. Run it from a folder ` +
      'outside, or create an empty cadastre.yaml here if this is where you want it.',
  );
}

function checkedOptions(options: ScanOptions): ReadOptions {
  const result = check(readOptionsSchema, readOptionsOf(options));
  if ('problems' in result) {
    const flagOf = (name: string): string =>
      name
        .replace(/^(null|type)s$/, '$1')
        .replace(/[A-Z]/g, '-$&')
        .toLowerCase();
    throw new InputError(
      result.problems.map(({ path, message }) => `--${flagOf(String(path[0]))}: ${message}`).join('\n'),
    );
  }
  return result.value;
}

/** A mistyped name would be remembered, and do nothing. A table that could not be read may have any column. */
function refuseUnknownColumns({ types = {} }: ScanOptions, { outcomes }: LakeSurvey): void {
  const surveys = outcomes.flatMap((outcome) => ('survey' in outcome ? outcome.survey : []));
  if (surveys.length < outcomes.length || surveys.some((survey) => failedFiles(survey).length > 0)) return;
  const columns = surveys.flatMap((survey) => survey.columns);
  const unknown = Object.keys(types).find((name) => !findColumn(columns, name));
  if (unknown !== undefined) throw new InputError(`--type: ${unknownColumn(columns, unknown)}`);
}

function refuseMisplacedOptions(location: string, { name, warehouse, tokenVariable }: ScanOptions): void {
  const [flag] =
    Object.entries({ warehouse, 'token-variable': tokenVariable }).find(([, value]) => value !== undefined) ?? [];
  if (flag && !isCatalogUrl(location))
    throw new InputError(
      `--${flag} is for an Iceberg REST catalog. Give that catalog's https:// URL, or leave it out.`,
    );
  if (name !== undefined && isCatalogUrl(location))
    throw new InputError("--name is for one table, and a catalog's tables have their own names. Leave it out.");
  if (tokenVariable !== undefined && !VARIABLE_NAME.test(tokenVariable))
    throw new InputError(`--token-variable: ${GIVE_VARIABLE}`);
}

/** Settings that are given again replace those remembered, except patterns, places, null markers and types, which add up. */
function withSettings(workspace: Workspace, remembered: Lake, options: ScanOptions): Lake {
  const { name, owner, subject, exclude = [], allow = [], warehouse, tokenVariable } = options;
  for (const [flag, value] of Object.entries({ name, owner, subject, exclude, allow, warehouse })) {
    if ([value].flat().some((text) => text?.trim() === ''))
      throw new InputError(`--${flag} is empty. Give it a value.`);
  }
  const patterns = [...new Set([...(remembered.exclude ?? []), ...exclude])];
  const places = [
    ...new Set([...(remembered.allow ?? []), ...allow.map((place) => workspace.relative(workspace.absolute(place)))]),
  ];
  return {
    ...remembered,
    ...combineOptions(remembered, checkedOptions(options)),
    ...(name && { name }),
    ...(owner && { owner }),
    ...(subject && { subject }),
    ...(patterns.length > 0 && { exclude: patterns }),
    ...(places.length > 0 && { allow: places }),
    ...(warehouse && { warehouse }),
    ...(tokenVariable && { tokenVariable }),
  };
}

/** The options that are given for the scanned bucket, by its URL. */
function givenBuckets(
  location: string,
  { anonymous, requesterPays, allow = [] }: ScanOptions,
): Record<string, BucketOptions> {
  if (!anonymous && !requesterPays) return {};
  const flag = requesterPays ? '--requester-pays' : '--anonymous';
  // A catalog's tables are in the places that it is allowed.
  const buckets = (isCatalogUrl(location) ? allow : [location]).flatMap((place) => bucketUrl(place) ?? []);
  if (buckets.length === 0) {
    const cause = isCatalogUrl(location) ? 'no --allow names one' : `${shortPath(location)} is on disk`;
    throw new InputError(`${flag} is for a bucket, and ${cause}. Leave it out.`);
  }
  const [problem] = buckets.flatMap((bucket) => bucketProblem(bucket, { anonymous, requesterPays }) ?? []);
  if (problem) throw new InputError(`${flag}: ${problem}`);
  return Object.fromEntries(buckets.map((bucket) => [bucket, anonymous ? { anonymous } : { requesterPays }]));
}

interface ScanPass extends PassResult {
  readonly surveyed: LakeSurvey;
}

async function scanOnce(
  workspace: Workspace,
  location: string,
  options: ScanOptions,
  { config, before, reader, surveys, discarded }: Pass<ScanPass>,
): Promise<ScanPass> {
  const { lakes, unions, entities } = config;
  const stored = workspace.relative(location);
  const remembered = lakes.find((other) => other.path === stored);
  const lake = withSettings(workspace, remembered ?? { path: stored }, options);
  if (Object.keys(unions).some((union) => sameName(union, lake.name ?? ''))) {
    throw new InputError(`"${lake.name}" is the name of a union in cadastre.yaml. Choose another name.`);
  }
  const around = remembered || isCatalogUrl(location) ? undefined : await enclosingTable(location);
  if (around) {
    throw new InputError(
      `${shortPath(location)} is a part of the ${around.title} table at ${shortPath(around.root)}, and may hold deleted rows. Scan that table's own path.`,
    );
  }
  const describer = await describerOf(workspace, entities);
  const catalog = new Catalog(workspace, { entries: before.entries, lakes });
  const surveyed = await surveyLake(catalog, lake, reader, describer, discarded?.surveyed).catch((error) => {
    if (!(error instanceof MissingError) || remembered) throw error;
    throw new InputError(`${shortPath(location)} is not there. Check the path.`);
  });
  if (!remembered && surveyed.outcomes.length + surveyed.unlisted.length === 0) {
    const seen = accountOf([surveyed]).reasons.map(({ files, reason }) => `${files} ${reason}`);
    throw new InputError(
      `${shortPath(location)} holds no ${FILE_FORMAT_TITLES} table${seen.length ? ` (skipped: ${seen.join('; ')})` : ''}. Check the path.`,
    );
  }
  refuseUnknownColumns(options, surveyed);
  const after = await mergeLake(workspace, before, surveyed, surveys);
  const editSettings = (): void => {
    for (const [bucket, given] of Object.entries(givenBuckets(location, options))) setBucket(workspace, bucket, given);
    setLake(workspace, stored, lake);
  };
  return { after, surveyed, editSettings };
}

/** Catalogues the tables at a path or URL, and remembers it in `cadastre.yaml`. */
export async function scan(workspace: Workspace, path: string, options: ScanOptions = {}): Promise<ScanReport> {
  const location = workspace.absolute(path);
  refuseWritingInto(location, workspace);
  refuseMisplacedOptions(location, options);
  const { before, after, surveyed, filesOpened } = await withBucketOptions(givenBuckets(location, options), () =>
    surveyAndUpdate<ScanPass>(workspace, {}, (pass) => scanOnce(workspace, location, options, pass)),
  );
  const assets = entriesIn(after.entries, surveyed.lake).filter(({ refused }) => !refused);
  return { assets, ...changeBetween(before, after, [surveyed], filesOpened) };
}
