import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Manifest, parseManifest } from '@cadastre/contract/manifest';
import { MANIFEST_FILE, PUBLISHED_FOLDER } from '@cadastre/contract/package-layout';
import { compareText } from '@cadastre/core/text';
import { readText } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import { globSync } from 'tinyglobby';

export interface FoundManifest {
  readonly file: string;
  readonly manifest: Manifest;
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
