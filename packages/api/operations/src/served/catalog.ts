import type { Entry } from '@cadastre/catalog/entry';
import type { Question } from '@cadastre/catalog/find/find';
import { RegistryError } from '@cadastre/registry/errors';
import { stampOf } from '@cadastre/system/files';
import { Semaphore } from '@cadastre/system/semaphore';
import { driftIn } from '@cadastre/views/drift';
import { layoutsOf } from '@cadastre/views/layouts';
import { measurementIn } from '@cadastre/views/measurement';
import type { DriftPage } from '@cadastre/views/schemas/assets';
import type { Found } from '@cadastre/views/schemas/find';
import type { Layouts } from '@cadastre/views/schemas/measure';
import type { Snapshot } from '@cadastre/views/snapshot';
import { latest, snapshotsOf } from '@cadastre/views/snapshots';
import { readConfig } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';
import { findServed } from './find.ts';

/** Each look at storage may start an engine of its own and list a lake. */
const AT_ONCE = 2;
/** Rows that are no asset can change without the catalog changing. */
const LAYOUTS_KEPT_MS = 10 * 60_000;

/** The catalog's use cases for callers who may not see personal data. A signal ends the wait for a turn. */
export interface ServedCatalog {
  snapshot(): Promise<Snapshot>;
  find(question: Question, all: boolean, signal?: AbortSignal): Promise<Found>;
  drift(snapshot: Snapshot, entries: readonly Entry[], signal?: AbortSignal): Promise<Omit<DriftPage, 'next'>>;
  measure(signal?: AbortSignal): ReturnType<typeof measurementIn>;
  layouts(): Promise<Layouts>;
}

function scenarioOf(workspace: Workspace): string {
  const { scenario } = readConfig(workspace);
  if (scenario !== undefined) return workspace.absolute(scenario);
  throw new RegistryError('not_found', 'This workspace has no scenario. Name one as "scenario" in cadastre.yaml.');
}

export function servedCatalog(workspace: Workspace): ServedCatalog {
  const snapshot = snapshotsOf(workspace);
  const slots = new Semaphore(AT_ONCE);
  const layoutsFrom = latest<Layouts>();
  return {
    snapshot,
    find: (question, all, signal) => slots.during(async () => findServed(await snapshot(), question, all), signal),
    drift: (now, entries, signal) => slots.during(() => driftIn(now, entries), signal),
    measure: (signal) => slots.during(async () => measurementIn(await snapshot(), scenarioOf(workspace)), signal),
    async layouts() {
      const [stamp, now] = [stampOf(scenarioOf(workspace)), await snapshot()];
      const inputs = [now.contracts, stamp, Math.floor(Date.now() / LAYOUTS_KEPT_MS)];
      return layoutsFrom(inputs, () => slots.during(() => layoutsOf(now)));
    },
  };
}
