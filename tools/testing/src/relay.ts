import { createServer, type IncomingHttpHeaders, request, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface Seen {
  readonly method: string;
  /** Path and query, decoded. */
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export interface Reply {
  readonly status: number;
  readonly headers?: IncomingHttpHeaders;
  readonly body?: string | Buffer;
  /** After the first bytes of the body, the connection is closed or falls silent. */
  readonly ending?: 'cut' | 'stall';
}

/** Gives a reply of its own, or nothing to let a request pass. `pass` asks the server, perhaps with another body. */
export type Interceptor = (
  seen: Seen,
  pass: (body?: Buffer) => Promise<Reply>,
) => Reply | undefined | Promise<Reply | undefined>;

export interface Relay {
  readonly endpoint: string;
  /** Until the test ends or the next call. Gives the list of the requests, which grows. */
  intercept(interceptor?: Interceptor): Seen[];
  stop(): void;
}

export async function listen(server: Server): Promise<number> {
  await new Promise<void>((done) => server.listen(0, '127.0.0.1', done));
  return (server.address() as AddressInfo).port;
}

/**
 * Stands in front of a server on loopback, to see what is asked of it and to play the faults that it does not have.
 * Outside a test, give it its interceptor here.
 */
export async function startRelay(port: number, first?: Interceptor): Promise<Relay> {
  let current: { interceptor?: Interceptor; log?: Seen[] } = { interceptor: first };
  const server = createServer(async (incoming, outgoing) => {
    const { method = '', url = '', headers } = incoming;
    try {
      const seen = { method, url: decodeURIComponent(url), headers, body: await buffer(incoming) };
      const pass = (content: Buffer = seen.body): Promise<Reply> =>
        new Promise((resolve, reject) => {
          request({ host: '127.0.0.1', port, method, path: url, headers, agent: false }, (answer) => {
            const head = { status: answer.statusCode ?? 0, headers: answer.headers };
            buffer(answer).then((body) => resolve({ ...head, body }), reject);
          })
            .on('error', reject)
            .end(content);
        });
      current.log?.push(seen);
      const { status, headers: sent, body = '', ending } = (await current.interceptor?.(seen, pass)) ?? (await pass());
      outgoing.writeHead(status, sent);
      if (ending) outgoing.write(body.slice(0, 5), () => ending === 'cut' && outgoing.destroy());
      else outgoing.end(body);
    } catch {
      outgoing.destroy();
    }
  });
  return {
    endpoint: `http://127.0.0.1:${await listen(server)}`,
    intercept(interceptor) {
      const log: Seen[] = [];
      current = { interceptor, log };
      onTestFinished(() => {
        current = {};
      });
      return log;
    },
    stop: () => server.close().closeAllConnections(),
  };
}
