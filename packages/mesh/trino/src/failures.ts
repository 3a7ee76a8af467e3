import { type CadastreError, codeOf, InputError, messageOf, StorageError } from '@cadastre/core/errors';
import { clipped } from '@cadastre/core/text';

export interface QueryFailure {
  readonly message?: string;
  readonly errorName?: string;
  readonly errorType?: string;
}

/** Trino refused a statement for what it says. */
export class StatementError extends InputError {
  constructor(
    readonly errorName: string,
    readonly detail: string,
  ) {
    super(`Trino gave ${errorName}: ${detail}`);
  }
}

/** Trino counts these among the user's errors, though the statement is not at fault. */
const NOT_THE_STATEMENT = /^(PERMISSION_DENIED|USER_CANCELED|ADMINISTRATIVELY_|ABANDONED_)/;

export function queryFailure({ message = '', errorName = 'an error', errorType }: QueryFailure): CadastreError {
  if (errorType === 'USER_ERROR' && !NOT_THE_STATEMENT.test(errorName)) return new StatementError(errorName, message);
  return new StorageError(`Trino gave ${errorName}: ${message}`);
}

export function statusFailure(url: string, status: number, body: string): StorageError {
  const said = /^[^<{]/.test(body) ? ` (${clipped(body.trim().split('\n')[0] ?? '', 200)})` : '';
  return new StorageError(
    status === 401 || status === 403
      ? `Trino at ${url} refused the sign-in${said}. Check user, password or token under trino in cadastre.yaml.`
      : `Trino at ${url} answered with status ${status}${said}. Check trino.url and the cluster.`,
  );
}

export function connectionFailure(url: string, error: unknown): StorageError {
  const fix = /CERT|SIGNATURE/.test(codeOf(error) ?? '')
    ? "Give its authority's PEM file as trino.ca"
    : 'Check trino.url and the cluster';
  return new StorageError(`Trino at ${url} cannot be reached: ${messageOf(error).trim()}. ${fix}.`);
}
