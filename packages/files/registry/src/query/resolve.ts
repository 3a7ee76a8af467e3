import { type DatasetSelector, type Plan, partsOf } from '@cadastre/mql/plan';
import { selectDatasets } from '@cadastre/mql/select';
import { didYouMean } from '../errors.ts';
import type { View } from '../store/change.ts';
import { type DatasetRow, datasetSource } from '../store/dataset-rows.ts';
import type { Store } from '../store/store.ts';

/** Past this many, more would bury the answer, and each costs a search for a suggestion. */
export const MOST_WARNINGS = 10;

export async function unknownDataset(view: View, did: string): Promise<string> {
  return `There is no dataset ${did}.${didYouMean(did, await view.column<string>(() => 'SELECT did FROM datasets'))}`;
}

/** The datasets of each `files from` or `datasets`, with a warning for each name that is not there. */
export async function resolveDatasets(
  store: Store,
  plan: Plan,
  signal?: AbortSignal,
): Promise<{ datasets: Map<readonly DatasetSelector[], DatasetRow[]>; warnings: string[] }> {
  const parts = plan.kind === 'files' ? partsOf(plan.files) : [plan];
  const lists = parts.flatMap((part) => ('selectors' in part ? [part.selectors] : []));
  const datasets = new Map<readonly DatasetSelector[], DatasetRow[]>();
  if (lists.length === 0) return { datasets, warnings: [] };
  // New files change nothing of a dataset but its count.
  const needsCounts = plan.kind !== 'files' || lists.flat().some(({ having }) => having);
  return store.read(
    async (view) => {
      const unknown = new Set<string>();
      const source = datasetSource(view, async (did) => {
        const found = await store.dataset(view, did);
        if (!found) unknown.add(did);
        return found ? [found] : [];
      });
      for (const selectors of lists) datasets.set(selectors, await selectDatasets(selectors, source));
      const warnings: string[] = [];
      for (const did of [...unknown].slice(0, MOST_WARNINGS)) warnings.push(await unknownDataset(view, did));
      return { datasets, warnings };
    },
    { signal, knowsIntake: !needsCounts },
  );
}
