import { openCatalog } from '@cadastre/catalog/open';
import { withheldFailure } from '@cadastre/catalog/privacy/failure';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { tableNamed, unknownTable } from '@cadastre/catalog/unions';
import { InputError } from '@cadastre/core/errors';
import { tableNames } from '@cadastre/iceberg/names';
import { IcebergTables, type LoadedTable } from '@cadastre/iceberg/tables';
import { RegistryError } from '@cadastre/registry/errors';
import { isWithin, shortPath } from '@cadastre/system/paths';
import { Semaphore } from '@cadastre/system/semaphore';
import type { Workspace } from '@cadastre/workspace/workspace';

/** Each load lists its table. */
const AT_ONCE = 4;

/** The catalog as Iceberg tables. It gives out paths and bounds, so it is for members alone. */
export interface ServedIceberg {
  /** Of the assets and unions that have only Parquet files, in order. */
  names(): Promise<string[]>;
  has(name: string): Promise<boolean>;
  /** `userAgent` is the client's header. A signal ends the wait for a turn. */
  load(name: string, userAgent?: string, signal?: AbortSignal): Promise<LoadedTable>;
}

/** `location` is where the derived metadata is kept, by default in the workspace's state. */
export function servedIceberg(workspace: Workspace, location?: string): ServedIceberg {
  const tables = new IcebergTables(location ?? workspace.absolute(workspace.statePath('iceberg')));
  const slots = new Semaphore(AT_ONCE);

  async function load(name: string, userAgent?: string): Promise<LoadedTable> {
    const catalog = await openCatalog(workspace);
    const table = tableNamed(catalog, name);
    if (!table) throw new RegistryError('not_found', unknownTable(catalog, name));
    const places = [
      ...catalog.lakes.map(({ path }) => workspace.absolute(path)),
      ...table.entries.map((entry) => catalog.locationOf(entry)),
    ];
    const lake = location && places.find((place) => isWithin(location, place));
    if (lake) {
      const setting = `${shortPath(workspace.configFile)}: server.iceberg.location`;
      throw new InputError(
        `${setting}: it is inside ${shortPath(lake)}, and no lake is written to. Give another place.`,
      );
    }
    const policy = await PrivacyPolicy.now(catalog, 'member');
    return tables
      .load(table, policy, userAgent)
      .catch((error) => Promise.reject(withheldFailure(error, policy, 'drift')));
  }

  return {
    names: async () => tableNames(await openCatalog(workspace)),
    has: async (name) => tableNamed(await openCatalog(workspace), name) !== undefined,
    load: (name, userAgent, signal) => slots.during(() => load(name, userAgent), signal),
  };
}
