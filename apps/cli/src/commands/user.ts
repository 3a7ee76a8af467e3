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
    .argument('<name>')
    .option('--admin', 'may write anywhere, and manage users')
    .option('--password-stdin', 'read a password from standard input')
    .option('--full-name <text>')
    .option('--email <address>')
    .option('--auid <subject>', 'the subject by which a token issuer knows this user')
    .option('--dn <subject>', "a certificate's subject; may be repeated", repeatable);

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
  .argument('<name>')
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
  .option('--no-admin', 'take those rights away')
  .option('--no-password', 'remove the password')
  .runs(async (cadastre, name: string, options: Options) => {
    const change = await changeOf(options);
    done(options, await cadastre.user.update(name, change), `Updated ${name}.`);
  });

const remove = registryCommand('remove', 'Remove a user who owns nothing', ['user remove guest'])
  .argument('<name>')
  .runs(async (cadastre, name: string, options: Options) => {
    await cadastre.user.remove(name);
    done(options, { removed: name }, `Removed ${name}.`);
  });

export const user = group('user', 'Manage who can sign in', [list, show, add, update, remove]);
