import type { CategoryChange } from '@cadastre/registry/inputs';
import { group, type Subcommand } from '../command.ts';
import type { Common } from '../io.ts';
import { type OwnerOptions, ownerOf, registryCommand, rulesOption, withOwnerOptions } from '../registry/options.ts';
import { done, ownerText, showList, showRecord } from '../registry/print.ts';

interface Options extends Common, OwnerOptions {
  readonly definitions?: string;
  readonly restricted?: boolean;
}

const about = (name: string, summary: string, example: string): Subcommand =>
  registryCommand(name, summary, [`category ${name} ${example}`]).argument(
    '<category>',
    'the path of a category, such as core or core.beam; "." is the root',
  );

const withFields = (target: Subcommand): Subcommand =>
  withOwnerOptions(target)
    .option('--definitions <json>', 'the rule for each metadata key in the category, as JSON or a JSON file')
    .option('--restricted', 'refuse metadata keys that the category does not define');

async function changeOf(options: Options): Promise<CategoryChange> {
  return {
    ...ownerOf(options),
    restricted: options.restricted,
    definitions: await rulesOption(options.definitions, '--definitions'),
  };
}

const list = registryCommand('list', 'List the categories', ['category list']).runs(
  async (cadastre, options: Options) =>
    showList(
      options,
      await cadastre.category.list(),
      {
        Category: ({ path }) => path,
        Owner: ownerText,
        Rules: ({ definitions }) => Object.keys(definitions).length,
        Restricted: ({ restricted }) => (restricted ? 'yes' : 'no'),
        Description: ({ description }) => description,
      },
      'There is no category, so any metadata is taken.',
    ),
);

const show = about('show', 'Show a category with its rules', 'core').runs(
  async (cadastre, path: string, options: Options) => showRecord(options, await cadastre.category.show(path)),
);

const create = withFields(
  about('create', 'Create a category', `core --definitions '{"run": {"type": "int", "min": 1, "required": true}}'`),
).runs(async (cadastre, path: string, options: Options) => {
  const fields = await changeOf(options);
  done(options, await cadastre.category.create(path, fields), `Created ${path}.`);
});

const update = withFields(
  about('update', 'Change a category; --definitions replaces all its rules', 'core --definitions core.json'),
)
  .option('--no-restricted', 'accept metadata keys that the category does not define')
  .runs(async (cadastre, path: string, options: Options) => {
    const change = await changeOf(options);
    done(options, await cadastre.category.update(path, change), `Updated ${path}.`);
  });

const remove = about('remove', "Remove a category and its rules, but keep the files' metadata", 'core').runs(
  async (cadastre, path: string, options: Options) => {
    await cadastre.category.remove(path);
    done(options, { removed: path }, `Removed ${path}.`);
  },
);

export const category = group('category', "Manage the categories that set rules for files' metadata", [
  list,
  show,
  create,
  update,
  remove,
]);
