import { once } from 'node:events';
import type { OutgoingHttpHeaders } from 'node:http';
import type { FastifyReply } from 'fastify';
import { failureOf } from './errors.ts';

/**
 * Sends pieces as fast as the client takes them. A failure before the first is thrown, and so gets its status. After
 * that, `errorTrailer` is sent and the connection is broken, so that no HTTP client takes the reply for whole.
 */
export async function sendStream(
  reply: FastifyReply,
  signal: AbortSignal,
  type: string,
  pieces: AsyncIterable<string>,
  errorTrailer: (error: unknown) => string,
): Promise<void> {
  const { raw } = reply;
  const begin = (): void => {
    if (raw.headersSent) return;
    reply.hijack();
    raw.writeHead(200, { ...(reply.getHeaders() as OutgoingHttpHeaders), 'content-type': type });
  };
  try {
    for await (const piece of pieces) {
      signal.throwIfAborted();
      begin();
      if (!raw.write(piece)) await once(raw, 'drain', { signal });
    }
    begin();
    raw.end();
  } catch (thrown) {
    const error = signal.aborted ? signal.reason : thrown;
    if (!raw.headersSent) throw error;
    if (failureOf(error).reason === 'internal') reply.log.error({ err: error }, 'fault');
    raw.write(errorTrailer(error), () => raw.destroy());
    // A client that has stopped reading never takes it.
    setTimeout(() => raw.destroy(), 5000).unref();
  }
}
