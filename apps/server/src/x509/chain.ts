import { HttpError } from '../errors.ts';
import type { Certificate, Trust } from './certificate.ts';

// The path is validated here because Node cannot turn on OpenSSL's support for RFC 3820 proxies. pkijs and
// @peculiar/x509 have none, and neither enforces an authority's path length.

export const LONGEST_CHAIN = 16;
/** "Inherit all", and Globus's limited proxy, which only may not start jobs. */
const FULL_POLICIES = ['1.3.6.1.5.5.7.21.1', '1.3.6.1.4.1.3536.1.1.1.9'];
/** Client authentication, and any purpose. */
const CLIENT_PURPOSES = ['1.3.6.1.5.5.7.3.2', '2.5.29.37.0'];

function refuseUnless(condition: unknown, fault: string): asserts condition {
  if (!condition) throw new HttpError('unauthenticated', `The certificate is refused: ${fault}.`);
}

function isSignedBy({ x509 }: Certificate, issuer: Certificate): boolean {
  return x509.checkIssued(issuer.x509) && x509.verify(issuer.x509.publicKey);
}

/** RFC 3820, section 4.1. */
function checkProxy(proxy: Certificate, issuer: Certificate | undefined, below: number): void {
  refuseUnless(issuer && isSignedBy(proxy, issuer), 'a proxy is not signed by the next certificate in its chain');
  refuseUnless(!issuer.isAuthority && !proxy.isAuthority, 'a proxy is an authority, or is signed by one');
  const [own, theirs] = [proxy.x509.subject ?? '', `${issuer.x509.subject}\n`];
  const isNamedRight = own.startsWith(theirs) && /^CN=[^\n+]+$/.test(own.slice(theirs.length));
  refuseUnless(isNamedRight && !proxy.x509.subjectAltName, "a proxy's name is not its issuer's with one more CN");
  refuseUnless(
    FULL_POLICIES.includes(proxy.proxyPolicy ?? ''),
    "a proxy's policy does not pass on its issuer's rights",
  );
  refuseUnless(below <= proxy.maxPathLength, 'a proxy was passed on further than it allows');
}

/** The authorities above a certificate. They end with a trusted one. */
function authoritiesAbove(holder: Certificate, offered: readonly Certificate[], trust: Trust): Certificate[] {
  // An authority that was renewed may be listed twice.
  const trusted = trust.authorities.toSorted((a, b) => Date.parse(b.x509.validTo) - Date.parse(a.x509.validTo));
  const path: Certificate[] = [];
  for (let last = holder; last.x509.subject !== last.x509.issuer || last === holder; ) {
    const candidates = trusted.includes(last) ? trusted : [...trusted, ...offered];
    const issuer = candidates.find((one) => !path.includes(one) && one.x509.ca && isSignedBy(last, one));
    if (!issuer) break;
    refuseUnless(path.length <= issuer.maxPathLength, 'its chain is longer than an authority allows');
    path.push(issuer);
    last = issuer;
  }
  refuseUnless(
    trusted.includes(path.at(-1) as Certificate),
    'it does not lead to an authority that this server trusts',
  );
  return path;
}

/** Gives the certificate of the person behind any proxies, and when the chain expires. Throws if it is not sound. */
export function verifyChain(chain: readonly Certificate[], trust: Trust): { holder: Certificate; expires: number } {
  const proxies = chain.findIndex(({ proxyPolicy }) => !proxyPolicy);
  const holder = chain[proxies];
  refuseUnless(holder, 'a proxy came without the certificate that signed it');
  refuseUnless(!holder.isAuthority, "it is an authority's own");
  const own = chain.slice(0, proxies + 1);
  for (const [i, proxy] of own.slice(0, -1).entries()) checkProxy(proxy, own[i + 1], i);
  for (const { maySign, x509 } of own) {
    // Node gives the extended key usage under this name.
    const isForClients = x509.keyUsage?.some((purpose) => CLIENT_PURPOSES.includes(purpose)) ?? true;
    refuseUnless(maySign && isForClients, 'it is not meant for clients');
  }
  const all = [...own, ...authoritiesAbove(holder, chain.slice(proxies + 1), trust)];
  const now = Date.now();
  for (const one of all) {
    refuseUnless(Date.parse(one.x509.validFrom) <= now, 'it is not valid yet');
    refuseUnless(now < Date.parse(one.x509.validTo), 'it has expired');
    refuseUnless(!one.unsupportedExtension, `the extension ${one.unsupportedExtension} is not supported`);
    refuseUnless(!one.isWeak || trust.authorities.includes(one), 'it is signed with MD5 or SHA-1');
    const lists = trust.revocations.filter(({ issuerId }) => issuerId === one.issuerId);
    refuseUnless(!lists.some(({ serials }) => serials.has(one.serial)), 'it was revoked');
    const isCurrent = lists.length === 0 || lists.some(({ nextUpdate }) => now < nextUpdate);
    refuseUnless(isCurrent, "this server's list of revocations for its authority is out of date");
  }
  return { holder, expires: Math.min(...all.map(({ x509 }) => Date.parse(x509.validTo))) / 1000 };
}
