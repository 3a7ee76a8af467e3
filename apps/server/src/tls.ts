import { constants, X509Certificate } from 'node:crypto';
import { statSync } from 'node:fs';
import type { ServerOptions } from 'node:https';
import { createSecureContext, type Server } from 'node:tls';
import { messageOf } from '@cadastre/core/errors';
import type { ServerSettings } from '@cadastre/workspace/settings/server';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { FastifyBaseLogger } from 'fastify';
import { settingError, settingFile, settingPath } from './setting-files.ts';
import { parseCertificate, parseRevocations, type Trust } from './x509/certificate.ts';

type Settings = NonNullable<ServerSettings['tls']>;

/** The DER of each PEM block of one kind. A file with no PEM at all is taken as DER. */
function blocksIn(content: Buffer, label: string): Buffer[] {
  const text = content.toString('latin1');
  if (!text.includes('-----BEGIN')) return [content];
  const blocks = [...text.matchAll(new RegExp(`-----BEGIN ${label}-----([^-]+)`, 'g'))];
  if (blocks.length === 0) throw new Error(`it has no ${label}`);
  return blocks.map(([, base64 = '']) => Buffer.from(base64, 'base64'));
}

/** The server's certificate, and whom it trusts. The files are read again when they change. */
export class Tls {
  options: ServerOptions;
  trust: Trust;
  private stamp: string;
  private checkedAt = Date.now();

  constructor(
    private readonly workspace: Workspace,
    private readonly settings: Settings,
  ) {
    this.stamp = this.stampNow();
    [this.options, this.trust] = this.read();
  }

  refresh(server: Server, log: FastifyBaseLogger): void {
    if (Date.now() - this.checkedAt < 1000) return;
    this.checkedAt = Date.now();
    try {
      const before = this.stamp;
      this.stamp = this.stampNow();
      if (this.stamp === before) return;
      [this.options, this.trust] = this.read();
      server.setSecureContext(this.options);
      log.info('the TLS files were read again');
    } catch (error) {
      log.error({ reason: messageOf(error) }, 'the earlier TLS files stay in use');
    }
  }

  private stampNow(): string {
    const stats = Object.entries(this.settings).flatMap(([key, paths]) =>
      [paths]
        .flat()
        .map((path) => statSync(settingPath(this.workspace, `tls.${key}`, path), { throwIfNoEntry: false })),
    );
    return stats.map((stat) => `${stat?.mtimeMs} ${stat?.size}`).join();
  }

  private each<T>(key: 'clientCa' | 'crl', label: string, parse: (der: Buffer) => T): T[] {
    return (this.settings[key] ?? []).flatMap((path) => {
      const content = settingFile(this.workspace, `tls.${key}`, path);
      try {
        return blocksIn(content, label).map(parse);
      } catch (error) {
        throw settingError(
          this.workspace,
          `tls.${key}`,
          `${path} cannot be used: ${messageOf(error)}. Give a PEM file.`,
        );
      }
    });
  }

  private read(): [ServerOptions, Trust] {
    const { workspace, settings } = this;
    const own = {
      cert: settingFile(workspace, 'tls.cert', settings.cert),
      key: settingFile(workspace, 'tls.key', settings.key),
    };
    try {
      new X509Certificate(own.cert);
      createSecureContext(own);
    } catch (error) {
      throw settingError(workspace, 'tls', `Give a certificate and its unencrypted key, in PEM (${messageOf(error)}).`);
    }
    const authorities = this.each('clientCa', 'CERTIFICATE', parseCertificate);
    const trust = { authorities, revocations: this.each('crl', 'X509 CRL', parseRevocations) };
    if (authorities.length === 0) return [own, trust];
    // Node cannot tell OpenSSL to take proxies, so the handshake lets any chain in and `verifyChain` checks it.
    // A resumed session would come without its chain.
    const ca = authorities.map(({ x509 }) => x509.toString());
    return [
      { ...own, ca, requestCert: true, rejectUnauthorized: false, secureOptions: constants.SSL_OP_NO_TICKET },
      trust,
    ];
  }
}
