import { isCatalogUrl, isLocal, isLocation } from '@cadastre/storage/schemes';
import type { Lake } from './settings/lake.ts';
import type { Workspace } from './workspace.ts';

/** The places that a workspace names, outside which no table's metadata may lead. A warehouse counts if it is given as a URL. */
export function namedPlaces(workspace: Workspace, lakes: readonly Lake[]): string[] {
  return lakes
    .flatMap(({ path, allow = [], warehouse = '' }) => [
      path,
      ...allow,
      ...(!isLocal(warehouse) && isLocation(warehouse) ? [warehouse] : []),
    ])
    .filter((place) => !isCatalogUrl(place))
    .map((place) => workspace.absolute(place));
}
