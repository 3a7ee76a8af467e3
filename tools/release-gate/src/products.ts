import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { manifestsAt } from '@cadastre/catalog/scan/manifests';
import { MANIFEST_FILE, PUBLISHED_FOLDER } from '@cadastre/contract/package-layout';
import { InputError } from '@cadastre/core/errors';
import { replaceFile } from '@cadastre/system/atomic';
import { readText } from '@cadastre/system/files';
import { globSync } from 'tinyglobby';

export const ROOT = resolve(import.meta.dirname, '../../..');

/** A package's last released manifests are kept in git, so that the gate needs no registry and no history. */
export const RELEASED_FOLDER = 'released';

export interface PackageJson {
  readonly name: string;
  readonly version: string;
  readonly private?: boolean;
  readonly nx?: { readonly tags?: readonly string[] };
}

export interface ProductPackage extends PackageJson {
  readonly published: string;
  readonly released: string;
}

export function packageIn(folder: string): PackageJson {
  return JSON.parse(readText(join(folder, 'package.json')));
}

/** The packages that are tagged as products and are not private. */
export function productPackages(): ProductPackage[] {
  return globSync('packages/units/*/package.json', { cwd: ROOT })
    .sort()
    .map((file) => join(ROOT, file, '..'))
    .map((folder) => ({
      ...packageIn(folder),
      published: join(folder, PUBLISHED_FOLDER),
      released: join(folder, RELEASED_FOLDER),
    }))
    .filter((one) => !one.private && one.nx?.tags?.includes('product'));
}

export function isReleased({ released }: ProductPackage): boolean {
  return existsSync(released);
}

/** Takes what a package publishes now as its last release. */
export function recordRelease({ name, version, published, released }: ProductPackage): void {
  const found = manifestsAt(published);
  const behind = found.find(({ manifest }) => manifest.package?.version !== version);
  if (behind)
    throw new InputError(`${behind.file} is not at ${name}@${version}. Run "npm run build" and release again.`);
  rmSync(released, { recursive: true, force: true });
  for (const { file, manifest } of found) {
    mkdirSync(join(released, manifest.name), { recursive: true });
    replaceFile(join(released, manifest.name, MANIFEST_FILE), readText(file));
  }
}
