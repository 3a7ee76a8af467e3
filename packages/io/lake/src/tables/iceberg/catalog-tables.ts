import { createHash } from 'node:crypto';
import { StorageError } from '@cadastre/core/errors';
import { jsonText } from '@cadastre/core/json';
import { DiskStorage } from '@cadastre/storage/disk/disk';
import { openStorage } from '@cadastre/storage/schemes';
import type { Omission } from '@cadastre/storage/storage';
import { joinPath } from '@cadastre/system/paths';
import pMap from 'p-map';
import type { TableLocation } from '../format.ts';
import { decodePercent } from '../hive/paths.ts';
import { isInPlaces, outsidePlaces, plainLocation } from '../snapshot/file-finder.ts';
import { type CatalogAddress, RestCatalog } from './rest-catalog.ts';

export const REQUESTS_AT_ONCE = 8;

/** A table's path below its catalog is its namespace's levels and its name, with what a path gives a meaning escaped. */
const pathOf = (steps: readonly string[]): string =>
  steps
    .map((step) => step.replace(/[%/*?#]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`))
    .join('/');

/** An Iceberg REST catalog as a lake. */
export class CatalogTables {
  private readonly catalog: RestCatalog;

  constructor(
    private readonly address: CatalogAddress,
    private readonly places: readonly string[],
  ) {
    this.catalog = new RestCatalog(address);
  }

  /** Every table's path, and the namespaces that cannot be listed. Throws `StorageError` if the catalog itself cannot. */
  async list(isExcluded: (path: string) => boolean): Promise<{ paths: string[]; unlisted: Omission[] }> {
    const [paths, unlisted]: [string[], Omission[]] = [[], []];
    const visit = async (namespace: string[]): Promise<string[][]> => {
      try {
        if (isExcluded(pathOf(namespace))) return [];
        for (const name of await this.catalog.tablesIn(namespace)) paths.push(pathOf([...namespace, name]));
        return await this.catalog.namespacesIn(namespace);
      } catch (error) {
        if (!(error instanceof StorageError)) throw error;
        unlisted.push({ path: pathOf(namespace), reason: error.message });
        return [];
      }
    };
    for (let level = await this.catalog.namespacesIn([]); level.length > 0; )
      level = (await pMap(level, visit, { concurrency: REQUESTS_AT_ONCE })).flat();
    return { paths: [...new Set(paths)].filter((path) => !isExcluded(path)).sort(), unlisted };
  }

  /** Where a table is now. Throws `UnreadableError` if the workspace does not name that place. */
  async open(path: string): Promise<Pick<TableLocation, 'storage' | 'format' | 'fromCatalog'>> {
    const steps = path.split('/').map(decodePercent);
    const load = (snapshots: 'refs' | 'all') => this.catalog.load(steps.slice(0, -1), steps.at(-1) ?? '', snapshots);
    const loaded = await load('refs');
    // Nothing is listed or read for a table that was dropped, so its storage only has to name it.
    if (!loaded) return { storage: new DiskStorage(joinPath(this.address.url, path)), fromCatalog: { commit: '' } };
    const { metadata, metadataLocation } = loaded;
    const location = plainLocation(metadata.location);
    if (!isInPlaces(location, this.places)) throw outsidePlaces('its catalog has it at', location);
    const commit = createHash('sha1')
      .update(metadataLocation ?? jsonText(metadata))
      .digest('hex');
    const fromCatalog = { commit, metadata, whole: () => load('all') };
    return { storage: await openStorage(location), format: 'iceberg', fromCatalog };
  }
}
