import { distinct } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { count, grouped } from '@cadastre/core/text';
import type { CheckOptions } from '@cadastre/operations/quality/check';
import { isAtLeast } from '@cadastre/quality/checks/model';
import type { Check, CheckStatus } from '@cadastre/views/schemas/checks';
import { type Common, report, setExit } from './io.ts';
import { listFromServer } from './remote-catalog.ts';

type Options = Common & Pick<CheckOptions, 'failOn' | 'strict'> & { readonly all?: boolean };

async function recorded(url: string, entity: string | undefined): Promise<Check[]> {
  const checks = await listFromServer<Check>(url, 'checks', { entity });
  if (checks.length > 0) return checks;
  throw new InputError(
    `${url} has no results${entity ? ` for "${entity}"` : ''}. Run "cadastre check" in its workspace.`,
  );
}

/** No route runs checks, so with `--server` the command reports the last ones that were run there. */
export async function reportRecordedChecks(url: string, entities: readonly string[], options: Options): Promise<void> {
  const { all, strict, failOn = 'warning' } = options;
  const checks = distinct(
    (await Promise.all((entities.length ? entities : [undefined]).map((one) => recorded(url, one)))).flat(),
  );
  const total = (wanted: CheckStatus): number => checks.filter(({ status }) => status === wanted).length;
  const summary = { passed: total('passed'), failed: total('failed'), not_evaluated: total('not_evaluated') };
  const ok = !checks.some(
    ({ status, severity }) =>
      (status === 'failed' || (strict && status === 'not_evaluated')) && isAtLeast(severity, failOn),
  );
  const checkedAt = checks.map(({ ranAt }) => ranAt).sort()[0];
  const rows = checks
    .filter(({ status }) => all || status !== 'passed')
    .map(({ entity, kind, column, status, severity, message }) => [
      entity,
      `${kind} ${column ?? ''}`,
      status.replace('_', ' '),
      severity,
      message,
    ]);
  report(options, { ok, checkedAt, summary, checks }, () => [
    rows.length ? { head: ['Entity', 'Check', 'Status', 'Severity', 'Found'], rows } : '',
    `${count(checks.length, 'recorded check')}, the oldest from ${checkedAt}: ${grouped(summary.passed)} passed, ` +
      `${grouped(summary.failed)} failed, ${grouped(summary.not_evaluated)} not evaluated.`,
  ]);
  setExit({ findings: !ok });
}
