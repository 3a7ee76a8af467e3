import { openCatalog } from '@cadastre/catalog/open';
import { type Audience, PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { standings } from '@cadastre/catalog/state/verifications';
import { latestResults } from '@cadastre/quality/history/read';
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

/** Gives the workspace as it is now and as an audience may see it, reading again only what has changed. */
export function snapshotsOf(workspace: Workspace, audience: Audience): () => Promise<Snapshot> {
  const snapshotFrom = latest<Snapshot>();
  return async () => {
    const catalog = await openCatalog(workspace);
    const [results, policy] = await Promise.all([latestResults(workspace), PrivacyPolicy.now(catalog, audience)]);
    const standingOf = standings(workspace);
    const verified = catalog.entries.map((entry) => Object.values(standingOf(entry)).join()).join();
    const lastRun = results.reduce((last, { run }) => Math.max(last, run), 0);
    return snapshotFrom([policy, verified, lastRun], async () => new Snapshot(policy, standingOf, results));
  };
}
