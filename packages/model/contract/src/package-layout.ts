import type { Manifest } from './manifest.ts';

/** A package keeps each asset in `published/<name>/`: a manifest, a contract, and one folder of files. */
export const PUBLISHED_FOLDER = 'published';
export const MANIFEST_FILE = 'manifest.json';
export const CONTRACT_FILE = 'contract.json';

/** The folder of a manifest's files, given the folder that the manifest is in. */
export function filesFolder({ store, location }: Pick<Manifest, 'store' | 'location'>, assetFolder: string): string {
  return `${store ?? assetFolder}/${location}`;
}
