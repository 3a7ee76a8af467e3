import type { Catalog } from '@cadastre/catalog/catalog';
import { openCatalog } from '@cadastre/catalog/open';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Store } from '../store/store.ts';
import { syncMesh } from './sync.ts';

/** Where asking costs a round trip, the catalog is asked for no more often than this. */
const SHARED_MS = 500;

/** A function that brings the mesh's datasets in line with the catalog, and is quick when they are. */
export function meshKeeper(workspace: Workspace, store: Store): () => Promise<void> {
  let synced: { catalog: Catalog; done: Promise<void> } | undefined;
  let askedAt = 0;
  return async () => {
    if (synced && !store.isEmbedded && Date.now() - askedAt < SHARED_MS) return synced.done;
    const catalog = await openCatalog(workspace);
    askedAt = Date.now();
    if (synced?.catalog !== catalog) {
      const done = syncMesh(store, catalog).catch((error) => {
        synced = undefined;
        throw error;
      });
      synced = { catalog, done };
    }
    return synced.done;
  };
}
