import { X509Certificate } from 'node:crypto';
import { AsnConvert } from '@peculiar/asn1-schema';
import * as asn1 from '@peculiar/asn1-x509';
import { fromBER, Integer, ObjectIdentifier, Sequence } from 'asn1js';

const PROXY_INFO = '1.3.6.1.5.5.7.1.14';
const UNDERSTOOD = [
  PROXY_INFO,
  asn1.id_ce_basicConstraints,
  asn1.id_ce_keyUsage,
  asn1.id_ce_extKeyUsage,
  asn1.id_ce_subjectAltName,
  asn1.id_ce_certificatePolicies,
];
/** RSA with MD2, MD5 and SHA-1, and ECDSA and DSA with SHA-1. */
const WEAK = /^1\.2\.840\.(113549\.1\.1\.[245]|10045\.4\.1|10040\.4\.3)$/;

export interface Certificate {
  readonly x509: X509Certificate;
  /** The DER of the issuer's name and of the serial number, in hex. */
  readonly issuerId: string;
  readonly serial: string;
  readonly isAuthority: boolean;
  /** How many authorities may come below an authority, or proxies below a proxy. */
  readonly maxPathLength: number;
  /** Of an RFC 3820 proxy: the language of its policy. */
  readonly proxyPolicy?: string;
  readonly maySign: boolean;
  readonly isWeak: boolean;
  /** An extension that limits it in a way that is not checked here. */
  readonly unsupportedExtension?: string;
}

export interface Revocations {
  readonly issuerId: string;
  readonly serials: ReadonlySet<string>;
  /** Milliseconds since 1970. */
  readonly nextUpdate: number;
}

export interface Trust {
  readonly authorities: readonly Certificate[];
  readonly revocations: readonly Revocations[];
}

const hex = (bytes: ArrayBuffer): string => Buffer.from(bytes).toString('hex');

/** ProxyCertInfo is a sequence of an optional path length and a policy, which begins with its language. */
function proxyInfo(der: ArrayBuffer): { proxyPolicy: string; maxPathLength: number } {
  const { result } = fromBER(der);
  const parts = result instanceof Sequence ? result.valueBlock.value : [];
  const [limit, policy] = [parts[0], parts.at(-1)];
  const language = policy instanceof Sequence ? policy.valueBlock.value[0] : undefined;
  return {
    proxyPolicy: language instanceof ObjectIdentifier ? language.getValue() : 'unreadable',
    maxPathLength: limit instanceof Integer ? Number(limit.toBigInt()) : Infinity,
  };
}

export function parseCertificate(der: Buffer): Certificate {
  const x509 = new X509Certificate(der);
  const { tbsCertificate, signatureAlgorithm } = AsnConvert.parse(x509.raw, asn1.Certificate);
  const { issuer, serialNumber, extensions = [] } = tbsCertificate;
  const [basic, usage, proxy] = [asn1.id_ce_basicConstraints, asn1.id_ce_keyUsage, PROXY_INFO].map(
    (id) => extensions.find(({ extnID }) => extnID === id)?.extnValue.buffer,
  );
  const constraints = basic && AsnConvert.parse(basic, asn1.BasicConstraints);
  return {
    x509,
    issuerId: hex(AsnConvert.serialize(issuer)),
    serial: hex(serialNumber),
    isAuthority: constraints?.cA ?? false,
    maxPathLength: constraints?.pathLenConstraint ?? Infinity,
    ...(proxy && proxyInfo(proxy)),
    maySign: !usage || AsnConvert.parse(usage, asn1.KeyUsage).toJSON().includes('digitalSignature'),
    isWeak: WEAK.test(signatureAlgorithm.algorithm),
    unsupportedExtension: [...extensions].find(
      ({ extnID, critical }) => extnID === asn1.id_ce_nameConstraints || (critical && !UNDERSTOOD.includes(extnID)),
    )?.extnID,
  };
}

/** The list comes from the operator's own file, as the authorities do, so its signature is not checked. */
export function parseRevocations(der: Buffer): Revocations {
  const { tbsCertList } = AsnConvert.parse(der, asn1.CertificateList, { berOptions: { maxNodes: 10_000_000 } });
  return {
    issuerId: hex(AsnConvert.serialize(tbsCertList.issuer)),
    serials: new Set(tbsCertList.revokedCertificates?.map(({ userCertificate }) => hex(userCertificate))),
    nextUpdate: tbsCertList.nextUpdate?.getTime().getTime() ?? Infinity,
  };
}
