import { createHash } from 'node:crypto';
import http from 'node:http';
import https from 'node:https';
import { mustAgree } from '../harness.ts';

const filesRoute = (withMetadata: boolean): string =>
  `query?with_provenance=no&with_meta=${withMetadata ? 'yes' : 'no'}`;

/** A server of MetaCat's protocol. Like the stock client, this opens a connection for each request. */
export class Contender {
  constructor(
    readonly url: string,
    private readonly token: string,
  ) {}

  async json<T>(route: string, body?: unknown): Promise<T> {
    return JSON.parse(await this.text(route, body));
  }

  /** The number of files that a query finds and their size, as text to compare. */
  async summary(mql: string): Promise<string> {
    const { count, total_size } = await this.json<{ count: number; total_size: number }>('query?summary=count', mql);
    return `${count} files of ${total_size ?? 0} bytes`;
  }

  /** Reads a query's files without parsing them, and gives how many came. */
  async stream(mql: string, withMetadata: boolean): Promise<number> {
    let records = 0;
    await this.send(filesRoute(withMetadata), mql, (piece) => {
      for (let at = piece.indexOf(0x1e); at >= 0; at = piece.indexOf(0x1e, at + 1)) records++;
    });
    return records;
  }

  /** A hash of a query's files that depends on neither their order nor that of their fields. */
  async digest(mql: string, withMetadata: boolean): Promise<string> {
    const records = (await this.text(filesRoute(withMetadata), mql)).split('\x1e').slice(1);
    const texts = records.map((record) => {
      const { fid, namespace, name, size, checksums, metadata } = JSON.parse(record);
      return JSON.stringify([fid, namespace, name, size, checksums, Object.entries(metadata ?? {}).sort()]);
    });
    return `${texts.length} files with the hash ${createHash('sha1').update(texts.sort().join()).digest('hex')}`;
  }

  async lookUp(fid: string): Promise<void> {
    mustAgree('the file', (await this.json<{ fid: string }>(`file?fid=${fid}`)).fid, fid);
  }

  async text(route: string, body?: unknown): Promise<string> {
    const pieces: Buffer[] = [];
    await this.send(route, body, (piece) => pieces.push(piece));
    return Buffer.concat(pieces).toString();
  }

  private async send(route: string, body: unknown, take: (piece: Buffer) => void): Promise<void> {
    const address = `${this.url.replace(/\/$/, '')}/data/${route}`;
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      const headers = { 'x-authentication-token': this.token, 'content-type': 'text/json' };
      (address.startsWith('https:') ? https : http)
        .request(address, { method: body === undefined ? 'GET' : 'POST', headers, agent: false }, resolve)
        .on('error', reject)
        .end(typeof body === 'string' ? body : JSON.stringify(body));
    });
    let refusal = '';
    for await (const piece of response) {
      if (response.statusCode === 200) take(piece);
      else refusal += piece;
    }
    if (response.statusCode !== 200)
      throw new Error(`${address} gave ${response.statusCode}: ${refusal.slice(0, 500)}`);
  }
}
