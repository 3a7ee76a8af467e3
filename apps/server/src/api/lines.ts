import { jsonText } from '@cadastre/core/json';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { failureOf } from '../errors.ts';
import { sendStream } from '../stream.ts';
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
  batches: AsyncIterable<readonly string[]>,
  head?: object,
): Promise<void> {
  async function* pieces(): AsyncGenerator<string> {
    let [before, count] = [head ? `${jsonText(head)}\n` : '', 0];
    for await (const lines of batches) {
      if (lines.length === 0) continue;
      yield `${before}${lines.join('\n')}\n`;
      [before, count] = ['', count + lines.length];
    }
    yield `${before}${jsonText({ end: { count } })}\n`;
  }
  return sendStream(reply, signal, TYPE, pieces(), (error) => `${jsonText({ error: failureOf(error) })}\n`);
}
