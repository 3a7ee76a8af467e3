import { InputError } from '@cadastre/core/errors';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';
import { requireServer, type ServerOption, withConnection, withServerOption } from '../server-access.ts';

interface Options extends Common, ServerOption {
  readonly all?: boolean;
  readonly user?: string;
}

export const logout = withServerOption(
  command('logout', "Revoke your token, or all of a user's", [
    'logout --server https://catalog.example.org',
    'logout --user analyst --server https://catalog.example.org',
  ]),
)
  .option('--all', 'revoke all your tokens, on every machine')
  .addOption(new Option('--user <name>', 'revoke all the tokens of this user (admins)').conflicts('all'))
  .action(async (options: Options) => {
    const { savedToken, saveToken } = await import('@cadastre/client/saved-tokens');
    await withConnection(requireServer(options), async (connection) => {
      const server = connection.url;
      let revoked = options.user;
      if (options.all) {
        revoked = (await connection.json<{ user: { name: string } | null }>('GET', 'auth/me')).user?.name;
        if (!revoked) throw new InputError(`You are not signed in. Run "cadastre login --server ${server}" first.`);
      }
      if (revoked === undefined) await connection.json('POST', 'auth/logout');
      else await connection.json('DELETE', 'user/tokens', { query: { name: revoked } });
      const saved = savedToken(server);
      if (saved && (revoked === undefined ? !process.env.CADASTRE_TOKEN : saved.user === revoked))
        saveToken(server, undefined);
      report(options, { server, revoked: revoked ?? null }, () => [
        revoked === undefined ? `Signed out of ${server}.` : `Revoked every token of ${revoked} at ${server}.`,
      ]);
    });
  });
