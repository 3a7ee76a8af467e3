import { once } from 'node:events';
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { FastifyReply } from 'fastify';
import { failureOf, HttpError } from './errors.ts';
import { MB } from './limits/quotas.ts';
import { type OpenRequest, secondsText } from './requests.ts';

export const LINE_BREAK = 0x0a;

/** The least that a reader must take in `idleSeconds`. */
const SLICE = 256 * 1024;
/** How often a stream that waits for its reader looks whether another query waits for its slot. */
const LOOK_MS = 200;
/** Then it makes up to this much of its result ahead of the reader, since it needs no slot once it has made all. */
const MOST_AHEAD = 16 * MB;
/** If that is not all, and the reader takes nothing for this long, it is cut. */
const YIELD_MS = 2000;

const tooSlow = (why: string): HttpError =>
  new HttpError('timeout', `The result was not read ${why}. Read it as it comes, or ask for it in pages.`);

/** A reply's pieces, on their way from the store to a reader who may be slow. */
class Sender {
  private readonly ready: Uint8Array[] = [];
  private readyBytes = 0;
  private isMade = false;

  constructor(
    private readonly source: AsyncIterator<Uint8Array>,
    private readonly raw: ServerResponse,
    private readonly state: OpenRequest,
    private readonly idleSeconds: number,
  ) {}

  async send(begin: () => void): Promise<void> {
    for (;;) {
      while (this.ready.length === 0 && !this.isMade) await this.make();
      this.state.signal.throwIfAborted();
      begin();
      const slice = this.ready.shift();
      if (!slice) return;
      if (!this.raw.write(slice)) await this.drained();
      this.count(-slice.length);
    }
  }

  private count(bytes: number): void {
    this.readyBytes += bytes;
    this.state.hold(bytes);
  }

  private async make(): Promise<void> {
    const { done, value: bytes } = await this.source.next();
    if (done) {
      this.isMade = true;
      return this.state.slot?.release();
    }
    // Whole lines, so that an error never follows half a record.
    for (let start = 0, end = 0; start < bytes.length; start = end) {
      end = bytes.indexOf(LINE_BREAK, start + SLICE) + 1 || bytes.length;
      this.ready.push(bytes.subarray(start, end));
    }
    this.count(bytes.length);
  }

  private async drained(): Promise<void> {
    const { raw, state } = this;
    const { signal, quota, slot } = state;
    if (!quota) return void (await once(raw, 'drain', { signal }));
    const began = performance.now();
    const isInTheWay = (): boolean => raw.writableNeedDrain && !this.isMade && Boolean(slot?.isWanted());
    while (await this.staysFull()) {
      while (isInTheWay() && this.readyBytes < MOST_AHEAD && quota.bytes < quota.mostBytes / 2) await this.make();
      signal.throwIfAborted();
      if (!raw.writableNeedDrain) return;
      const waited = performance.now() - began;
      if (waited > this.idleSeconds * 1000) throw tooSlow(`for ${secondsText(this.idleSeconds)}`);
      if (waited > YIELD_MS && isInTheWay()) throw tooSlow('while other queries were waiting');
    }
  }

  private staysFull(): Promise<boolean> {
    return new Promise((resolve) => {
      const settle = (isFull = false): void => {
        clearTimeout(timer);
        this.raw.off('drain', settle);
        resolve(isFull);
      };
      // After the thread was busy, timers run before the socket has had its turn.
      const timer = setTimeout(() => setImmediate(settle, true), LOOK_MS);
      this.raw.on('drain', settle);
    });
  }
}

/**
 * Sends pieces as fast as the client takes them. A failure before the first is thrown, and so gets its status. After
 * that, `errorTrailer` is sent and the connection is broken, so that no HTTP client takes the reply for whole.
 */
export async function sendStream(
  reply: FastifyReply,
  signal: AbortSignal,
  type: string,
  pieces: AsyncIterable<Uint8Array>,
  errorTrailer: (error: unknown) => string,
): Promise<void> {
  const { raw, request, server } = reply;
  const begin = (): void => {
    if (raw.headersSent) return;
    reply.hijack();
    raw.writeHead(200, { ...(reply.getHeaders() as OutgoingHttpHeaders), 'content-type': type });
  };
  const source = pieces[Symbol.asyncIterator]();
  try {
    await new Sender(source, raw, request.state, server.limits.idleSeconds).send(begin);
    raw.end();
  } catch (thrown) {
    const error = signal.aborted ? signal.reason : thrown;
    if (!raw.headersSent) throw error;
    if (failureOf(error).reason === 'internal') reply.log.error({ err: error }, 'fault');
    const cut = (): void => void request.raw.socket.destroy();
    raw.write(errorTrailer(error), cut);
    // A client that has stopped reading never takes it.
    setTimeout(cut, 5000).unref();
  } finally {
    await source.return?.();
  }
}
