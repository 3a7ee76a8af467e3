import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mustRun, tempFolder } from './index.ts';
import { condaProgram } from './services.ts';

export interface Issued {
  readonly subject: string;
  /** Files, in PEM. `chain` has the certificate and those above it, less the root. */
  readonly cert: string;
  readonly key: string;
  readonly chain: string;
}

export const EXTENSIONS = {
  authority: 'basicConstraints=critical,CA:true\nkeyUsage=critical,keyCertSign,cRLSign',
  server: 'subjectAltName=DNS:localhost,IP:127.0.0.1\nextendedKeyUsage=serverAuth',
  client: 'basicConstraints=CA:false\nkeyUsage=critical,digitalSignature\nextendedKeyUsage=clientAuth',
  proxy: 'keyUsage=critical,digitalSignature\nproxyCertInfo=critical,language:id-ppl-inheritAll',
};

/** What a TLS client shows. */
export const pemOf = ({ chain, key }: Issued): { cert: string; key: string } => ({
  cert: readFileSync(chain, 'utf8'),
  key: readFileSync(key, 'utf8'),
});

/** Makes certificates and lists of revocations with openssl, in a folder that ends with the test. */
export class Certificates {
  private readonly folder = tempFolder();
  private serial = 0;

  private async openssl(words: string, ...rest: string[]): Promise<void> {
    await mustRun(this.folder, await condaProgram('openssl', 'openssl=3'), [...words.split(' '), ...rest]);
  }

  /** Without an issuer, it signs itself. */
  async issue(
    subject: string,
    extensions: string,
    issuer?: Issued,
    { days = 2, digest = 'sha256' } = {},
  ): Promise<Issued> {
    const n = ++this.serial;
    const [cert, key, chain] = ['pem', 'key', 'chain'].map((end) => join(this.folder, `${n}.${end}`)) as [
      string,
      string,
      string,
    ];
    writeFileSync(join(this.folder, `${n}.ext`), extensions);
    await this.openssl(
      `req -new -utf8 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${n}.key -out ${n}.csr -subj`,
      subject,
    );
    const signer = issuer ? ['-CA', issuer.cert, '-CAkey', issuer.key] : ['-key', key];
    const dates = days > 0 ? `-days ${days}` : '-not_before 20200101000000Z -not_after 20200102000000Z';
    await this.openssl(
      `x509 -req -in ${n}.csr -out ${n}.pem -extfile ${n}.ext -set_serial ${n} -${digest} ${dates}`,
      ...signer,
    );
    writeFileSync(chain, issuer ? readFileSync(cert, 'utf8') + readFileSync(issuer.chain, 'utf8') : '');
    return { subject, cert, key, chain };
  }

  /** Gives the path of an authority's list, which also names `others` made-up serial numbers. */
  async revoke(authority: Issued, revoked: readonly Issued[], { others = 0, isStale = false } = {}): Promise<string> {
    const name = `list-${++this.serial}`;
    const lines = Array.from(
      { length: others },
      (_, i) => `R\t400101000000Z\t200101000000Z\t${10_000_000 + i}\tunknown\t/CN=${i}\n`,
    );
    writeFileSync(join(this.folder, `${name}.txt`), lines.join(''));
    writeFileSync(
      join(this.folder, `${name}.cnf`),
      `[ca]\ndefault_ca=own\n[own]\ndatabase=${name}.txt\ndefault_md=sha256\n`,
    );
    const signer = ['-config', `${name}.cnf`, '-cert', authority.cert, '-keyfile', authority.key];
    for (const { cert } of revoked) await this.openssl('ca -revoke', cert, ...signer);
    const dates = isStale ? '-crl_lastupdate 20200101000000Z -crl_nextupdate 20200102000000Z' : '-crldays 1';
    await this.openssl(`ca -gencrl -out ${name}.crl ${dates}`, ...signer);
    return join(this.folder, `${name}.crl`);
  }
}
