import type { LogoutOptions } from '@cadastre/operations/remote/sign-in';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';

export const logout = command('logout', "Revoke your token, or all of a user's", [
  'logout --server https://catalog.example.org',
  'logout --user analyst --server https://catalog.example.org',
])
  .withServerOption()
  .option('--all', 'revoke all your tokens, on every machine')
  .addOption(new Option('--user <name>', 'revoke all the tokens of this user (admins)').conflicts('all'))
  .runs(async (cadastre, options: Common & LogoutOptions) => {
    const { server, revoked } = await cadastre.logout(options);
    report(options, { server, revoked }, () => [
      revoked === null ? `Signed out of ${server}.` : `Revoked every token of ${revoked} at ${server}.`,
    ]);
  });
