import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { packageFolderOf } from '@cadastre/catalog/products/found';
import { isInstalledPath, listedPackages } from '@cadastre/catalog/products/listed';
import { looseJson } from '@cadastre/catalog/products/loose-json';
import { InputError } from '@cadastre/core/errors';
import { productFolders } from '@cadastre/product/mesh/discover';
import { packageOf } from '@cadastre/product/package-files';
import { isWithin, shortPath, withSlashes } from '@cadastre/system/paths';
import { readConfig } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';

export interface NpmPackage {
  readonly folder: string;
  readonly name: string;
  readonly version: string;
  readonly isPrivate: boolean;
  readonly publishConfig: Readonly<Record<string, string | undefined>>;
}

export function npmPackageAt(folder: string): NpmPackage {
  const [own, file] = [packageOf(folder), join(folder, 'package.json')];
  if (!own || !/^\d+\.\d+\.\d+([-+]\S+)?$/.test(own.version))
    throw new InputError(
      `${shortPath(file)} has to give a name, and a version such as 1.0.0. "cadastre init product" writes such a package.`,
    );
  const { private: isPrivate, publishConfig } = looseJson(file);
  return { folder, ...own, isPrivate: isPrivate === true, publishConfig: { ...(publishConfig as object) } };
}

/** The packages of data products that a command in a folder is about: the one that the folder is in, or else all the workspace's own. */
export function productPackages(workspace: Workspace | undefined, from: string): NpmPackage[] {
  const here = withSlashes(realpathSync(from));
  const published = workspace
    ? listedPackages(workspace, readConfig(workspace)).files.map((file) => packageFolderOf(realpathSync(file)))
    : [];
  const own = workspace
    ? [...published.filter((folder) => !isInstalledPath(workspace, folder)), ...productFolders(workspace)]
    : [];
  const folders = [...new Set(own.map(withSlashes))]
    .filter((folder) => existsSync(join(folder, 'package.json')))
    .sort();
  const around = folders.findLast((folder) => isWithin(here, folder));
  const chosen = around && around !== (workspace && withSlashes(realpathSync(workspace.root))) ? [around] : folders;
  return (chosen.length > 0 && !(existsSync(join(here, 'published')) && !around) ? chosen : [here]).map(npmPackageAt);
}
