import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { manifestsAt } from '@cadastre/catalog/scan/manifests';
import { MANIFEST_FILE, PUBLISHED_FOLDER, RELEASED_FOLDER } from '@cadastre/contract/package-layout';
import { isPrerelease } from '@cadastre/contract/semver';
import { replaceFile } from '@cadastre/system/atomic';
import { readText } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import type { NpmPackage } from './npm-package.ts';
import { type Side, sideAt } from './versions.ts';

// A package's last released manifests are kept in git, so that the gate needs no registry and no history.

/** In the released folder. No asset's name begins with `_`. */
const PRERELEASE = '_prerelease';

/** The last release, and the last prerelease since. */
export function recordedReleases({ folder }: NpmPackage): { release?: Side; prerelease?: Side } {
  const read = (path: string): Side | undefined =>
    existsSync(path) && manifestsAt(path).length > 0 ? sideAt(shortPath(path)) : undefined;
  return { release: read(join(folder, RELEASED_FOLDER)), prerelease: read(join(folder, RELEASED_FOLDER, PRERELEASE)) };
}

export function recordRelease({ folder, version }: NpmPackage): void {
  const target = join(folder, RELEASED_FOLDER, isPrerelease(version) ? PRERELEASE : '');
  const found = manifestsAt(join(folder, PUBLISHED_FOLDER));
  for (const { file, manifest } of found) replaceFile(join(target, manifest.name, MANIFEST_FILE), readText(file));
  for (const name of readdirSync(target).filter((other) => !found.some(({ manifest }) => manifest.name === other)))
    rmSync(join(target, name), { recursive: true });
}
