import type { Manifest } from './manifest.ts';

/** A package keeps each asset in `published/<name>/`: a manifest, a contract, and its files. */
export const PUBLISHED_FOLDER = 'published';
export const MANIFEST_FILE = 'manifest.json';
export const CONTRACT_FILE = 'contract.json';
/** The manifests of a package's last release, which are kept in git. */
export const RELEASED_FOLDER = 'released';

/** The folder that all versions of an asset share. Release 0.1 gave each version a folder of its own. */
export const DATA_FOLDER = 'data';
/** In the data folder: the list of versions, and the manifest of each. */
export const HISTORY_FOLDER = '_cadastre';
/** In the history's folder. A copy lies beside the manifest of the package that publishes the asset. */
export const HISTORY_FILE = 'versions.json';

/** The folder of a manifest's files, given the folder that the manifest is in. */
export function filesFolder({ store, location }: Pick<Manifest, 'store' | 'location'>, assetFolder: string): string {
  return `${store ?? assetFolder}/${location}`;
}

/** Whether a path stays below the folder that it starts from. */
export function staysInside(path: string): boolean {
  return !/^[a-z]:|\\/i.test(path) && path.split('/').every((step) => step !== '' && step !== '..');
}
