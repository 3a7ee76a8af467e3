import { type Dataset, didOf, type Rules } from '@cadastre/registry/model';
import { everyItem } from '@cadastre/registry/pages';
import { filesQueryOf } from '@cadastre/registry/use-cases';
import { z } from 'zod';
import { READ, SCAN } from '../route-config.ts';
import { type Call, datasetInUrl, found, invalid, type Routes } from './call.ts';
import { Records } from './records.ts';
import { dictionary, maybe, refuseUndotted, selection, specs, text, withNamespace } from './shapes.ts';

const settings = {
  description: text,
  frozen: maybe(z.boolean()),
  monotonic: maybe(z.boolean()),
  metadata: maybe(dictionary()),
};

const creation = z.object({
  namespace: z.string(),
  name: z.string(),
  ...settings,
  files_query: text,
  subsets_query: text,
  // The client sends the first name, and MetaCat reads the second.
  metadata_requirements: maybe(dictionary<Rules>()),
  file_meta_requirements: maybe(dictionary<Rules>()),
});
const change = z.object({ ...settings, mode: maybe(z.enum(['update', 'replace'])) });
const members = z.object({ namespace: text, file_list: maybe(specs), query: text });
const removal = members.extend({ dataset_namespace: text, dataset_name: z.string() });

const didIn = (call: Call, namespace?: string): string => withNamespace(call.required('dataset', call.rest), namespace);

async function datasetOf(call: Call): Promise<Dataset> {
  const did = didIn(call);
  return found(await call.registry.datasets.get(did), `Dataset ${did}`);
}

/** An exact count leaves out retired files. */
async function counted({ registry }: Call, dataset: Dataset, exactly: boolean): Promise<Dataset> {
  return exactly ? { ...dataset, file_count: (await registry.datasets.counts(didOf(dataset))).files } : dataset;
}

export const datasetRoutes: Routes = {
  datasets: {
    config: SCAN,
    async answer(call) {
      const exactly = call.flag('with_file_counts');
      const all: Dataset[] = [];
      for (const dataset of await everyItem((page) => call.registry.datasets.list(page))) {
        if (exactly) call.signal.throwIfAborted();
        all.push(await counted(call, dataset, exactly));
      }
      return all;
    },
  },
  dataset: {
    config: READ,
    answer: async (call) => counted(call, await datasetOf(call), call.flag('exact_file_count')),
  },
  dataset_count: {
    config: READ,
    async answer(call) {
      const { file_count } = await counted(call, await datasetOf(call), call.flag('exact_file_count', true));
      return { file_count };
    },
  },
  dataset_counts: {
    config: SCAN,
    async answer(call) {
      const dataset = await datasetOf(call);
      const counts = await call.registry.datasets.counts(didOf(dataset));
      return {
        dataset: didOf(dataset),
        file_count: call.flag('exact_file_count', true) ? counts.files : dataset.file_count,
        parent_count: counts.parents,
        child_count: counts.children,
        superset_count: counts.ancestors,
        subset_count: counts.descendants,
      };
    },
  },
  dataset_files: {
    config: SCAN,
    async answer(call) {
      const result = await call.registry.query(filesQueryOf(await datasetOf(call)), {
        metadata: call.flag('with_metadata'),
        includeRetired: call.flag('include_retired_files'),
        signal: call.signal,
      });
      return new Records(result);
    },
  },
  create_dataset: {
    anonymous: 401,
    config: { body: 'record' },
    async answer(call) {
      const { files_query, subsets_query, metadata_requirements, ...dataset } = await call.json(creation);
      refuseUndotted(dataset.metadata);
      if (subsets_query) throw invalid('"subsets_query" is not supported. Add each subset with add_child_dataset.');
      return call.registry.datasets.create(
        { ...dataset, file_meta_requirements: dataset.file_meta_requirements ?? metadata_requirements },
        files_query ? selection(call, undefined, files_query, dataset.namespace) : undefined,
      );
    },
  },
  update_dataset: {
    anonymous: 403,
    config: { body: 'record', dataset: datasetInUrl },
    async answer(call) {
      const { mode, ...given } = await call.json(change);
      refuseUndotted(given.metadata);
      return call.registry.datasets.update(didIn(call), { ...given, replace: mode === 'replace' });
    },
  },
  remove_dataset: {
    anonymous: 403,
    async answer(call) {
      await call.registry.datasets.remove(didIn(call));
      return 'OK';
    },
  },
  add_child_dataset: {
    anonymous: 401,
    async answer(call) {
      await call.registry.datasets.addSubset(call.required('parent'), call.required('child'));
      return 'OK';
    },
  },
  add_files: {
    anonymous: 403,
    config: { body: 'batch', dataset: datasetInUrl },
    async answer(call) {
      const { file_list, query, namespace } = await call.json(members);
      const files = selection(call, file_list, query, namespace);
      return { files_added: await call.registry.datasets.addFiles(didIn(call, namespace), files) };
    },
  },
  remove_files: {
    anonymous: 403,
    config: { body: 'batch' },
    async answer(call) {
      const { file_list, query, namespace, dataset_name, dataset_namespace = namespace } = await call.json(removal);
      const did = withNamespace(dataset_name, dataset_namespace);
      return {
        files_removed: await call.registry.datasets.removeFiles(did, selection(call, file_list, query, namespace)),
      };
    },
  },
};
