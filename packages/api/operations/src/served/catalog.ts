import type { DriftOptions } from '@cadastre/catalog/drift/drift';
import type { Entry } from '@cadastre/catalog/entry';
import type { Question } from '@cadastre/catalog/find/find';
import { withheldFailure } from '@cadastre/catalog/privacy/failure';
import type { Audience } from '@cadastre/catalog/privacy/policy';
import { memoized } from '@cadastre/core/collections';
import { RegistryError } from '@cadastre/registry/errors';
import { Semaphore } from '@cadastre/system/semaphore';
import { adviceFor } from '@cadastre/views/advice';
import { commitsOf } from '@cadastre/views/commits';
import { driftIn } from '@cadastre/views/drift';
import { layoutsFingerprint, layoutsOf } from '@cadastre/views/layouts';
import { measurementIn } from '@cadastre/views/measurement';
import { newTablesIn } from '@cadastre/views/new-tables';
import type { ShownAdvice } from '@cadastre/views/schemas/advice';
import type { DriftPage, NewTables } from '@cadastre/views/schemas/assets';
import type { Commits } from '@cadastre/views/schemas/detail';
import type { Found } from '@cadastre/views/schemas/find';
import type { Layouts } from '@cadastre/views/schemas/measure';
import type { Snapshot } from '@cadastre/views/snapshot';
import { latest, snapshotsOf } from '@cadastre/views/snapshots';
import { readConfig } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';
import { findServed } from './find.ts';

/** Each look at storage may start an engine of its own and list a lake. */
const AT_ONCE = 2;

/** The catalog's use cases as one audience may see them. A signal ends the wait for a turn. */
export interface ServedCatalog {
  snapshot(): Promise<Snapshot>;
  find(question: Question, all: boolean, signal?: AbortSignal): Promise<Found>;
  drift(snapshot: Snapshot, entries: readonly Entry[], signal?: AbortSignal): Promise<Omit<DriftPage, 'next'>>;
  newTables(signal?: AbortSignal): Promise<NewTables>;
  commits(snapshot: Snapshot, entry: Entry, signal?: AbortSignal): Promise<Commits>;
  advice(snapshot: Snapshot, entry: Entry, signal?: AbortSignal): Promise<ShownAdvice>;
  measure(signal?: AbortSignal): ReturnType<typeof measurementIn>;
  layouts(signal?: AbortSignal): Promise<Layouts>;
}

function scenarioOf(workspace: Workspace): string {
  const { scenario } = readConfig(workspace);
  if (scenario !== undefined) return workspace.absolute(scenario);
  throw new RegistryError('not_found', 'This workspace has no scenario. Name one as "scenario" in cadastre.yaml.');
}

/** One for each audience. They share the turns at storage. `record: false` keeps `drift` from noting its outcome. */
export function servedCatalogs(
  workspace: Workspace,
  options: Pick<DriftOptions, 'record'> = {},
): (audience: Audience) => ServedCatalog {
  const slots = new Semaphore(AT_ONCE);
  // Advice can take minutes, during which pages still have to compare their assets with storage.
  const adviceSlot = new Semaphore(1);
  return memoized((audience: Audience): ServedCatalog => {
    const snapshot = snapshotsOf(workspace, audience);
    const layoutsFrom = latest<Layouts>();
    const inTurn = <T>(
      command: string,
      look: (now: Snapshot) => Promise<T>,
      signal?: AbortSignal,
      turns = slots,
    ): Promise<T> =>
      turns.during(async () => {
        const now = await snapshot();
        return look(now).catch((error) =>
          Promise.reject(error instanceof RegistryError ? error : withheldFailure(error, now.policy, command)),
        );
      }, signal);
    return {
      snapshot,
      find: (question, all, signal) => inTurn('find', (now) => findServed(now, question, all), signal),
      drift: (asked, entries, signal) => inTurn('drift', () => driftIn(asked, { ...options, entries }), signal),
      newTables: (signal) => inTurn('refresh', newTablesIn, signal),
      commits: (asked, entry, signal) => inTurn('drift', () => commitsOf(asked, entry), signal),
      advice: (asked, entry, signal) => inTurn('advise', () => adviceFor(asked, entry), signal, adviceSlot),
      measure: (signal) => inTurn('measure', (now) => measurementIn(now, scenarioOf(workspace)), signal),
      async layouts(signal) {
        const file = scenarioOf(workspace);
        // Trying keys reads every row, so its result is kept. Storage changes without the catalog, so it is listed.
        const inputs = await inTurn(
          'measure',
          async (now) => [now.policy, file, await layoutsFingerprint(now)],
          signal,
        );
        return layoutsFrom(inputs, () => inTurn('measure', layoutsOf));
      },
    };
  });
}
