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
  .argument('[user]', 'the user to sign in as with a password; by default your user name on this machine')
  .addOption(
    new Option('--password-stdin', 'read the password from standard input').conflicts(['tokenStdin', 'sso', 'cert']),
  )
  .addOption(
    new Option('--token-stdin', "read a token from the server's OpenID issuer on standard input").conflicts([
      'sso',
      'cert',
    ]),
  )
  .addOption(new Option('--sso', 'sign in through a browser').conflicts('cert'))
  .option('--cert <file>', 'sign in with the X.509 certificate or proxy certificate in this PEM file')
  .option('--key <file>', "the certificate's private key, if it is in a separate file")
  .option('--print-token', 'print the token for use in CADASTRE_TOKEN, instead of saving it')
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

export const logout = command('logout', "Sign out of a server, or revoke all of a user's tokens", [
  'logout --server https://catalog.example.org',
  'logout --user analyst --server https://catalog.example.org',
])
  .withServerOption()
  .option('--all', 'revoke all your tokens, on every machine')
  .addOption(
    new Option('--user <name>', 'revoke all the tokens of this user, which only an admin may do').conflicts('all'),
  )
  .runs(async (cadastre, options: Common & LogoutOptions) => {
    const { server, revoked } = await cadastre.logout(options);
    report(options, { server, revoked }, () => [
      revoked === null ? `Signed out of ${server}.` : `Revoked every token of ${revoked} at ${server}.`,
    ]);
  });
