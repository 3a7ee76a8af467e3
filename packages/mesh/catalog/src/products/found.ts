import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Manifest } from '@cadastre/contract/manifest';
import { compareReleases, majorOf } from '@cadastre/contract/semver';
import { groupBy } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { fold, sameName } from '@cadastre/core/text';
import { isWithin, shortPath, withSlashes } from '@cadastre/system/paths';
import type { Config } from '@cadastre/workspace/settings/schema';
import { CONFIG_FILE, type Workspace } from '@cadastre/workspace/workspace';
import { type FoundManifest, readManifest } from '../scan/manifests.ts';
import { isInstalledPath, listedPackages } from './listed.ts';
import { looseJson } from './loose-json.ts';
import { majorName, productIn } from './majors.ts';

export interface FoundProduct extends FoundManifest {
  /** The asset's name, which for an earlier major version has its number. */
  readonly name: string;
  /** As its package.json has it, which is what npm installed. */
  readonly package?: Manifest['package'];
  readonly isInstalled: boolean;
}

/** A manifest that cannot be used. */
export interface RefusedProduct extends Omit<FoundProduct, 'manifest'> {
  readonly owner: string | null;
  readonly reason: string;
}

export const packageFolderOf = (manifestFile: string): string => dirname(dirname(dirname(manifestFile)));

/** Another team's manifest may point only into its own package, or at a location that the workspace allows. */
function refuseEscapes({ file, manifest }: FoundManifest, workspace: Workspace, locations: readonly string[]): void {
  const { store, location, survey } = manifest;
  if (store !== undefined) {
    const isAllowed = locations.some((allowed) => isWithin(store, workspace.absolute(allowed)));
    if (isAllowed) return;
    throw new InputError(
      `${shortPath(file)}: its files are at ${store}, which leaves the package. If you trust that place, add it to "locations" in ${CONFIG_FILE}.`,
    );
  }
  const real = (path: string): string => withSlashes(realpathSync(path));
  const root = real(packageFolderOf(file));
  const paths = [
    file,
    join(dirname(file), location),
    ...survey.files.map(({ path }) => join(dirname(file), location, path)),
  ];
  const outside = paths.find((path) => existsSync(path) && !isWithin(real(path), root));
  if (outside)
    throw new InputError(`${shortPath(outside)} is a link that leaves the package. Install the package again.`);
}

/** A package's name and version, and whom its package.json gives as its author. */
export function packageAt(folder: string): { package?: Manifest['package']; author: string | null } {
  const { name, version, author } = looseJson(join(folder, 'package.json'));
  const named = typeof author === 'string' ? author : (author as { name?: unknown } | undefined)?.name;
  const isWhole = typeof name === 'string' && typeof version === 'string';
  return { package: isWhole ? { name, version } : undefined, author: typeof named === 'string' ? named : null };
}

/** Where to look. Without `locations`, only the manifests are wanted, and where they point does not matter. */
type Search = Pick<Config, 'packages' | 'ignore'> & Partial<Pick<Config, 'locations'>>;

function admitted(workspace: Workspace, { locations }: Search, file: string): FoundProduct | RefusedProduct {
  const { package: own, author } = packageAt(packageFolderOf(file));
  const known = { file, package: own, isInstalled: isInstalledPath(workspace, file) };
  try {
    const { manifest } = readManifest(file);
    if (known.isInstalled && locations) refuseEscapes({ file, manifest }, workspace, locations);
    return { ...known, manifest, name: manifest.name, package: own ?? manifest.package };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const owner = (looseJson(file).contract as { owner?: unknown } | undefined)?.owner;
    return {
      ...known,
      name: basename(dirname(file)),
      owner: typeof owner === 'string' ? owner : author,
      reason: error.message,
    };
  }
}

/** The highest version of a product has its name. Of one major version, only the highest is taken. */
function withMajors<T extends FoundProduct | RefusedProduct>(all: readonly T[]): T[] {
  const versionOf = (one: T): string => one.package?.version ?? '0.0.0';
  const products = groupBy(all, (one) => JSON.stringify([fold(one.name), one.package?.name ?? one.file]));
  return [...products.values()].flatMap((versions) => {
    const newestFirst = versions.toSorted(
      (a, b) => compareReleases(versionOf(b), versionOf(a)) || Number(a.isInstalled) - Number(b.isInstalled),
    );
    return [...groupBy(newestFirst, (one) => majorOf(versionOf(one)))].map(([major, [one]], i) =>
      i === 0 ? one : { ...one, name: majorName(one.name, major) },
    );
  });
}

/** Reads the manifests that the settings list, or those that `only` can mean. No package's code is run. */
export function foundProducts(workspace: Workspace, config: Search, only?: string): (FoundProduct | RefusedProduct)[] {
  const names = only === undefined ? undefined : [only, productIn(only)?.name ?? only];
  const files = listedPackages(workspace, config).files.filter(
    (file) => names?.some((name) => sameName(basename(dirname(file)), name)) ?? true,
  );
  const ignored = new Set(config.ignore.map(fold));
  const all = withMajors(files.map((file) => admitted(workspace, config, file)));
  return all.filter(({ name }) => !ignored.has(fold(name)));
}

/** One product, whether or not it is catalogued yet. Throws if its manifest cannot be used. */
export function productNamed(workspace: Workspace, config: Search, name: string): FoundProduct | undefined {
  const all = foundProducts(workspace, config, name);
  const isPinned = (one: (typeof all)[number]): boolean =>
    one.package !== undefined && sameName(majorName(one.name, majorOf(one.package.version)), name);
  const found = all.find((one) => sameName(one.name, name)) ?? all.find(isPinned);
  if (found && 'reason' in found) throw new InputError(found.reason);
  return found;
}
