import { isUtf8 } from 'node:buffer';
import { setImmediate } from 'node:timers/promises';
import { hasPlainNumbers, type Json, jsonText } from '@cadastre/core/json';
import { JsonLimitError, JsonReader } from '@cadastre/core/json-reader';
import { check, problemsError } from '@cadastre/core/problems';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { failureOf, HttpError, STATUS } from './errors.ts';

/** Memory and time follow the number of values more than the bytes. Real records have over 20 bytes for each. */
const VALUES_PER_MB = 100_000;
const SHAPE = { depth: 200, keys: 100_000, digits: 1000 };
const VALUES_AT_ONCE = 20_000;

/** `JSON.parse` cannot be paused, so it is given no more than this. */
const CHARACTERS_AT_ONCE = 2 * 2 ** 20;

/** How many values there are, or infinitely many if a part is past `SHAPE`. */
function valuesIn(value: Json, depth: number): number {
  if (typeof value !== 'object' || value === null) return 1;
  const members = Object.values(value);
  if (depth >= SHAPE.depth || (!Array.isArray(value) && members.length > SHAPE.keys)) return Infinity;
  let count = 1;
  for (const member of members) count += valuesIn(member, depth + 1);
  return count;
}

/** `JSON.parse` is three times as fast as the exact reader, to which it leaves whatever is wrong or unusual. */
function parsedAtOnce(text: string, mostValues: number): Json | undefined {
  if (text.length > CHARACTERS_AT_ONCE || !hasPlainNumbers(text)) return undefined;
  try {
    const value: Json = JSON.parse(text);
    return valuesIn(value, 0) <= mostValues ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Reads a body's JSON. A long one is read in steps, between which other requests are answered. */
export async function parseBody({ routeOptions, state }: FastifyRequest, text: string): Promise<Json> {
  const values = Math.ceil(routeOptions.bodyLimit / 2 ** 20) * VALUES_PER_MB;
  const whole = parsedAtOnce(text, values);
  if (whole !== undefined) return whole;
  const reader = new JsonReader(text, { ...SHAPE, values });
  try {
    for (;;) {
      const result = reader.read(VALUES_AT_ONCE);
      if (result) return result.value;
      await setImmediate();
      state.signal.throwIfAborted();
    }
  } catch (error) {
    if (error instanceof JsonLimitError)
      throw new HttpError('invalid', `The body ${error.message}. Send less at once.`);
    throw error instanceof SyntaxError ? new HttpError('invalid', `The body ${error.message}.`) : error;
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
  app.addContentTypeParser(
    'application/json',
    { parseAs: 'buffer' },
    async (request: FastifyRequest, bytes: Buffer) => {
      if (!isUtf8(bytes)) throw new HttpError('invalid', 'The body is not UTF-8. Send it in that encoding.');
      return bytes.length ? parseBody(request, bytes.toString()) : undefined;
    },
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
