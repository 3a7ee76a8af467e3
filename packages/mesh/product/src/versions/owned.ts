import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInstalledPath, listedPackages } from '@cadastre/catalog/products/listed';
import { type FoundManifest, manifestsAt, readManifest } from '@cadastre/catalog/scan/manifests';
import { HISTORY_FILE } from '@cadastre/contract/package-layout';
import { InputError } from '@cadastre/core/errors';
import { suggest } from '@cadastre/core/suggest';
import { sameName } from '@cadastre/core/text';
import { withSlashes } from '@cadastre/system/paths';
import { readConfig } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';

/** A product that is published from here. */
export interface Owned extends FoundManifest {
  readonly assetFolder: string;
  /** The package's folder. */
  readonly folder: string;
  /** The folder above its data folder. */
  readonly root: string;
}

/** Products by name, or all. A tarball has no copy of the history, so another team's product is never among them. */
export function ownedProducts(workspace: Workspace | undefined, from: string, names: readonly string[]): Owned[] {
  const found = workspace
    ? listedPackages(workspace, readConfig(workspace))
        .files.filter((file) => !isInstalledPath(workspace, realpathSync(file)))
        .map(readManifest)
    : manifestsAt(from);
  const owned = found.flatMap(({ file, manifest }): Owned | [] => {
    const assetFolder = withSlashes(dirname(file));
    if (!existsSync(join(assetFolder, HISTORY_FILE))) return [];
    return { file, manifest, assetFolder, folder: dirname(dirname(assetFolder)), root: manifest.store ?? assetFolder };
  });
  if (names.length === 0) return owned;
  return [...new Set(names)].map((name) => {
    const one = owned.find(({ manifest }) => sameName(manifest.name, name));
    if (one) return one;
    const hint = owned.length
      ? suggest(
          name,
          owned.map(({ manifest }) => manifest.name),
        )
      : 'In a fresh checkout, run "cadastre publish --current" first.';
    throw new InputError(`"${name}" is no product with a history that is published from here. ${hint}`);
  });
}
