import { createHmac, randomBytes } from 'node:crypto';
import type { Registry } from '@cadastre/registry/api';
import { generationKey } from '@cadastre/registry/records/shared-values';
import { errors, jwtVerify, SignJWT } from 'jose';
import { HttpError } from '../errors.ts';

export const ISSUER = 'cadastre';
const KEY = 'auth:signing-key';
const MOST_REMEMBERED = 10_000;
/** How long another process's change of a password may go unnoticed. */
const RECHECK_MS = 1000;

export interface Claims {
  readonly sub: string;
  readonly exp: number;
  /** A token that was got with another has the same session, and they are revoked together. */
  readonly sid: string;
  /** Changes when the user's password does, and when all their tokens are revoked. */
  readonly stamp: string;
}

/** Who a password, token or certificate has shown the caller to be. */
export interface Identity {
  readonly user: string;
  /** The new token does not outlast this. */
  readonly expires?: number;
  /** Of the token that was shown. Revoking either revokes both. */
  readonly session?: string;
}

export interface Issued {
  readonly user: string;
  readonly token: string;
  readonly expires: number;
}

export const now = (): number => Date.now() / 1000;

export const refusal = (why: string): HttpError => new HttpError('unauthenticated', `${why} Sign in again.`);

/** The server's own tokens. The key and the revocations are in the store, so every server of that store agrees. */
export class Tokens {
  private readonly verified = new Map<string, { claims: Claims; checkedAt: number }>();
  private changes = 0;

  private constructor(
    private readonly registry: Registry,
    private readonly key: Buffer,
    private readonly lifetime: number,
  ) {}

  static async open(registry: Registry, hours: number): Promise<Tokens> {
    await registry.shared.putIfAbsent(KEY, randomBytes(32).toString('hex'));
    const key = Buffer.from((await registry.shared.get(KEY)) as string, 'hex');
    return new Tokens(registry, key, hours * 3600);
  }

  /** A keyed hash, for values that the server hands out and must know again. */
  hmac(purpose: string, value: string): string {
    return createHmac('sha256', this.key).update(`${purpose}\0${value}`).digest('base64url').slice(0, 22);
  }

  async issue(user: string, latest = Infinity, sid = randomBytes(16).toString('hex')): Promise<Issued> {
    const expires = Math.min(Math.ceil(now() + this.lifetime), Math.floor(latest));
    const token = await new SignJWT({ sid, stamp: await this.stampOf(user) })
      .setProtectedHeader({ alg: 'HS256', typ: 'JWT' })
      .setIssuer(ISSUER)
      .setSubject(user)
      .setJti(randomBytes(16).toString('hex'))
      .setIssuedAt()
      .setExpirationTime(expires)
      .sign(this.key);
    return { user, token, expires };
  }

  async verify(token: string): Promise<Claims> {
    const known = this.verified.get(token);
    const claims = known?.claims ?? (await this.read(token));
    if (claims.exp <= now()) throw refusal('The token has expired.');
    const [checkedAt, changes] = [Date.now(), this.changes];
    const isFresh = known !== undefined && checkedAt - known.checkedAt < RECHECK_MS;
    // An embedded store has no other server that could have revoked it.
    if (isFresh && this.registry.store === 'duckdb') return claims;
    if (await this.registry.shared.get(`auth:revoked:${claims.sid}`)) throw refusal('The token was revoked.');
    if (isFresh) return claims;
    const [user, stamp] = await Promise.all([this.registry.identities.user(claims.sub), this.stampOf(claims.sub)]);
    if (!user || stamp !== claims.stamp) throw refusal('The token was revoked.');
    if (this.verified.size >= MOST_REMEMBERED) this.verified.clear();
    if (changes === this.changes) this.verified.set(token, { claims, checkedAt });
    return claims;
  }

  async revoke(session: string, expires: number): Promise<void> {
    const lifetime = Math.max(this.lifetime, expires - now());
    await this.registry.shared.put(`auth:revoked:${session}`, 'yes', Math.ceil(lifetime) + 60);
    this.recheck();
  }

  async revokeAll(user: string): Promise<void> {
    await this.registry.shared.put(generationKey(user), randomBytes(12).toString('hex'));
    this.recheck();
  }

  /** Call after a user has changed. */
  recheck(): void {
    this.changes++;
    this.verified.clear();
  }

  private async stampOf(user: string): Promise<string> {
    const { identities, shared } = this.registry;
    const [credentials, generation] = await Promise.all([
      identities.credentials(user),
      shared.get(generationKey(user)),
    ]);
    return this.hmac('stamp', `${credentials?.password ?? ''}\0${generation ?? ''}`);
  }

  private async read(token: string): Promise<Claims> {
    try {
      const options = { algorithms: ['HS256'], issuer: ISSUER, requiredClaims: ['sub', 'exp', 'sid', 'stamp'] };
      return (await jwtVerify<Claims>(token, this.key, options)).payload;
    } catch (error) {
      throw refusal(error instanceof errors.JWTExpired ? 'The token has expired.' : 'The token is not valid.');
    }
  }
}
