import { distinct } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { summarize } from '@cadastre/quality/checks/model';
import type { Check, CheckStatus } from '@cadastre/views/schemas/checks';
import type { Context } from '../context.ts';
import { listFromServer } from '../remote/requests.ts';
import type { CheckOptions } from './check.ts';

export type RecordedOptions = Pick<CheckOptions, 'entities' | 'failOn' | 'strict'>;

export interface RecordedChecks {
  readonly ok: boolean;
  /** Of the oldest result. */
  readonly checkedAt: string | undefined;
  readonly summary: Readonly<Record<CheckStatus, number>>;
  readonly checks: readonly Check[];
}

async function resultsOf(context: Context, entity: string | undefined): Promise<Check[]> {
  const checks = await listFromServer<Check>(context, 'checks', { entity });
  if (checks.length > 0) return checks;
  throw new InputError(
    `${context.server} has no results${entity ? ` for "${entity}"` : ''}. Run "cadastre check" in its workspace.`,
  );
}

/** No route runs checks, so a server gives the last results of those that were run there. */
export async function recordedChecks(context: Context, options: RecordedOptions = {}): Promise<RecordedChecks> {
  const { entities = [] } = options;
  const asked = entities.length ? entities : [undefined];
  const checks = distinct((await Promise.all(asked.map((entity) => resultsOf(context, entity)))).flat());
  const { ok, summary } = summarize(checks, options);
  return { ok, checkedAt: checks.map(({ ranAt }) => ranAt).sort()[0], summary, checks };
}
