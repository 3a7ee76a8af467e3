import { type DetailedPeerCertificate, TLSSocket } from 'node:tls';
import { everyItem } from '@cadastre/registry/pages';
import type { FastifyRequest } from 'fastify';
import { HttpError } from '../errors.ts';
import { type Certificate, parseCertificate } from '../x509/certificate.ts';
import { LONGEST_CHAIN, verifyChain } from '../x509/chain.ts';
import { isSameName, nameText } from '../x509/names.ts';
import type { Auth } from './auth.ts';
import { now } from './tokens.ts';

interface Holder {
  readonly subject: string;
  readonly expires: number;
  /** Those who have the subject among their names. */
  readonly users: readonly string[];
}

/** A connection's certificate is verified again this often, and not for each request. */
const RECHECK_SECONDS = 1;
const verified = new WeakMap<object, { until: number; holder: Promise<Holder> }>();

const refused = (message: string): HttpError => new HttpError('unauthenticated', message);

export function chainOf({ socket }: FastifyRequest): Certificate[] {
  const chain: Certificate[] = [];
  let link: DetailedPeerCertificate | undefined =
    socket instanceof TLSSocket ? socket.getPeerCertificate(true) : undefined;
  try {
    while (link?.raw && chain.length < LONGEST_CHAIN) {
      chain.push(parseCertificate(link.raw));
      link = link.issuerCertificate === link ? undefined : link.issuerCertificate;
    }
  } catch {
    throw refused('The certificate cannot be read.');
  }
  return chain;
}

async function verifyPeer(request: FastifyRequest, { tls, registry }: Auth): Promise<Holder> {
  if (!tls?.trust.authorities.length) throw refused('This server takes no client certificates.');
  const chain = chainOf(request);
  if (chain.length === 0) throw refused('No client certificate came with the request.');
  const { holder, expires } = verifyChain(chain, tls.trust);
  const { subject } = holder.x509;
  const users = await everyItem((page) => registry.users.list(page));
  const matching = users.filter(({ dns }) => dns.some((dn) => isSameName(dn, subject)));
  return { subject: nameText(subject), expires, users: matching.map(({ name }) => name) };
}

/** The user of the connection's certificate. Where several users have its subject, `wanted` picks one. */
export async function certifiedUser(
  request: FastifyRequest,
  auth: Auth,
  wanted?: string,
): Promise<{ user: string; expires: number }> {
  let known = verified.get(request.socket);
  if (!known || known.until < now()) {
    known = { until: now() + RECHECK_SECONDS, holder: verifyPeer(request, auth) };
    verified.set(request.socket, known);
  }
  const { subject, expires, users } = await known.holder;
  const [user, other] = users.filter((name) => !wanted || name === wanted);
  if (other) throw refused(`Several users have the subject ${subject}. Say which one you are.`);
  if (!user)
    throw refused(`${wanted ? 'This user does not have' : 'No user has'} the subject ${subject}. An admin can add it.`);
  return { user, expires };
}
