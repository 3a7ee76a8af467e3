import { clipped, count } from '@cadastre/core/text';
import type { DatasetChange } from '@cadastre/registry/inputs';
import { didOf } from '@cadastre/registry/model';
import { group, type Subcommand } from '../command.ts';
import type { Common } from '../io.ts';
import {
  type MetadataOptions,
  metadataChangeOf,
  registryCommand,
  rulesOption,
  type SelectionOptions,
  selectionOf,
  withMetadataOptions,
  withSelection,
} from '../registry/options.ts';
import { done, showList, showRecord } from '../registry/print.ts';

interface Options extends Common, MetadataOptions, SelectionOptions {
  readonly description?: string;
  readonly frozen?: boolean;
  readonly monotonic?: boolean;
  readonly requirements?: string;
}

const about = (name: string, summary: string, example: string): Subcommand =>
  registryCommand(name, summary, [`dataset ${name} ${example}`]).argument(
    '<dataset>',
    'the dataset, as namespace:name',
  );

const withFields = (target: Subcommand): Subcommand =>
  target
    .option('--description <text>', 'a description of the dataset')
    .option('--frozen', 'forbid adding or removing files and subsets')
    .option('--monotonic', 'forbid removing files and subsets, but allow adding them')
    .option(
      '--requirements <json>',
      "rules that the metadata of the dataset's files must meet, as JSON or a JSON file",
    );

async function changeOf(options: Options): Promise<DatasetChange> {
  const { description, frozen, monotonic } = options;
  const file_meta_requirements = await rulesOption(options.requirements, '--requirements');
  return { description, frozen, monotonic, file_meta_requirements, ...(await metadataChangeOf(options)) };
}

const list = registryCommand('list', 'List the datasets', ['dataset list lab'])
  .argument('[namespace]', "list only this namespace's datasets")
  .runs(async (cadastre, namespace: string | undefined, options: Options) =>
    showList(
      options,
      await cadastre.dataset.list(namespace),
      {
        Dataset: didOf,
        Files: ({ file_count }) => file_count,
        Flags: (one) => (['frozen', 'monotonic'] as const).filter((flag) => one[flag]).join(', '),
        Description: ({ description }) => clipped(description ?? '', 60),
      },
      'There is no dataset. Make one with: cadastre dataset create namespace:name',
    ),
  );

const show = about('show', 'Show a dataset', 'lab:raw').runs(async (cadastre, did: string, options: Options) =>
  showRecord(options, await cadastre.dataset.show(did)),
);

const create = withMetadataOptions(
  withFields(
    withSelection(about('create', 'Create a dataset', `lab:good --query 'files where core.quality = good' --frozen`)),
  ),
).runs(async (cadastre, did: string, specs: string[], options: Options) => {
  const { unset, replace, ...fields } = await changeOf(options);
  const files = specs.length || options.query !== undefined ? selectionOf(specs, options) : undefined;
  const made = await cadastre.dataset.create(did, fields, files);
  done(options, made, `Created ${did}, with ${count(made.file_count, 'file')}.`);
});

const update = withMetadataOptions(
  withFields(about('update', "Change a dataset's metadata, flags or requirements", 'lab:good --no-frozen')),
  true,
)
  .option('--no-frozen', 'clear the frozen flag')
  .option('--no-monotonic', 'clear the monotonic flag')
  .runs(async (cadastre, did: string, options: Options) => {
    const change = await changeOf(options);
    done(options, await cadastre.dataset.update(did, change), `Updated ${did}.`);
  });

const remove = about('remove', 'Remove a dataset, but keep its files and subsets', 'lab:good').runs(
  async (cadastre, did: string, options: Options) => {
    await cadastre.dataset.remove(did);
    done(options, { removed: did }, `Removed ${did}.`);
  },
);

const addFiles = withSelection(about('add-files', 'Add files to a dataset', 'lab:good lab:run7.root')).runs(
  async (cadastre, did: string, specs: string[], options: Options) => {
    const added = await cadastre.dataset.addFiles(did, selectionOf(specs, options));
    done(options, { added }, `Added ${count(added, 'file')} to ${did}.`);
  },
);

const removeFiles = withSelection(about('remove-files', 'Take files out of a dataset', 'lab:good lab:run7.root')).runs(
  async (cadastre, did: string, specs: string[], options: Options) => {
    const removed = await cadastre.dataset.removeFiles(did, selectionOf(specs, options));
    done(options, { removed }, `Took ${count(removed, 'file')} out of ${did}.`);
  },
);

const subsets = (['add', 'remove'] as const).map((verb) =>
  about(
    `${verb}-subset`,
    verb === 'add' ? 'Put one dataset inside another' : 'Take a subset out of a dataset',
    'lab:all lab:good',
  )
    .argument('<subset>', 'the dataset inside it, as namespace:name')
    .runs(async (cadastre, did: string, subset: string, options: Options) => {
      await cadastre.dataset[`${verb}Subset`](did, subset);
      done(
        options,
        { dataset: did, subset },
        `${subset} is ${verb === 'add' ? 'now' : 'no longer'} a subset of ${did}.`,
      );
    }),
);

export const dataset = group('dataset', "Manage datasets, which are named sets of the registry's files", [
  list,
  show,
  create,
  update,
  remove,
  addFiles,
  removeFiles,
  ...subsets,
]);
