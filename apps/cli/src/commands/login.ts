import { userInfo } from 'node:os';
import type { Connection, ConnectOptions } from '@cadastre/client/connection';
import type { SavedToken } from '@cadastre/client/saved-tokens';
import { InputError } from '@cadastre/core/errors';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type Common, note, print, report, warn } from '../io.ts';
import { askPassword, secretFromStdin } from '../secrets.ts';
import { requireServer, type ServerOption, withServerOption } from '../server-access.ts';

interface Options extends Common, ServerOption {
  readonly passwordStdin?: boolean;
  readonly tokenStdin?: boolean;
  readonly sso?: boolean;
  readonly cert?: string;
  readonly key?: string;
  readonly printToken?: boolean;
}

async function certificateOf({ cert, key }: Options, url: string): Promise<ConnectOptions['tls']> {
  if (!cert && key) throw new InputError('Give --cert with --key.');
  if (!cert) return undefined;
  if (!/^https:/i.test(url)) throw new InputError('A certificate needs a server with an https URL.');
  const [{ readText }, { createSecureContext }] = await Promise.all([
    import('@cadastre/system/files'),
    import('node:tls'),
  ]);
  const tls = { cert: readText(cert), key: readText(key ?? cert) };
  try {
    createSecureContext(tls);
  } catch {
    throw new InputError(`${cert} cannot be used. Give a certificate and its unencrypted key in PEM, or a proxy file.`);
  }
  return tls;
}

async function attemptOf(connection: Connection, named: string | undefined, options: Options): Promise<object> {
  if (options.cert) return { user: named, certificate: true };
  if (options.tokenStdin) return { user: named, token: (await secretFromStdin('token')).trim() };
  if (options.sso) {
    const { codeFromBrowser } = await import('@cadastre/client/browser-sign-in');
    return codeFromBrowser(connection, (url) => note(`Open this in a browser on this machine:\n${url}`));
  }
  const user = named ?? userInfo().username;
  return {
    user,
    password: await (options.passwordStdin ? secretFromStdin('password') : askPassword(`Password of ${user}: `)),
  };
}

export const login = withServerOption(
  command('login', 'Sign in to a server, for commands with --server', [
    'login analyst --server https://catalog.example.org',
    'login --sso --server https://catalog.example.org',
    'login --cert /tmp/x509up_u1000 --server https://catalog.example.org',
  ]),
)
  .argument('[user]', 'with a password, by default your name on this machine')
  .addOption(
    new Option('--password-stdin', 'read the password from standard input').conflicts(['tokenStdin', 'sso', 'cert']),
  )
  .addOption(new Option('--token-stdin', "read a token of the server's OpenID issuer").conflicts(['sso', 'cert']))
  .addOption(new Option('--sso', 'sign in through a browser').conflicts('cert'))
  .option('--cert <file>', 'sign in with a certificate or proxy, in PEM')
  .option('--key <file>', "the certificate's key, if it is in another file")
  .option('--print-token', 'print the token, for CADASTRE_TOKEN, and do not save it')
  .action(async (named: string | undefined, options: Options) => {
    const [{ Connection }, { saveToken, tokenFile }, { isLoopback }] = await Promise.all([
      import('@cadastre/client/connection'),
      import('@cadastre/client/saved-tokens'),
      import('@cadastre/client/address'),
    ]);
    const url = requireServer(options);
    const connection = new Connection(url, { tls: await certificateOf(options, url) });
    const server = connection.url;
    if (server.startsWith('http:') && !isLoopback(new URL(server).hostname)) {
      warn(`${server} is not https, so what you sign in with crosses the network in clear.`);
    }
    const body = await attemptOf(connection, named, options);
    const issued = await connection.json<SavedToken>('POST', 'auth/login', { body }).finally(() => connection.close());
    const { user, token, expires } = issued;
    if (options.printToken) {
      if (options.json) report(options, { server, ...issued }, () => []);
      else print(`${token}\n`);
      return;
    }
    saveToken(server, issued);
    report(options, { server, user, expires }, () => [
      `Signed in to ${server} as ${user}, until ${new Date(expires * 1000).toISOString().slice(0, 16)}Z. The token is in ${tokenFile()}.`,
    ]);
  });
