import { groupBy } from '@cadastre/core/collections';
import { holds } from './evaluate.ts';
import { execute, type Streamed } from './execute.ts';
import { runBuiltIn } from './filters.ts';
import type { FilePlan } from './plan.ts';
import { type PlanOptions, planQuery, type StoredQuery } from './planner.ts';
import { byName, type DatasetSource, didOf, isNamed, type Listed, selectDatasets } from './select.ts';

export interface MemoryFile extends Listed, Streamed {
  readonly retired?: boolean;
  /** File ids. */
  readonly parents?: readonly string[];
  /** As `namespace:name`. */
  readonly datasets?: readonly string[];
}

export interface MemoryCatalog {
  readonly files: readonly MemoryFile[];
  readonly datasets: readonly Listed[];
  readonly dataset_children?: readonly { readonly parent: string; readonly child: string }[];
  readonly named_queries?: readonly (Listed & StoredQuery)[];
}

export interface MemoryOptions extends Pick<PlanOptions, 'namespace' | 'parameters'> {
  readonly includeRetired?: boolean;
}

function datasetSource({ datasets, dataset_children: links = [] }: MemoryCatalog): DatasetSource<Listed> {
  const linked = (from: 'parent' | 'child', to: 'parent' | 'child', start: readonly Listed[]): Listed[] => {
    const dids = new Set(start.map(didOf));
    const found = new Set(links.filter((link) => dids.has(link[from])).map((link) => link[to]));
    return datasets.filter((dataset) => found.has(didOf(dataset)));
  };
  return {
    candidates: async () => datasets,
    childrenOf: async (parents) => linked('parent', 'child', parents),
    parentsOf: async (child) => linked('child', 'parent', [child]),
  };
}

function relativesOf(files: readonly MemoryFile[], relation: string, ids: readonly string[]): Set<string> {
  const isUp = relation === 'parents' || relation === 'ancestors';
  const links = files.flatMap(({ fid, parents = [] }) =>
    parents.map((parent) => (isUp ? { from: fid, to: parent } : { from: parent, to: fid })),
  );
  const byStart = groupBy(links, ({ from }) => from);
  const next = (id: string): string[] => byStart.get(id)?.map(({ to }) => to) ?? [];
  const found = new Set(ids.flatMap(next));
  if (relation === 'ancestors' || relation === 'descendants')
    for (const id of found) for (const other of next(id)) found.add(other);
  return found;
}

/** Answers a query from records in memory, as a store would. */
export async function evaluate(mql: string, catalog: MemoryCatalog, options: MemoryOptions = {}): Promise<Listed[]> {
  const { files, named_queries: queries = [] } = catalog;
  const plan = await planQuery(mql, {
    ...options,
    queries: async () => new Map(queries.map((query) => [didOf(query), query])),
  });
  if (plan.kind === 'datasets') return selectDatasets(plan.selectors, datasetSource(catalog));
  if (plan.kind === 'queries') {
    return queries
      .filter((query) => isNamed(query, plan.match) && (!plan.where || holds(plan.where, query)))
      .sort(byName);
  }
  async function* leaf(part: FilePlan): AsyncGenerator<MemoryFile> {
    const includeRetired = 'includeRetired' in part ? part.includeRetired : options.includeRetired;
    const shown = files.filter(({ retired }) => includeRetired || !retired);
    if (part.kind === 'members') {
      const dids = new Set((await selectDatasets(part.selectors, datasetSource(catalog))).map(didOf));
      yield* shown.filter(({ datasets = [] }) => datasets.some((did) => dids.has(did)));
    } else if (part.kind === 'relatives' && part.input.kind === 'ids') {
      const ids = relativesOf(files, part.relation, part.input.values);
      yield* shown.filter(({ fid }) => ids.has(fid));
    } else if ('values' in part) {
      const values = new Set(part.values);
      yield* files.filter((file) => values.has(part.kind === 'ids' ? file.fid : didOf(file)));
    } else yield* shown;
  }
  const isLeaf = (part: FilePlan): boolean =>
    part.kind === 'relatives' ? part.input.kind === 'ids' : !('input' in part || 'inputs' in part);
  const found: MemoryFile[] = [];
  const source = { files: (part: FilePlan) => (isLeaf(part) ? leaf(part) : undefined), filter: runBuiltIn };
  for await (const file of execute<MemoryFile>(plan.files, source)) found.push(file);
  return found;
}
