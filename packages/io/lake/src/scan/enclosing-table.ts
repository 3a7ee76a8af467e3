import { StorageError } from '@cadastre/core/errors';
import { openStorage, parentOf } from '@cadastre/storage/schemes';
import { joinPath } from '@cadastre/system/paths';
import { MARKERS } from '../tables/formats.ts';
import { isPartitionFolder } from '../tables/hive/paths.ts';

/** If a location is a partition or the `data` folder of a table that only its metadata can read: that table's root and format. */
export async function enclosingTable(location: string): Promise<{ root: string; title: string } | undefined> {
  let root = location;
  for (let up = parentOf(root); up && (up.name === 'data' || isPartitionFolder(up.name)); up = parentOf(root)) {
    root = up.folder;
    for (const { folder, file, title } of MARKERS.filter(({ isEssential }) => isEssential)) {
      // It is usually not there, and a role may be confined to the location.
      const listing = await (await openStorage(joinPath(root, folder)))
        .list(() => false)
        .catch((error) => {
          if (!(error instanceof StorageError)) throw error;
        });
      if (listing?.files.some(({ path }) => file?.test(path) ?? true)) return { root, title };
    }
  }
  return undefined;
}
