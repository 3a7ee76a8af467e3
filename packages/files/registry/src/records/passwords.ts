import { createHash, randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { Semaphore } from '@cadastre/system/semaphore';
import type { Credentials } from '../api.ts';

/** One of the settings that OWASP recommends: 32 MB, three passes. Each hash names its own. */
const COST = { N: 2 ** 15, r: 8, p: 3 };
/** One at a time, so that a burst of sign-ins leaves Node's threads to the store. */
const hashing = new Semaphore(1);

function derive(password: string, salt: Buffer, cost: typeof COST): Promise<Buffer> {
  return hashing.during(
    () =>
      new Promise((resolve, reject) => {
        scrypt(password.normalize('NFC'), salt, 32, { ...cost, maxmem: 2 ** 28 }, (error, key) =>
          error ? reject(error) : resolve(key),
        );
      }),
  );
}

const digestOf = (user: string, realm: string, password: string): Buffer =>
  createHash('md5').update(`${user}:${realm}:${password}`).digest();
const isSame = (a: Buffer, b: Buffer): boolean => a.length === b.length && timingSafeEqual(a, b);

/** The weak digest form is kept only where the server offers digest. */
export async function credentialsFor(user: string, password: string, realm?: string): Promise<Credentials> {
  const salt = randomBytes(16);
  const hash = [
    'scrypt',
    COST.N,
    COST.r,
    COST.p,
    salt.toString('base64url'),
    (await derive(password, salt, COST)).toString('base64url'),
  ];
  return {
    password: hash.join('$'),
    ...(realm !== undefined && { digest: { [realm]: digestOf(user, realm, password).toString('hex') } }),
  };
}

export async function isPassword(
  user: string,
  password: string,
  { password: hash, digest = {} }: Credentials = {},
): Promise<boolean> {
  const [, N = COST.N, r = COST.r, p = COST.p, salt = '', key = ''] = hash?.split('$') ?? [];
  const derived = await derive(password, Buffer.from(salt, 'base64url'), { N: Number(N), r: Number(r), p: Number(p) });
  if (password === '') return false;
  if (hash) return isSame(derived, Buffer.from(key, 'base64url'));
  // A user who came from MetaCat has only this, until the password is next set.
  return Object.entries(digest).some(([realm, stored]) =>
    isSame(digestOf(user, realm, password), Buffer.from(stored, 'hex')),
  );
}
