import { WithheldError } from '@cadastre/catalog/privacy/text';
import type { FastifyReply } from 'fastify';
import { failureOf, HttpError, type Reason, STATUS } from '../errors.ts';

/** A refusal in the protocol's own words. */
export class IcebergError extends Error {
  constructor(
    readonly code: number,
    readonly type: string,
    message: string,
  ) {
    super(message);
  }
}

const BAD_REQUEST = [400, 'BadRequestException'] as const;
const FORBIDDEN = [403, 'ForbiddenException'] as const;

/** Clients give 409 and 422 meanings of their own, so a table that cannot be read is a bad request. */
const KINDS: Partial<Record<Reason, readonly [code: number, type: string]>> = {
  invalid: BAD_REQUEST,
  partial_table: BAD_REQUEST,
  unauthenticated: [401, 'NotAuthorizedException'],
  forbidden: FORBIDDEN,
  not_found: [404, 'NoSuchTableException'],
  internal: [500, 'InternalServerError'],
  unavailable: [503, 'ServiceUnavailableException'],
};

function icebergErrorOf(error: unknown): IcebergError {
  if (error instanceof IcebergError) return error;
  const { reason, message } = failureOf(error);
  const [code, type] = (error instanceof WithheldError ? FORBIDDEN : KINDS[reason]) ?? [
    STATUS[reason],
    'RESTException',
  ];
  return new IcebergError(code, type, message);
}

export function sendIcebergError(reply: FastifyReply, error: unknown): FastifyReply {
  const { code, type, message } = icebergErrorOf(error);
  if (code === 500) reply.log.error({ err: error }, 'fault');
  if (code === 401) reply.header('www-authenticate', 'Bearer');
  if (error instanceof HttpError) reply.headers(error.headers);
  return reply.code(code).send({ error: { message, type, code } });
}
