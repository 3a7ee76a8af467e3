import { ATTRIBUTES } from '@cadastre/mql/attributes';
import { type DatasetSelector, type FilePlan, leavesOf, type Plan, partsOf } from '@cadastre/mql/plan';
import { type DatasetSource, selectDatasets } from '@cadastre/mql/select';
import { didYouMean } from '../errors.ts';
import type { PublicBounds } from '../mesh/public-bounds.ts';
import { didOf } from '../model.ts';
import type { View } from '../store/change.ts';
import { type DatasetRow, datasetSource } from '../store/dataset-rows.ts';
import { usedKeys } from '../store/definitions.ts';
import type { Store } from '../store/store.ts';

/** Past this many, more would bury the answer, and each costs a search for a suggestion. */
const MOST_WARNINGS = 10;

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
      const stored = datasetSource(view);
      const source: DatasetSource<DatasetRow> = {
        ...stored,
        async candidates(match) {
          if (!('name' in match)) return stored.candidates(match);
          const did = didOf(match);
          const found = await store.dataset(view, did);
          if (!found) unknown.add(did);
          return found ? [found] : [];
        },
      };
      for (const selectors of lists) datasets.set(selectors, await selectDatasets(selectors, source));
      const warnings: string[] = [];
      for (const did of [...unknown].slice(0, MOST_WARNINGS)) warnings.push(await unknownDataset(view, did));
      return { datasets, warnings };
    },
    { signal, knowsIntake: !needsCounts },
  );
}

/** A warning for each key that no file has. A site's filter may add any key, so what is above one is not judged. */
export async function keyWarnings(
  store: Store,
  plan: FilePlan,
  isSiteFilter: (name: string) => boolean,
  bounds?: PublicBounds,
): Promise<string[]> {
  const named = partsOf(plan).flatMap((part) => {
    if (part.kind !== 'where' && part.kind !== 'sort') return [];
    if (partsOf(part).some((below) => below.kind === 'filter' && isSiteFilter(below.call.name))) return [];
    if (part.kind === 'sort') return part.keys.flatMap(({ name, isAttribute }) => (isAttribute ? [] : name));
    return leavesOf(part.condition).flatMap((leaf) => ('key' in leaf ? leaf.key : []));
  });
  const recent = await store.recentDefinitions();
  if (named.every((key) => recent.key.get(key)?.isUsed)) return [];
  const definitions = await store.definitions();
  const choices = [...usedKeys(definitions).filter((key) => !bounds?.hidesKey(key)), ...Object.keys(ATTRIBUTES.files)];
  const unknown = [...new Set(named)].filter((key) => !definitions.key.get(key)?.isUsed);
  return unknown.slice(0, MOST_WARNINGS).map((key) => `No file has the key ${key}.${didYouMean(key, choices)}`);
}
