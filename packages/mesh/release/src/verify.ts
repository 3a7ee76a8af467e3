import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { foundProducts } from '@cadastre/catalog/products/found';
import { manifestsAt } from '@cadastre/catalog/scan/manifests';
import type { Manifest } from '@cadastre/contract/manifest';
import { filesFolder } from '@cadastre/contract/package-layout';
import { InputError, StorageError } from '@cadastre/core/errors';
import { suggest } from '@cadastre/core/suggest';
import { sameName } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { withdrawalOf } from '@cadastre/lake/tables/product/withdrawal';
import { type FileFault, faultsIn } from '@cadastre/product/verify';
import { openStorage } from '@cadastre/storage/schemes';
import { MissingError } from '@cadastre/storage/storage';
import { shortPath } from '@cadastre/system/paths';
import { inSteps } from '@cadastre/system/progress';
import { readConfig } from '@cadastre/workspace/config';
import { Workspace } from '@cadastre/workspace/workspace';

export interface Verified {
  readonly asset: string;
  readonly location: string;
  readonly files: number;
  readonly faults: readonly FileFault[];
  /** Why the files could not be reached. */
  readonly unchecked?: string;
  /** Why its manifest cannot be used. */
  readonly refused?: string;
}

type Found = { readonly name: string; readonly file: string; readonly package?: Manifest['package'] } & (
  | { readonly manifest: Manifest }
  | { readonly reason: string }
);

const foundAt = (path: string): Found[] =>
  manifestsAt(path).map((one) => ({ ...one, name: one.manifest.name, package: one.manifest.package }));

function manifestsFor(targets: readonly string[], from: string): Found[] {
  const workspace = Workspace.find(from);
  const all = (): Found[] => (workspace ? foundProducts(workspace, readConfig(workspace)) : foundAt(shortPath(from)));
  const found =
    targets.length === 0
      ? all()
      : targets.flatMap((target) => {
          const path = shortPath(resolve(from, target));
          const there = existsSync(path) ? foundAt(path) : [];
          if (there.length > 0) return there;
          const known = all();
          const named = known.filter((one) => sameName(one.name, target) || one.package?.name === target);
          if (named.length > 0) return named;
          throw new InputError(
            `"${target}" is no published asset, package or manifest. ${suggest(
              target,
              known.map(({ name }) => name),
            )}`,
          );
        });
  if (found.length === 0)
    throw new InputError('There is no published product here. Run "cadastre publish", or name its folder.');
  return found;
}

/** Checks products' files against their manifests' checksums. A target is an asset, a package, a folder or a manifest. */
export async function verify(targets: readonly string[], from: string): Promise<Verified[]> {
  const results: Verified[] = [];
  for await (const found of inSteps(manifestsFor(targets, from), ({ name }) => `Verifying ${name}`)) {
    const refused = (reason: string): number =>
      results.push({ asset: found.name, location: dirname(found.file), files: 0, faults: [], refused: reason });
    if ('reason' in found) {
      refused(found.reason);
      continue;
    }
    const { file, manifest } = found;
    const location = filesFolder(manifest, dirname(file));
    const result = { asset: found.name, location, files: fileIndexOf(manifest.survey).count };
    try {
      // A location that is gone altogether may only be unmounted.
      if (manifest.store && !(await (await openStorage(manifest.store)).exists()))
        throw new MissingError(manifest.store);
      const withdrawal = await withdrawalOf(manifest);
      if (withdrawal) refused(withdrawal);
      else results.push({ ...result, faults: await faultsIn(location, manifest) });
    } catch (error) {
      if (!(error instanceof StorageError)) throw error;
      results.push({ ...result, faults: [], unchecked: error.message });
    }
  }
  return results;
}
