import type { Failure } from '@cadastre/client/failure';
import { codeOf, InputError, messageOf, PartialTableError, StorageError } from '@cadastre/core/errors';
import { MqlError } from '@cadastre/mql/error';
import { RegistryError } from '@cadastre/registry/errors';
import { UnknownTableError } from '@cadastre/views/lineage';

export const STATUS: Readonly<Record<Reason, number>> = {
  invalid: 400,
  mql: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  // Not 504, which MetaCat's client would try again for half an hour.
  timeout: 408,
  exists: 409,
  conflict: 409,
  locked: 409,
  partial_table: 409,
  too_large: 413,
  rules: 422,
  too_many_attempts: 429,
  too_many_requests: 429,
  internal: 500,
  unavailable: 503,
};

export type Reason = Failure['reason'];

/** A refusal that comes from the server, and not from the registry or the catalog. */
export class HttpError extends Error {
  constructor(
    readonly reason: Reason,
    message: string,
    readonly headers: Readonly<Record<string, string>> = {},
  ) {
    super(message);
  }
}

/** What a caller is told of an error. Of a fault in Cadastre, that is nothing. */
export function failureOf(error: unknown): Failure {
  const message = messageOf(error);
  if (error instanceof HttpError) return { reason: error.reason, message };
  if (error instanceof RegistryError) {
    return { reason: error.reason, message, problems: error.problems.length ? error.problems : undefined };
  }
  if (error instanceof MqlError) {
    return { reason: 'mql', message, span: error.span, stage: error.stage, problem: error.problem };
  }
  if (error instanceof UnknownTableError) return { reason: 'not_found', message };
  if (error instanceof InputError) return { reason: 'invalid', message };
  if (error instanceof PartialTableError) return { reason: 'partial_table', message };
  if (error instanceof StorageError) return { reason: 'unavailable', message };
  if (codeOf(error) === 'FST_ERR_CTP_INVALID_MEDIA_TYPE') {
    return { reason: 'invalid', message: 'Send JSON, with the header Content-Type: application/json.' };
  }
  const status = (error as { statusCode?: number } | null)?.statusCode ?? 500;
  if (status < 500) return { reason: status === 404 ? 'not_found' : 'invalid', message };
  return { reason: 'internal', message: "This is a fault in Cadastre. The server's log has the details." };
}
