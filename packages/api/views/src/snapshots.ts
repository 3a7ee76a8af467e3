import { Contracts } from '@cadastre/catalog/contracts/contracts';
import { filesAt } from '@cadastre/catalog/contracts/entity-files';
import { openCatalog } from '@cadastre/catalog/open';
import { standings } from '@cadastre/catalog/state/verifications';
import { latestResults } from '@cadastre/quality/history/read';
import { stampOf } from '@cadastre/system/files';
import { readConfig } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';
import { Snapshot } from './snapshot.ts';

/** Caches a value until its inputs change. A failure is not cached. */
export function latest<T>(): (inputs: readonly unknown[], make: () => Promise<T>) => Promise<T> {
  let kept: { inputs: readonly unknown[]; value: Promise<T> } | undefined;
  return (inputs, make) => {
    if (kept?.inputs.every((input, i) => input === inputs[i])) return kept.value;
    const made = { inputs, value: make() };
    kept = made;
    made.value.catch(() => {
      if (kept === made) kept = undefined;
    });
    return made.value;
  };
}

/** Checking thousands of entity files for changes is slow, so the result is cached for one second per 1,000 files. */
const FILES_PER_SECOND = 1000;

/** Gives a text that changes when an entity file or `cadastre.yaml` does. */
function entityStampsOf(workspace: Workspace): () => Promise<string> {
  let last = { stamps: '', until: 0 };
  const readStamps = async (): Promise<string> => {
    const found = await Promise.all(readConfig(workspace).entities.map((place) => filesAt(workspace, place)));
    const files = [workspace.configFile, ...found.flatMap((some) => some ?? []).sort()];
    const stamps = files.map((file) => file + stampOf(file)).join('\n');
    last = { stamps, until: performance.now() + 1000 * Math.floor(files.length / FILES_PER_SECOND) };
    return stamps;
  };
  let pending: Promise<string> | undefined;
  return async () => {
    if (performance.now() < last.until) return last.stamps;
    pending ??= readStamps().finally(() => {
      pending = undefined;
    });
    return pending;
  };
}

/** Gives the workspace as it is now, reading again only what has changed. */
export function snapshotsOf(workspace: Workspace): () => Promise<Snapshot> {
  const [contractsFrom, snapshotFrom] = [latest<Contracts>(), latest<Snapshot>()];
  const entityStamps = entityStampsOf(workspace);
  return async () => {
    const catalog = await openCatalog(workspace);
    const stamps = await entityStamps();
    const contracts = await contractsFrom([catalog, stamps], () => Contracts.read(catalog));
    const results = await latestResults(workspace);
    const standingOf = standings(workspace);
    const verified = catalog.entries.map((entry) => Object.values(standingOf(entry)).join()).join();
    const lastRun = results.reduce((last, { run }) => Math.max(last, run), 0);
    return snapshotFrom([contracts, verified, lastRun], async () => new Snapshot(contracts, standingOf, results));
  };
}
