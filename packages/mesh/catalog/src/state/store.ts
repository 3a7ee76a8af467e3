import type { Contract } from '@cadastre/contract/contract';
import { parseStored, storedText } from '@cadastre/contract/format-version';
import { InputError } from '@cadastre/core/errors';
import { compareText } from '@cadastre/core/text';
import { replaceFile } from '@cadastre/system/atomic';
import { readIfPresent } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import type { Lake } from '@cadastre/workspace/settings/lake';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Entry } from '../entry.ts';
import { collectGarbage } from './old-surveys.ts';
import { REBUILD } from './surveys.ts';
import { localMark, refuseMarked } from './unfinished-restore.ts';
import { readVerifications, type Verifications, writeVerifications } from './verifications.ts';

export interface CatalogState {
  readonly lakes: readonly Lake[];
  /** In name order. */
  readonly entries: readonly Entry[];
  /** By asset. Only a catalog in PostgreSQL has them, for servers without the entity files and packages. */
  readonly contracts?: readonly (readonly [string, Contract])[];
  /** The revision of the catalog in PostgreSQL, if this is a copy of that. */
  readonly copyOf?: string;
}

export function readState(workspace: Workspace): CatalogState {
  refuseMarked(workspace, localMark(workspace, 'unfinished-restore'));
  const file = workspace.statePath('catalog.json');
  const text = readIfPresent(file);
  if (text === undefined) return { lakes: [], entries: [] };
  const stored = parseStored<Partial<CatalogState>>('catalog', text, shortPath(file), REBUILD);
  const { lakes, entries, contracts, copyOf } = stored;
  if (!Array.isArray(lakes) || !Array.isArray(entries))
    throw new InputError(`${shortPath(file)} is damaged. ${REBUILD}`);
  return { lakes, entries, contracts, copyOf };
}

export function inNameOrder<T extends CatalogState>(state: T): T {
  return { ...state, entries: state.entries.toSorted((a, b) => compareText(a.name, b.name)) };
}

/** The caller holds the workspace's lock. */
export function writeState(workspace: Workspace, before: CatalogState, after: CatalogState): void {
  const { copyOf, lakes, entries, contracts } = after;
  const text = storedText('catalog', { copyOf, lakes, entries, contracts });
  replaceFile(workspace.statePath('catalog.json'), text);
  collectGarbage(workspace, before, after);
}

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
