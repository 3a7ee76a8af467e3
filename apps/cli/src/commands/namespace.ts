import { group } from '../command.ts';
import type { Common } from '../io.ts';
import { type OwnerOptions, ownerOf, registryCommand, withOwnerOptions } from '../registry/options.ts';
import { done, ownerText, showList, showRecord } from '../registry/print.ts';

type Options = Common & OwnerOptions;

const list = registryCommand('list', 'List the namespaces', ['namespace list']).runs(
  async (cadastre, options: Options) =>
    showList(
      options,
      await cadastre.namespace.list(),
      { Namespace: ({ name }) => name, Owner: ownerText, Description: ({ description }) => description },
      'There is no namespace. Make one with: cadastre namespace create NAME',
    ),
);

const show = registryCommand('show', 'Show a namespace, and count what it holds', ['namespace show lab'])
  .argument('<name>', 'the name of the namespace')
  .runs(async (cadastre, name: string, options: Options) => showRecord(options, await cadastre.namespace.show(name)));

const create = withOwnerOptions(
  registryCommand('create', 'Create a namespace', ['namespace create lab --owner-role production']),
)
  .argument('<name>', 'the name of the namespace')
  .runs(async (cadastre, name: string, options: Options) => {
    const made = await cadastre.namespace.create(name, ownerOf(options));
    done(options, made, `Created ${name}, owned by ${ownerText(made)}.`);
  });

const update = withOwnerOptions(
  registryCommand('update', "Change a namespace's owner or description", [
    'namespace update lab --owner-role analysis',
  ]),
)
  .argument('<name>', 'the name of the namespace')
  .runs(async (cadastre, name: string, options: Options) => {
    done(options, await cadastre.namespace.update(name, ownerOf(options)), `Updated ${name}.`);
  });

const remove = registryCommand('remove', 'Remove an empty namespace', ['namespace remove lab'])
  .argument('<name>', 'the name of the namespace')
  .runs(async (cadastre, name: string, options: Options) => {
    await cadastre.namespace.remove(name);
    done(options, { removed: name }, `Removed ${name}.`);
  });

export const namespace = group('namespace', "Manage the registry's namespaces and their owners", [
  list,
  show,
  create,
  update,
  remove,
]);
