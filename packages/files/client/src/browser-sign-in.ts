import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { InputError } from '@cadastre/core/errors';
import type { Connection } from './connection.ts';

const WAIT_MINUTES = 5;

/** Has a browser on this machine sign in at the server's issuer, and gives what `auth/login` then takes (RFC 8252). */
export async function codeFromBrowser(
  connection: Connection,
  show: (url: string) => void,
): Promise<{ code: string; verifier: string }> {
  const { methods } = await connection.json<{ methods: { oidc: boolean } }>('GET', 'auth/me');
  if (!methods.oidc) throw new InputError(`${connection.url} has no single sign-on. Sign in with a password.`);
  const verifier = randomBytes(32).toString('base64url');
  const challenge = createHash('sha256').update(verifier).digest('base64url');
  const listener = createServer();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  show(`${connection.url}/api/auth/oidc/start?port=${(listener.address() as AddressInfo).port}&challenge=${challenge}`);
  try {
    return await new Promise((resolve, reject) => {
      const late = new InputError(`Nobody signed in within ${WAIT_MINUTES} minutes. Try again.`);
      setTimeout(() => reject(late), WAIT_MINUTES * 60_000).unref();
      listener.on('request', ({ url = '' }, response) => {
        if (url === '/?failed') {
          const failed = new InputError('The single sign-on failed. Your browser shows the reason.');
          response.writeHead(303, { location: `${connection.url}/#/sign-in?failed=true` }).end(() => reject(failed));
          return;
        }
        const code = /^\/\?code=([\w-]+)$/.exec(url)?.[1];
        response.writeHead(code ? 200 : 404, { 'content-type': 'text/plain' });
        response.end(
          code && 'You can close this page and go back to the terminal.',
          () => code && resolve({ code, verifier }),
        );
      });
    });
  } finally {
    listener.close().closeAllConnections();
  }
}
