import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { MANIFEST_FILE, PUBLISHED_FOLDER } from '@cadastre/contract/package-layout';
import { compareText } from '@cadastre/core/text';
import { withSlashes } from '@cadastre/system/paths';
import type { Config } from '@cadastre/workspace/settings/schema';
import type { Workspace } from '@cadastre/workspace/workspace';
import picomatch from 'picomatch';
import { globSync, isDynamicPattern } from 'tinyglobby';
import { looseJson } from './loose-json.ts';

const PACKAGE_NAME = /^(@[\w.*-]+\/)?[\w*][\w.*-]*$/;

/** What `packages` in the settings comes to. */
export interface Listed {
  readonly files: readonly string[];
  /** The names of installed packages that gave no manifest, each with where it is or would be. */
  readonly lacking: readonly { readonly name: string; readonly folder: string }[];
}

function globManifests(cwd: string, folder: string): string[] {
  const pattern = `${folder.replace(/\/+$/, '')}/${PUBLISHED_FOLDER}/*/${MANIFEST_FILE}`;
  const ignore = folder.includes('node_modules') ? [] : ['**/node_modules/**'];
  return globSync(pattern, { cwd, expandDirectories: false, ignore }).map((path) => resolve(cwd, path));
}

/** Looks for a package as Node does, in each `node_modules` from the workspace upward, but only reads its files. */
function findInstalled({ root }: Workspace, name: string): { files: string[]; folder: string } {
  for (let above = root; ; above = dirname(above)) {
    const [files, folder] = [globManifests(above, `node_modules/${name}`), join(above, 'node_modules', name)];
    if (files.length > 0 || existsSync(folder)) return { files, folder };
    if (above === dirname(above)) return { files, folder: join(root, 'node_modules', name) };
  }
}

const namesPackage = ({ root }: Workspace, item: string): boolean =>
  PACKAGE_NAME.test(item) && (item.startsWith('@') || !isDynamicPattern(item)) && !existsSync(join(root, item));

/** The listed packages, and the npm aliases under which the workspace installs other versions of them. */
function installedNames(workspace: Workspace, packages: readonly string[]): string[] {
  const names = packages.filter((item) => namesPackage(workspace, item));
  const own = names.length ? looseJson(join(workspace.root, 'package.json')) : {};
  const aliases = Object.entries({ ...(own.dependencies as object), ...(own.devDependencies as object) }).flatMap(
    ([alias, spec]) => {
      const target = /^npm:(@?[^@]+)/.exec(String(spec))?.[1];
      return target && PACKAGE_NAME.test(alias) && picomatch.isMatch(target, names) ? alias : [];
    },
  );
  return [...new Set([...names, ...aliases])];
}

export function listedPackages(workspace: Workspace, { packages }: Pick<Config, 'packages'>): Listed {
  const installed = installedNames(workspace, packages).map((name) => ({ name, ...findInstalled(workspace, name) }));
  const folders = packages.filter((item) => !namesPackage(workspace, item));
  const files = [
    ...folders.flatMap((item) => globManifests(workspace.root, item)),
    ...installed.flatMap((one) => one.files),
  ];
  // A workspace's own package is also linked into node_modules.
  const byRealPath = new Map(files.toReversed().map((file) => [realpathSync(file), file]));
  return {
    files: [...byRealPath.values()].sort(compareText),
    lacking: installed.filter((one) => one.files.length === 0),
  };
}

/** Whether the settings list a package's folder, given as entries store it. */
export function isListed(workspace: Workspace, { packages }: Pick<Config, 'packages'>, source: string): boolean {
  const name = /(?:^|\/)node_modules\/(.+)$/.exec(source)?.[1];
  const folders = packages.map((item) => workspace.relative(workspace.absolute(item)));
  return (
    folders.includes(source) ||
    picomatch.isMatch(source, folders) ||
    (name !== undefined && installedNames(workspace, packages).some((item) => picomatch.isMatch(name, item)))
  );
}

export function isInstalledPath(workspace: Workspace, path: string): boolean {
  return withSlashes(workspace.relative(path)).split('/').includes('node_modules');
}
