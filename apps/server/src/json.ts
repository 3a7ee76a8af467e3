import { isUtf8 } from 'node:buffer';
import { messageOf } from '@cadastre/core/errors';
import { jsonText, parseJson } from '@cadastre/core/json';
import { check, problemsError } from '@cadastre/core/problems';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { z } from 'zod';
import { failureOf, HttpError, STATUS } from './errors.ts';

function parseBody(bytes: Buffer): unknown {
  if (bytes.length === 0) return undefined;
  if (!isUtf8(bytes)) throw new HttpError('invalid', 'The body is not UTF-8. Send it in that encoding.');
  try {
    return parseJson(bytes.toString());
  } catch (error) {
    // The parser's message quotes the text, which may hold a password.
    const place = /at position \d+/.exec(messageOf(error))?.[0];
    const fault = error instanceof RangeError ? 'is nested too deeply' : `is not valid JSON${place ? ` ${place}` : ''}`;
    throw new HttpError('invalid', `The body ${fault}.`);
  }
}

export function sendError(reply: FastifyReply, error: unknown): FastifyReply {
  const failure = failureOf(error);
  if (failure.reason === 'internal') reply.log.error({ err: error }, 'fault');
  if (failure.reason === 'unauthenticated') reply.header('www-authenticate', 'Bearer');
  if (error instanceof HttpError) reply.headers(error.headers);
  return reply
    .code(STATUS[failure.reason])
    .type('application/json; charset=utf-8')
    .send(jsonText({ error: failure }));
}

/** JSON in and out with every digit kept, input checked by zod in plain words, and one shape for errors. */
export function useExactJson(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('application/json', { parseAs: 'buffer' }, async (_: unknown, bytes: Buffer) =>
    parseBody(bytes),
  );
  app.setValidatorCompiler<z.ZodType>(({ schema, httpPart }) => (data) => {
    const result = check(schema, data ?? {});
    if ('value' in result) return result;
    return { error: problemsError(result.problems, () => (httpPart === 'body' ? 'The body' : 'The URL')) };
  });
  // Schemas of replies only document them. Checking each reply would copy it, and turn 120.0 into 120.
  app.setSerializerCompiler(() => jsonText);
  app.setReplySerializer(jsonText);
  app.setErrorHandler((error, _request, reply) => sendError(reply, error));
}
