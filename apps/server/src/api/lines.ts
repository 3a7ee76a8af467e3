import { jsonText } from '@cadastre/core/json';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { failureOf } from '../errors.ts';
import { LINE_BREAK, sendStream } from '../stream.ts';
import { documented, nothing } from './common.ts';

const TYPE = 'application/x-ndjson';

export function documentedLines(tag: string, summary: string, lines: string) {
  const { response, ...rest } = documented(tag, summary, nothing);
  const description = `${lines} The last line is {"end":{"count"}}, or after a failure {"error"}.`;
  return { ...rest, response: { ...response, 200: { description, content: { [TYPE]: { schema: z.string() } } } } };
}

/** Sends JSON Lines. The head waits for the first records, so that a query that fails at once still gets its status. */
export function sendLines(
  reply: FastifyReply,
  signal: AbortSignal,
  lines: AsyncIterable<Uint8Array>,
  head?: object,
): Promise<void> {
  async function* pieces(): AsyncGenerator<Uint8Array> {
    let [before, count] = [head ? `${jsonText(head)}\n` : '', 0];
    for await (const bytes of lines) {
      if (bytes.length === 0) continue;
      yield before ? Buffer.concat([Buffer.from(before), bytes]) : bytes;
      before = '';
      for (let at = bytes.indexOf(LINE_BREAK); at >= 0; at = bytes.indexOf(LINE_BREAK, at + 1)) count++;
    }
    yield Buffer.from(`${before}${jsonText({ end: { count } })}\n`);
  }
  return sendStream(reply, signal, TYPE, pieces(), (error) => `${jsonText({ error: failureOf(error) })}\n`);
}
