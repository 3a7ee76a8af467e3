import type { CategoryChange } from '@cadastre/registry/inputs';
import type { Command } from 'commander';
import { group } from '../command.ts';
import {
  type OwnerOptions,
  ownerOf,
  type RegistryOptions,
  registryCommand,
  rulesOption,
  withOwnerOptions,
} from '../registry/options.ts';
import { done, ownerText, showList, showRecord } from '../registry/print.ts';
import { withRegistry } from '../registry-access.ts';

interface Options extends RegistryOptions, OwnerOptions {
  readonly definitions?: string;
  readonly restricted?: boolean;
}

const about = (name: string, summary: string, example: string): Command =>
  registryCommand(name, summary, [`category ${name} ${example}`]).argument(
    '<path>',
    'such as core or core.beam; . is the root',
  );

const withFields = (target: Command): Command =>
  withOwnerOptions(target)
    .option('--definitions <json>', 'a rule for each name, as JSON or a JSON file')
    .option('--restricted', 'refuse names that it does not define');

async function changeOf(options: Options): Promise<CategoryChange> {
  return {
    ...ownerOf(options),
    restricted: options.restricted,
    definitions: await rulesOption(options.definitions, '--definitions'),
  };
}

const list = registryCommand('list', 'List the categories', ['category list']).action((options: Options) =>
  withRegistry(options, ({ categories }) =>
    showList(
      options,
      (page) => categories.list(page),
      {
        Category: ({ path }) => path,
        Owner: ownerText,
        Rules: ({ definitions }) => Object.keys(definitions).length,
        Restricted: ({ restricted }) => (restricted ? 'yes' : 'no'),
        Description: ({ description }) => description,
      },
      'There is no category, so any metadata is taken.',
    ),
  ),
);

const show = about('show', 'Show a category with its rules', 'core').action(async (path: string, options: Options) =>
  showRecord(
    options,
    await withRegistry(options, ({ categories }) => categories.get(path)),
    `category ${path}`,
    'category list',
  ),
);

const create = withFields(
  about('create', 'Make a category', `core --definitions '{"run": {"type": "int", "min": 1, "required": true}}'`),
).action(async (path: string, options: Options) => {
  const category = { path, ...(await changeOf(options)) };
  done(
    options,
    await withRegistry(options, ({ categories }) => categories.create(category), { create: true }),
    `Created ${path}.`,
  );
});

const update = withFields(
  about('update', 'Change a category; --definitions replaces all its rules', 'core --definitions core.json'),
)
  .option('--no-restricted', 'take other names too')
  .action(async (path: string, options: Options) => {
    const change = await changeOf(options);
    done(options, await withRegistry(options, ({ categories }) => categories.update(path, change)), `Updated ${path}.`);
  });

const remove = about('remove', 'Remove a category; the metadata stays', 'core').action(
  async (path: string, options: Options) => {
    await withRegistry(options, ({ categories }) => categories.remove(path));
    done(options, { removed: path }, `Removed ${path}.`);
  },
);

export const category = group('category', 'Set rules for metadata', [list, show, create, update, remove]);
