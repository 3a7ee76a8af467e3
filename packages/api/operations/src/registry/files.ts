import type { Json } from '@cadastre/core/json';
import type { Datasets, Files, KeyRange, RegistryApi } from '@cadastre/registry/api';
import type { FileSpec, NewDataset, Selection } from '@cadastre/registry/inputs';
import type { Dataset, Named, RegistryFile } from '@cadastre/registry/model';
import { namedOf } from '@cadastre/registry/model';
import type { Context } from '../context.ts';
import { existing, listAll, withRegistry } from './access.ts';

export interface FileOperations extends Pick<Files, 'declare' | 'update' | 'updateMany' | 'remove'> {
  /** Gives a file with its metadata, provenance and datasets. */
  show(file: FileSpec): Promise<RegistryFile>;
  /** Renames a file to `name` or `namespace:name`. The id stays. */
  rename(file: FileSpec, name: string): Promise<RegistryFile>;
  /** Leaves files out of queries, or with `undo` brings them back. Gives how many were selected. */
  retire(files: Selection, options?: { readonly undo?: boolean }): Promise<number>;
  /** Lists the metadata keys. */
  keys(): Promise<string[]>;
  /** Gives the number of files that have a key, and its lowest and highest value. */
  keyRange(key: string): Promise<KeyRange>;
  /** Lists a key's distinct values. */
  keyValues(key: string): Promise<Json[]>;
}

export function fileOperations(context: Context): FileOperations {
  const run = <T>(action: (files: Files) => Promise<T>): Promise<T> =>
    withRegistry(context, ({ files }) => action(files));
  const detail = { metadata: true, provenance: true, datasets: true };
  return {
    declare: (records, options) => run((files) => files.declare(records, options)),
    show: async (file) => {
      const name = typeof file === 'string' ? file : JSON.stringify(file);
      return existing(await run((files) => files.get(file, detail)), `file ${name}`, `query 'files limit 20'`);
    },
    update: (file, change) => run((files) => files.update(file, change)),
    updateMany: (selection, change) => run((files) => files.updateMany(selection, change)),
    rename: (file, name) => run((files) => files.update(file, name.includes(':') ? namedOf(name) : { name })),
    retire: (selection, { undo = false } = {}) => {
      const chosen = undo && 'query' in selection ? { ...selection, includeRetired: true } : selection;
      return run((files) => files.updateMany(chosen, { retired: !undo }));
    },
    remove: (selection) => run((files) => files.remove(selection)),
    keys: () => listAll(context, ({ keys }, page) => keys.list(page)),
    keyRange: (key) => withRegistry(context, ({ keys }) => keys.range(key)),
    keyValues: (key) => listAll(context, ({ keys }, page) => keys.values(key, page)),
  };
}

/** A dataset is named as `namespace:name`. */
export interface DatasetOperations
  extends Pick<Datasets, 'update' | 'remove' | 'addFiles' | 'removeFiles' | 'addSubset' | 'removeSubset'> {
  list(namespace?: string): Promise<Dataset[]>;
  show(did: string): Promise<Dataset>;
  create(did: string, fields?: Omit<NewDataset, keyof Named>, files?: Selection): Promise<Dataset>;
}

export function datasetOperations(context: Context): DatasetOperations {
  /** A mistyped key selects nothing, so the query's warnings are passed on before its files are taken. */
  const warnOf = async (registry: RegistryApi, files: Selection | undefined): Promise<void> => {
    if (!files || !('query' in files)) return;
    const { query, ...options } = files;
    (await registry.explain(query, options)).warnings.forEach(context.warn);
  };
  const run = <T>(action: (datasets: Datasets) => Promise<T>, files?: Selection): Promise<T> =>
    withRegistry(context, (registry) => warnOf(registry, files).then(() => action(registry.datasets)));
  return {
    list: (namespace) => listAll(context, ({ datasets }, page) => datasets.list({ ...page, namespace })),
    show: async (did) => existing(await run((datasets) => datasets.get(did)), `dataset ${did}`, 'dataset list'),
    create: (did, fields, files) => run((datasets) => datasets.create({ ...namedOf(did), ...fields }, files), files),
    update: (did, change) => run((datasets) => datasets.update(did, change)),
    remove: (did) => run((datasets) => datasets.remove(did)),
    addFiles: (did, files) => run((datasets) => datasets.addFiles(did, files), files),
    removeFiles: (did, files) => run((datasets) => datasets.removeFiles(did, files), files),
    addSubset: (did, subset) => run((datasets) => datasets.addSubset(did, subset)),
    removeSubset: (did, subset) => run((datasets) => datasets.removeSubset(did, subset)),
  };
}
