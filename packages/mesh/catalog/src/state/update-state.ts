import { withLock } from '@cadastre/system/lock';
import { databaseAddress } from '@cadastre/workspace/database-address';
import type { Workspace } from '@cadastre/workspace/workspace';
import { type CatalogState, inNameOrder, type NewSurveys, readState, writeState } from './store.ts';

/**
 * Changes the catalog in one step. The slow work is done before this, without the lock, so `change` is given the
 * state as it is now and has to fit its results into that.
 */
export async function updateState(
  workspace: Workspace,
  surveys: NewSurveys,
  change: (state: CatalogState) => CatalogState,
): Promise<CatalogState> {
  surveys.write(workspace);
  const changed = (state: CatalogState): CatalogState => {
    const { lakes, entries } = change(state);
    return inNameOrder({ lakes, entries });
  };
  const address = databaseAddress(workspace);
  if (address) {
    const { synchronize } = await import('./postgres/catalog.ts');
    return synchronize(workspace, address, { withContracts: true, change: (now) => ({ ...now, ...changed(now) }) });
  }
  return withLock(workspace.statePath(), () => {
    const before = readState(workspace);
    const after = changed(before);
    writeState(workspace, before, after);
    return after;
  });
}
