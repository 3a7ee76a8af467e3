import { few } from '@cadastre/core/text';
import { commaList, group } from '../command.ts';
import { type RegistryOptions, registryCommand } from '../registry/options.ts';
import { done, showList, showRecord } from '../registry/print.ts';
import { withRegistry } from '../registry-access.ts';

interface Options extends RegistryOptions {
  readonly description?: string;
  readonly add?: string[];
  readonly remove?: string[];
}

const list = registryCommand('list', 'List the roles', ['role list']).action((options: Options) =>
  withRegistry(options, ({ roles }) =>
    showList(
      options,
      (page) => roles.list(page),
      {
        Role: ({ name }) => name,
        Members: ({ members }) => few(members),
        Description: ({ description }) => description,
      },
      'There is no role. Add one with: cadastre role add NAME',
    ),
  ),
);

const show = registryCommand('show', 'Show a role', ['role show production'])
  .argument('<name>')
  .action(async (name: string, options: Options) =>
    showRecord(options, await withRegistry(options, ({ roles }) => roles.get(name)), `role ${name}`, 'role list'),
  );

const add = registryCommand('add', 'Add a role', ['role add production operator'])
  .argument('<name>')
  .argument('[members...]')
  .option('--description <text>', 'what it is for')
  .action(async (name: string, members: string[], { description, ...options }: Options) => {
    done(
      options,
      await withRegistry(options, ({ roles }) => roles.create({ name, members, description }), { create: true }),
      `Added ${name}.`,
    );
  });

const update = registryCommand('update', "Change a role's members", [
  'role update production --add analyst --remove guest',
])
  .argument('<name>')
  .option('--add <users>', 'new members, with commas', commaList)
  .option('--remove <users>', 'members who leave, with commas', commaList)
  .option('--description <text>', 'what it is for')
  .action(async (name: string, { description, add, remove, ...options }: Options) => {
    done(
      options,
      await withRegistry(options, ({ roles }) => roles.update(name, { description, add, remove })),
      `Updated ${name}.`,
    );
  });

const remove = registryCommand('remove', 'Remove a role that owns nothing', ['role remove production'])
  .argument('<name>')
  .action(async (name: string, options: Options) => {
    await withRegistry(options, ({ roles }) => roles.remove(name));
    done(options, { removed: name }, `Removed ${name}.`);
  });

export const role = group('role', 'Group users, to own things together', [list, show, add, update, remove]);
