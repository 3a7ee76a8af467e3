import { InputError, messageOf, PartialTableError, StorageError } from '@cadastre/core/errors';
import type { PrivacyPolicy } from './policy.ts';
import { WITHHELD, WithheldError } from './text.ts';

/** How DuckDB's and Trino's messages begin. */
const ENGINE_WORDS = /\bError: |\bTrino\b/;

/**
 * A failure of a look at storage names files, and the engine's words can quote a row. Neither the caller nor the log is
 * given those of a table that has something to withhold.
 */
export function withheldFailure(error: unknown, policy: PrivacyPolicy, command: string): unknown {
  if (error instanceof WithheldError || !policy.withholdsAnything()) return error;
  const advice = `Run "cadastre ${command}" in the workspace to see why.`;
  if (error instanceof PartialTableError) {
    const hiding = policy.contracts.tables.find(
      (one) => policy.table(one).hidesPaths && error.message.includes(one.name),
    );
    return new PartialTableError(
      hiding ? `${hiding.name} has files that cannot be read ${WITHHELD}. ${advice}` : policy.text(error.message),
    );
  }
  const message = messageOf(error);
  const shown = ENGINE_WORDS.test(message) ? `The rows cannot be read ${WITHHELD}. ${advice}` : policy.text(message);
  if (shown === message) return error;
  return error instanceof StorageError ? new StorageError(shown) : new InputError(shown);
}
