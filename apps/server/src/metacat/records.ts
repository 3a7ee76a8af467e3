import { jsonText } from '@cadastre/core/json';
import type { FastifyReply } from 'fastify';
import { failureOf } from '../errors.ts';
import { sendStream } from '../stream.ts';

/** An answer to stream, as batches of lines of JSON. */
export class Records {
  constructor(readonly batches: AsyncIterable<readonly string[]>) {}
}

const framed = (lines: readonly string[]): string => `\x1e${lines.join('\n\x1e')}\n`;

/** The format has no end mark, and a proxy may hide a broken connection. MetaCat's client raises on this record. */
function errorTrailer(error: unknown): string {
  return framed([jsonText({ error: { type: 'MQLExecutionError', value: failureOf(error).message } })]);
}

export function sendRecords(reply: FastifyReply, { batches }: Records, signal: AbortSignal): Promise<void> {
  async function* pieces(): AsyncIterable<string> {
    for await (const lines of batches) if (lines.length) yield framed(lines);
  }
  // The client wants exactly this type, with no charset.
  return sendStream(reply, signal, 'application/json-seq', pieces(), errorTrailer);
}
