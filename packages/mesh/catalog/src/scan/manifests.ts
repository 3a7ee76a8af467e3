import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type Manifest, parseManifest } from '@cadastre/contract/manifest';
import { MANIFEST_FILE, PUBLISHED_FOLDER } from '@cadastre/contract/package-layout';
import { InputError } from '@cadastre/core/errors';
import { compareText, sameName } from '@cadastre/core/text';
import { readText } from '@cadastre/system/files';
import { isWithin, shortPath, withSlashes } from '@cadastre/system/paths';
import type { Config } from '@cadastre/workspace/settings/schema';
import { CONFIG_FILE, type Workspace } from '@cadastre/workspace/workspace';
import { globSync, isDynamicPattern } from 'tinyglobby';

export interface FoundManifest {
  readonly file: string;
  readonly manifest: Manifest;
}

const PACKAGE_NAME = /^(@[\w.*-]+\/)?[\w*][\w.*-]*$/;

function globManifests(cwd: string, folder: string): string[] {
  const pattern = `${folder.replace(/\/+$/, '')}/${PUBLISHED_FOLDER}/*/${MANIFEST_FILE}`;
  const ignore = folder.includes('node_modules') ? [] : ['**/node_modules/**'];
  return globSync(pattern, { cwd, expandDirectories: false, ignore }).map((path) => resolve(cwd, path));
}

/** Looks for a package as Node does, in each `node_modules` from the workspace upward, but only reads its files. */
function installedManifests({ root }: Workspace, name: string): string[] {
  for (let folder = root; ; folder = dirname(folder)) {
    const found = globManifests(folder, `node_modules/${name}`);
    if (found.length > 0) return found;
    const isThere = existsSync(join(folder, 'node_modules', name));
    if (!isThere && folder !== dirname(folder)) continue;
    const fault = isThere
      ? 'is installed but has no manifest. Check that it is a data product'
      : 'is neither a folder nor installed. Run "npm install"';
    throw new InputError(`${CONFIG_FILE}: packages: ${name} ${fault}, or take it out of the list.`);
  }
}

export function readManifest(file: string): FoundManifest {
  return { file, manifest: parseManifest(readText(file), shortPath(file)) };
}

/** The manifests in a package's folder, an asset's folder, or a manifest file itself. */
export function manifestsAt(path: string): FoundManifest[] {
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return [readManifest(resolve(path))];
  const patterns = [MANIFEST_FILE, `*/${MANIFEST_FILE}`, `${PUBLISHED_FOLDER}/*/${MANIFEST_FILE}`];
  const files = globSync(patterns, { cwd: resolve(path), absolute: true, expandDirectories: false });
  return files.sort(compareText).map(readManifest);
}

/** Another team's manifest may point only into its own package, or at a location that the workspace allows. */
function refuseEscapes({ file, manifest }: FoundManifest, workspace: Workspace, config: Config): void {
  const { store, location, survey } = manifest;
  if (store !== undefined) {
    const isAllowed = config.locations.some((allowed) => isWithin(store, workspace.absolute(allowed)));
    if (isAllowed) return;
    throw new InputError(
      `${shortPath(file)}: its files are at ${store}, which leaves the package. If you trust that place, add it to "locations" in ${CONFIG_FILE}.`,
    );
  }
  const real = (path: string): string => withSlashes(realpathSync(path));
  const root = real(dirname(dirname(dirname(file))));
  const paths = [
    file,
    join(dirname(file), location),
    ...survey.files.map(({ path }) => join(dirname(file), location, path)),
  ];
  const outside = paths.find((path) => existsSync(path) && !isWithin(real(path), root));
  if (outside)
    throw new InputError(`${shortPath(outside)} is a link that leaves the package. Install the package again.`);
}

/** The manifest files in the folders and installed packages that `cadastre.yaml` lists. */
export function manifestFiles(workspace: Workspace, config: Pick<Config, 'packages'>): string[] {
  const isInstalled = (item: string): boolean =>
    PACKAGE_NAME.test(item) &&
    (item.startsWith('@') || !isDynamicPattern(item)) &&
    !existsSync(join(workspace.root, item));
  const files = config.packages.flatMap((item) =>
    isInstalled(item) ? installedManifests(workspace, item) : globManifests(workspace.root, item),
  );
  // A workspace's own package is also linked into node_modules.
  const byRealPath = new Map(files.toReversed().map((file) => [realpathSync(file), file]));
  return [...byRealPath.values()].sort(compareText);
}

export function isInstalledFile(workspace: Workspace, file: string): boolean {
  return withSlashes(workspace.relative(file)).split('/').includes('node_modules');
}

function admitted(workspace: Workspace, config: Config, file: string): FoundManifest {
  const found = readManifest(file);
  if (isInstalledFile(workspace, file)) refuseEscapes(found, workspace, config);
  return found;
}

/** Reads every manifest of the workspace. No package's code is run. */
export function workspaceManifests(workspace: Workspace, config: Config): FoundManifest[] {
  return manifestFiles(workspace, config).map((file) => admitted(workspace, config, file));
}

/** One product's manifest, whether or not it is catalogued yet. A listed package that has none does not stand in the way. */
export function manifestNamed(workspace: Workspace, config: Config, name: string): FoundManifest | undefined {
  if (config.ignore.some((ignored) => sameName(ignored, name))) return undefined;
  const files = config.packages.flatMap((item) => {
    try {
      return manifestFiles(workspace, { packages: [item] });
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  });
  const file = files.find((path) => sameName(basename(dirname(path)), name));
  return file === undefined ? undefined : admitted(workspace, config, file);
}
