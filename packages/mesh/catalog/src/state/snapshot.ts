import type { Workspace } from '@cadastre/workspace/workspace';
import { type CatalogState, readState, writeState } from './store.ts';
import { readVerifications, type Verifications, writeVerifications } from './verifications.ts';

/** All of a catalog but its surveys. */
export interface Snapshot extends CatalogState {
  readonly verifications: Verifications;
}

export function readSnapshot(workspace: Workspace): Snapshot {
  return { ...readState(workspace), verifications: readVerifications(workspace) };
}

/** The caller holds the workspace's lock. The entries go last, since readers take their change as the sign of both. */
export function writeSnapshot(workspace: Workspace, before: CatalogState, after: Snapshot): void {
  writeVerifications(workspace, after.verifications);
  writeState(workspace, before, after);
}
