import type { LogoutOptions } from '@cadastre/operations/remote/sign-in';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type Common, print, report } from '../io.ts';

interface Options extends Common {
  readonly passwordStdin?: boolean;
  readonly tokenStdin?: boolean;
  readonly sso?: boolean;
  readonly cert?: string;
  readonly key?: string;
  readonly printToken?: boolean;
}

export const login = command('login', 'Sign in to a server, for commands with --server', [
  'login analyst --server https://catalog.example.org',
  'login --sso --server https://catalog.example.org',
  'login --cert /tmp/x509up_u1000 --server https://catalog.example.org',
])
  .withServerOption()
  .argument('[user]', 'with a password, by default your name on this machine')
  .addOption(
    new Option('--password-stdin', 'read the password from standard input').conflicts(['tokenStdin', 'sso', 'cert']),
  )
  .addOption(new Option('--token-stdin', "read a token of the server's OpenID issuer").conflicts(['sso', 'cert']))
  .addOption(new Option('--sso', 'sign in through a browser').conflicts('cert'))
  .option('--cert <file>', 'sign in with a certificate or proxy, in PEM')
  .option('--key <file>', "the certificate's key, if it is in another file")
  .option('--print-token', 'print the token, for CADASTRE_TOKEN, and do not save it')
  .runs(async (cadastre, named: string | undefined, options: Options) => {
    const { askPassword, secretFromStdin } = await import('../stdin.ts');
    const { sso, cert, key, json, printToken } = options;
    const { file, ...issued } = await cadastre.login({
      user: named,
      password: (user) => (options.passwordStdin ? secretFromStdin('password') : askPassword(`Password of ${user}: `)),
      token: options.tokenStdin ? await secretFromStdin('token') : undefined,
      sso,
      cert,
      key,
      save: !printToken,
    });
    if (printToken) return json ? report(options, issued, () => []) : print(`${issued.token}\n`);
    const { server, user, expires } = issued;
    report(options, { server, user, expires }, () => [
      `Signed in to ${server} as ${user}, until ${new Date(expires * 1000).toISOString().slice(0, 16)}Z. The token is in ${file}.`,
    ]);
  });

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
