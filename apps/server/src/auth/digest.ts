import { createHash, randomBytes } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import { HttpError } from '../errors.ts';
import type { Auth } from './auth.ts';
import { isSameSecret } from './callers.ts';
import { wrongPassword } from './passwords.ts';
import { now, type Tokens } from './tokens.ts';

const NONCE_SECONDS = 60;

const md5 = (...parts: (string | undefined)[]): string => createHash('md5').update(parts.join(':')).digest('hex');

/** A nonce carries its own signature and expiry, so that asking for one stores nothing. */
function challenge(realm: string, tokens: Tokens, isStale = false): Record<string, string> {
  const body = `${Math.ceil(now() + NONCE_SECONDS)}.${randomBytes(12).toString('hex')}`;
  const nonce = `${body}.${tokens.hmac('nonce', body)}`;
  return {
    'www-authenticate': `Digest realm="${realm}", nonce="${nonce}", algorithm=MD5, qop="auth"${isStale ? ', stale=true' : ''}`,
  };
}

function isLive(nonce: string, tokens: Tokens): boolean {
  const [, body = '', expires = '', signature = ''] = /^((\d+)\.\w+)\.([\w-]+)$/.exec(nonce) ?? [];
  return Number(expires) > now() && isSameSecret(signature, tokens.hmac('nonce', body));
}

function answerIn(header = ''): Partial<Record<string, string>> {
  if (!/^digest /i.test(header) || header.length > 2000) return {};
  const pairs = [...header.slice(7).matchAll(/(\w+)=(?:"((?:[^"\\]|\\.)*)"|([^\s,]*))/g)];
  return Object.fromEntries(
    pairs.map(([, key = '', quoted, bare]) => [key.toLowerCase(), quoted?.replace(/\\(.)/g, '$1') ?? bare]),
  );
}

/** RFC 2617, with each nonce good for one sign-in. */
export async function digestUser(request: FastifyRequest, auth: Auth): Promise<{ user: string }> {
  const { settings, tokens, registry, attempts } = auth;
  const realm = settings.digest?.realm;
  if (!realm) {
    // MetaCat's client comes here after any refusal of a password, and shows only this reply.
    throw new HttpError(
      'unauthenticated',
      'The name or password is wrong, or too many attempts failed. (HTTP digest is off.)',
    );
  }
  const { username: user, nonce = '', uri, response = '', qop, nc, cnonce } = answerIn(request.headers.authorization);
  if (!user) throw new HttpError('unauthenticated', 'Answer the digest challenge.', challenge(realm, tokens));
  const used = (): HttpError =>
    new HttpError(
      'unauthenticated',
      'The nonce is old or was used. Answer the new one.',
      challenge(realm, tokens, true),
    );
  if (!isLive(nonce, tokens)) throw used();
  const isRight = await attempts.check(request.ip, user, async () => {
    const { digest = {} } = (await registry.identities.credentials(user)) ?? {};
    const secret = Object.hasOwn(digest, realm) ? digest[realm] : undefined;
    const isExpected = isSameSecret(response, md5(secret, nonce, nc, cnonce, qop, md5(request.method, uri)));
    // A proxy may have taken a prefix off the path.
    return isExpected && Boolean(secret) && qop === 'auth' && Boolean(uri?.endsWith(request.url));
  });
  if (!isRight) throw wrongPassword(challenge(realm, tokens));
  if (!(await registry.shared.putIfAbsent(`auth:nonce:${nonce}`, 'used', 10 * NONCE_SECONDS))) throw used();
  return { user };
}
