import { few } from '@cadastre/core/text';
import { group } from '../command.ts';
import type { Common } from '../io.ts';
import { commaList } from '../option-values.ts';
import { registryCommand } from '../registry/options.ts';
import { done, showList, showRecord } from '../registry/print.ts';

interface Options extends Common {
  readonly description?: string;
  readonly add?: string[];
  readonly remove?: string[];
}

const list = registryCommand('list', 'List the roles', ['role list']).runs(async (cadastre, options: Options) =>
  showList(
    options,
    await cadastre.role.list(),
    {
      Role: ({ name }) => name,
      Members: ({ members }) => few(members),
      Description: ({ description }) => description,
    },
    'There is no role. Add one with: cadastre role add NAME',
  ),
);

const show = registryCommand('show', 'Show a role', ['role show production'])
  .argument('<name>', 'the name of the role')
  .runs(async (cadastre, name: string, options: Options) => showRecord(options, await cadastre.role.show(name)));

const add = registryCommand('add', 'Add a role', ['role add production operator'])
  .argument('<name>', 'the name of the role')
  .argument('[members...]', 'the users who have the role')
  .option('--description <text>', 'a description of the role')
  .runs(async (cadastre, name: string, members: string[], { description, ...options }: Options) => {
    done(options, await cadastre.role.add(name, { members, description }), `Added ${name}.`);
  });

const update = registryCommand('update', "Change a role's members", [
  'role update production --add analyst --remove guest',
])
  .argument('<name>', 'the name of the role')
  .option('--add <users>', 'the users to add, separated by commas', commaList)
  .option('--remove <users>', 'the users to remove, separated by commas', commaList)
  .option('--description <text>', 'a description of the role')
  .runs(async (cadastre, name: string, { description, add, remove, ...options }: Options) => {
    done(options, await cadastre.role.update(name, { description, add, remove }), `Updated ${name}.`);
  });

const remove = registryCommand('remove', 'Remove a role that owns nothing', ['role remove production'])
  .argument('<name>', 'the name of the role')
  .runs(async (cadastre, name: string, options: Options) => {
    await cadastre.role.remove(name);
    done(options, { removed: name }, `Removed ${name}.`);
  });

export const role = group('role', 'Manage roles, which let several users share ownership', [
  list,
  show,
  add,
  update,
  remove,
]);
