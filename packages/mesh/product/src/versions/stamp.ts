import { join } from 'node:path';
import { MANIFEST_FILE, PUBLISHED_FOLDER } from '@cadastre/contract/package-layout';
import { InputError } from '@cadastre/core/errors';
import { replaceFile } from '@cadastre/system/atomic';
import { withLock } from '@cadastre/system/lock';
import { packaged } from '../manifest.ts';
import { packageOf, recordHistory } from '../package-files.ts';
import { assetFolderOf, packageManifests } from './base.ts';
import { DataFolder } from './data-folder.ts';
import { releasedAs } from './history.ts';

/** Gives a package's manifests its present version, and notes in their histories that it releases them. No row is read. */
export function stampRelease(folder: string): Promise<void> {
  return withLock(folder, async () => {
    const own = packageOf(folder);
    for (const old of packageManifests(join(folder, PUBLISHED_FOLDER))) {
      const [manifest, assetFolder] = [packaged(old, { ...old, package: own }), assetFolderOf(folder, old.name)];
      for (;;) {
        const data = await DataFolder.open(old.store ?? assetFolder);
        if (!data.history || !own) break;
        const shipped = data.history.versions.findLast(({ fingerprint }) => fingerprint === old.fingerprint);
        if (!shipped)
          throw new InputError(
            `The version of ${old.name} in the package is no longer kept. Run "cadastre publish --current".`,
          );
        const versions = data.history.versions.map((one) =>
          one.fingerprint === old.fingerprint ? releasedAs(one, own.version) : one,
        );
        const history = { ...data.history, versions, packageVersion: own.version };
        if (!(await data.commit(history))) continue;
        recordHistory(assetFolder, manifest, history);
        break;
      }
      replaceFile(join(assetFolder, MANIFEST_FILE), `${JSON.stringify(manifest)}\n`);
    }
  });
}
