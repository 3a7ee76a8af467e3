import { group } from '../command.ts';
import {
  type OwnerOptions,
  ownerOf,
  type RegistryOptions,
  registryCommand,
  withOwnerOptions,
} from '../registry/options.ts';
import { done, ownerText, showList, showRecord } from '../registry/print.ts';
import { withRegistry } from '../registry-access.ts';

type Options = RegistryOptions & OwnerOptions;

const list = registryCommand('list', 'List the namespaces', ['namespace list']).action((options: Options) =>
  withRegistry(options, ({ namespaces }) =>
    showList(
      options,
      (page) => namespaces.list(page),
      { Namespace: ({ name }) => name, Owner: ownerText, Description: ({ description }) => description },
      'There is no namespace. Make one with: cadastre namespace create NAME',
    ),
  ),
);

const show = registryCommand('show', 'Show a namespace, and count what it holds', ['namespace show lab'])
  .argument('<name>')
  .action((name: string, options: Options) =>
    withRegistry(options, async ({ namespaces }) => {
      const found = await namespaces.get(name);
      showRecord(
        options,
        found && { ...found, ...(await namespaces.counts(name)) },
        `namespace ${name}`,
        'namespace list',
      );
    }),
  );

const create = withOwnerOptions(
  registryCommand('create', 'Make a namespace', ['namespace create lab --owner-role production']),
)
  .argument('<name>')
  .action(async (name: string, options: Options) => {
    const made = await withRegistry(options, ({ namespaces }) => namespaces.create({ name, ...ownerOf(options) }), {
      create: true,
    });
    done(options, made, `Created ${name}, owned by ${ownerText(made)}.`);
  });

const update = withOwnerOptions(
  registryCommand('update', "Change a namespace's owner or description", [
    'namespace update lab --owner-role analysis',
  ]),
)
  .argument('<name>')
  .action(async (name: string, options: Options) => {
    done(
      options,
      await withRegistry(options, ({ namespaces }) => namespaces.update(name, ownerOf(options))),
      `Updated ${name}.`,
    );
  });

const remove = registryCommand('remove', 'Remove an empty namespace', ['namespace remove lab'])
  .argument('<name>')
  .action(async (name: string, options: Options) => {
    await withRegistry(options, ({ namespaces }) => namespaces.remove(name));
    done(options, { removed: name }, `Removed ${name}.`);
  });

export const namespace = group('namespace', 'Make namespaces, and say who owns them', [
  list,
  show,
  create,
  update,
  remove,
]);
