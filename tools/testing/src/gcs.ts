import { createHash } from 'node:crypto';
import { createServer, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { listen, type Reply } from './relay.ts';

const PAGE = 1000;

const json = (status: number, value: object): Reply => ({
  status,
  headers: { 'content-type': 'application/json; charset=UTF-8' },
  body: JSON.stringify(value),
});

export const gcsError = (code: number, reason: string, message: string): Reply =>
  json(code, { error: { code, message, errors: [{ domain: 'global', reason, message }] } });

interface Stored {
  readonly content: Buffer;
  readonly generation: string;
}

interface Upload {
  readonly query: URLSearchParams;
  readonly md5Hash?: string;
  content: Buffer;
}

const resourceOf = (name: string, { content, generation }: Stored): object => ({
  name,
  size: String(content.length),
  generation,
});

/** One bucket of a mock of Cloud Storage's JSON API, with the methods of objects that Cadastre calls. */
export class MockBucket {
  readonly objects = new Map<string, Stored>();
  private readonly uploads: Upload[] = [];
  private generation = 1_700_000_000_000_000;

  put(name: string, content: Uint8Array | string): Stored {
    const stored = { content: Buffer.from(content), generation: String(++this.generation) };
    this.objects.set(name, stored);
    return stored;
  }

  list(query: URLSearchParams): Reply {
    const [prefix, after] = [query.get('prefix') ?? '', query.get('pageToken') ?? ''];
    const entryOf = (name: string): string =>
      (query.has('delimiter') && name.slice(0, name.indexOf('/', prefix.length) + 1)) || name;
    const from = query.get('startOffset') ?? '';
    const names = [...this.objects.keys()].filter((name) => name.startsWith(prefix) && name >= from);
    const entries = [...new Set(names.map(entryOf))].sort().filter((entry) => entry > after);
    const page = entries.slice(0, Number(query.get('maxResults') ?? PAGE));
    const prefixes = page.filter((entry) => query.has('delimiter') && entry.endsWith('/') && entry !== prefix);
    const items = page.flatMap((name) => {
      const stored = this.objects.get(name);
      return stored && !prefixes.includes(name) ? resourceOf(name, stored) : [];
    });
    return json(200, {
      ...(items.length > 0 && { items }),
      ...(prefixes.length > 0 && { prefixes }),
      ...(entries.length > page.length && { nextPageToken: page.at(-1) }),
    });
  }

  object(name: string, { method, headers }: IncomingMessage, query: URLSearchParams): Reply {
    const stored = this.objects.get(name);
    if (!stored || (query.get('generation') ?? stored.generation) !== stored.generation)
      return gcsError(404, 'notFound', `No such object: ${name}`);
    if (method === 'DELETE') {
      this.objects.delete(name);
      return { status: 204 };
    }
    if (query.get('alt') !== 'media') return json(200, resourceOf(name, stored));
    const [, first = 0, last = Infinity] = /^bytes=(\d+)-(\d+)$/.exec(headers.range ?? '') ?? [];
    const body = stored.content.subarray(Number(first), Number(last) + 1);
    if (headers.range && body.length === 0) return { status: 416, body: 'Request range not satisfiable' };
    const sent = { 'x-goog-generation': stored.generation, 'content-length': String(body.length) };
    return { status: headers.range ? 206 : 200, headers: sent, body };
  }

  upload({ url, headers }: IncomingMessage, query: URLSearchParams, body: Buffer): Reply {
    if (query.get('uploadType') === 'multipart') {
      const boundary = `--${headers['content-type']?.split('boundary=')[1]}`;
      const [, metadata = '', media = ''] = body
        .toString('latin1')
        .split(boundary)
        .map((part) => part.slice(part.indexOf('\r\n\r\n') + 4, -2));
      return this.finish({ query, md5Hash: JSON.parse(metadata).md5Hash, content: Buffer.from(media, 'latin1') });
    }
    const upload = this.uploads[Number(query.get('upload_id') ?? -1)];
    if (!upload) {
      const id = this.uploads.push({ query, md5Hash: JSON.parse(String(body)).md5Hash, content: Buffer.alloc(0) }) - 1;
      return { status: 200, headers: { location: `http://${headers.host}${url}&upload_id=${id}` } };
    }
    const [, start, total] = /^bytes (?:(\d+)-\d+|\*)\/(\d+|\*)$/.exec(headers['content-range'] ?? '') ?? [];
    if (start) upload.content = Buffer.concat([upload.content.subarray(0, Number(start)), body]);
    const { length } = upload.content;
    if (length === Number(total)) return this.finish(upload);
    return { status: 308, headers: length ? { range: `bytes=0-${length - 1}` } : {} };
  }

  private finish({ query, md5Hash, content }: Upload): Reply {
    const [name, wanted] = [query.get('name') ?? '', query.get('ifGenerationMatch')];
    if (wanted !== null && wanted !== (this.objects.get(name)?.generation ?? '0'))
      return gcsError(412, 'conditionNotMet', 'Precondition Failed');
    const found = createHash('md5').update(content).digest('base64');
    if (md5Hash && md5Hash !== found)
      return gcsError(400, 'invalid', `Provided MD5 hash "${md5Hash}" doesn't match calculated MD5 hash "${found}".`);
    return json(200, resourceOf(name, this.put(name, content)));
  }
}

/** Serves buckets on loopback to anyone. `/token` stands for Google's token service. */
export async function startGcs(buckets: Readonly<Record<string, MockBucket>>): Promise<{ port: number; stop(): void }> {
  const replyTo = (incoming: IncomingMessage, body: Buffer): Reply => {
    const { pathname, searchParams: query } = new URL(incoming.url ?? '', 'http://127.0.0.1');
    if (pathname === '/token') return json(200, { access_token: 'test-token', token_type: 'Bearer', expires_in: 3600 });
    const [, isUpload, name = '', object] = /^(\/upload)?\/storage\/v1\/b\/([^/]+)\/o(?:\/(.+))?$/.exec(pathname) ?? [];
    const bucket = buckets[name];
    if (!bucket) return gcsError(404, 'notFound', 'The specified bucket does not exist.');
    if (isUpload) return bucket.upload(incoming, query, body);
    return object ? bucket.object(decodeURIComponent(object), incoming, query) : bucket.list(query);
  };
  const server = createServer(async (incoming, outgoing) => {
    const { status, headers, body } = replyTo(incoming, await buffer(incoming));
    outgoing.writeHead(status, headers).end(body);
  });
  return { port: await listen(server), stop: () => server.close().closeAllConnections() };
}
