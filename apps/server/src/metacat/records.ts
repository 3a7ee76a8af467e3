import { jsonText } from '@cadastre/core/json';
import type { QueryResult } from '@cadastre/registry/api';
import { framedBatches } from '@cadastre/registry/framing';
import type { FastifyReply } from 'fastify';
import { failureOf } from '../errors.ts';
import { sendStream } from '../stream.ts';

const RECORD_SEPARATOR = '\x1e';

/** An answer to stream: a query's result, or batches of lines of JSON. */
export class Records {
  readonly pieces: AsyncIterable<Uint8Array>;

  constructor(source: Pick<QueryResult, 'bytes'> | AsyncIterable<readonly string[]>) {
    this.pieces = 'bytes' in source ? source.bytes(RECORD_SEPARATOR) : framedBatches(source, RECORD_SEPARATOR);
  }
}

/** The format has no end mark, and a proxy may hide a broken connection. MetaCat's client raises on this record. */
function errorTrailer(error: unknown): string {
  return `${RECORD_SEPARATOR}${jsonText({ error: { type: 'MQLExecutionError', value: failureOf(error).message } })}\n`;
}

export function sendRecords(reply: FastifyReply, { pieces }: Records, signal: AbortSignal): Promise<void> {
  // The client wants exactly this type, with no charset.
  return sendStream(reply, signal, 'application/json-seq', pieces, errorTrailer);
}
