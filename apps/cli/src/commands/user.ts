import type { UserChange } from '@cadastre/registry/inputs';
import { group, type Subcommand } from '../command.ts';
import type { Common } from '../io.ts';
import { repeatable } from '../option-values.ts';
import { registryCommand } from '../registry/options.ts';
import { done, showList, showRecord } from '../registry/print.ts';

interface Options extends Common {
  readonly admin?: boolean;
  readonly fullName?: string;
  readonly email?: string;
  readonly auid?: string;
  readonly dn?: string[];
  readonly passwordStdin?: boolean;
  readonly password?: boolean;
}

const withFields = (target: Subcommand): Subcommand =>
  target
    .argument('<name>', 'the name that the user signs in with')
    .option('--admin', 'let the user write to any namespace and manage other users')
    .option('--password-stdin', "read the user's password from standard input")
    .option('--full-name <text>', "the user's full name")
    .option('--email <address>', "the user's email address")
    .option('--auid <subject>', "the subject that identifies the user in an OpenID issuer's tokens")
    .option(
      '--dn <subject>',
      'the subject of a certificate that the user may sign in with; may be repeated',
      repeatable,
    );

async function changeOf({ admin, fullName, email, auid, dn, passwordStdin, password }: Options): Promise<UserChange> {
  const secret = passwordStdin ? await (await import('../stdin.ts')).secretFromStdin('password') : undefined;
  return { admin, full_name: fullName, email, auid, dns: dn, password: password === false ? null : secret };
}

const list = registryCommand('list', 'List the users', ['user list']).runs(async (cadastre, options: Options) =>
  showList(
    options,
    await cadastre.user.list(),
    {
      User: ({ name }) => name,
      Name: ({ full_name }) => full_name,
      Admin: ({ admin }) => (admin ? 'yes' : ''),
      Roles: ({ roles }) => roles.join(', '),
    },
    'There is no user. Add one with: cadastre user add NAME --admin --password-stdin',
  ),
);

const show = registryCommand('show', 'Show a user', ['user show operator'])
  .argument('<name>', 'the name that the user signs in with')
  .runs(async (cadastre, name: string, options: Options) => showRecord(options, await cadastre.user.show(name)));

const add = withFields(
  registryCommand('add', 'Add a user', ['user add operator --admin --password-stdin < password.txt']),
).runs(async (cadastre, name: string, options: Options) => {
  const fields = await changeOf(options);
  const added = await cadastre.user.add(name, fields);
  done(options, added, `Added ${name}${options.passwordStdin ? '' : ', with no password'}.`);
});

const update = withFields(
  registryCommand('update', "Change a user's password, rights or identities", [
    'user update operator --password-stdin < password.txt',
  ]),
)
  .option('--no-admin', "take away the user's admin rights")
  .option('--no-password', 'remove the password')
  .runs(async (cadastre, name: string, options: Options) => {
    const change = await changeOf(options);
    done(options, await cadastre.user.update(name, change), `Updated ${name}.`);
  });

const remove = registryCommand('remove', 'Remove a user who owns nothing', ['user remove guest'])
  .argument('<name>', 'the name that the user signs in with')
  .runs(async (cadastre, name: string, options: Options) => {
    await cadastre.user.remove(name);
    done(options, { removed: name }, `Removed ${name}.`);
  });

export const user = group('user', 'Manage the users who can sign in to a server', [list, show, add, update, remove]);
