import { sum } from '@cadastre/core/collections';
import { StorageError } from '@cadastre/core/errors';
import { UnreadableError } from '@cadastre/storage/storage';
import { joinPath } from '@cadastre/system/paths';
import pMap from 'p-map';
import { CatalogTables, REQUESTS_AT_ONCE } from '../tables/iceberg/catalog-tables.ts';
import type { CatalogAddress } from '../tables/iceberg/rest-catalog.ts';
import { listTable } from '../tables/listing.ts';
import type { FoundTable } from './discover.ts';
import type { FoundLake, LakeSpec } from './find-tables.ts';

/** Asks a catalog for its tables, and lists each one's folder. Throws `StorageError` if the catalog cannot be listed. */
export async function findInCatalog(spec: LakeSpec, address: CatalogAddress): Promise<FoundLake> {
  const isExcluded = (path: string): boolean => spec.exclusion?.(path) !== undefined;
  const catalog = new CatalogTables(address, spec.places ?? []);
  const { paths, unlisted } = await catalog.list(isExcluded);
  const find = async (path: string): Promise<FoundTable[]> => {
    try {
      const opened = await catalog.open(path);
      const files = await listTable({ ...opened, isExcluded: (file) => isExcluded(joinPath(path, file)) });
      return opened.format ? [{ path, loose: false, files, opened }] : [];
    } catch (error) {
      if (!(error instanceof StorageError || error instanceof UnreadableError)) throw error;
      return [{ path, loose: false, files: [], opened: error }];
    }
  };
  const tables = (await pMap(paths, find, { concurrency: REQUESTS_AT_ONCE })).flat();
  const failed = unlisted.map(({ path, reason }) => ({ path, reason: `it cannot be listed: ${reason}` }));
  const seen = sum(tables, ({ files }) => files.length) + failed.length;
  return { ...spec, root: spec.location, tables, unlisted, tally: { seen, catalogued: 0, skipped: [], failed } };
}
