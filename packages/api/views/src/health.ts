import { DEGREES } from '@cadastre/catalog/drift/degree';
import { count, few } from '@cadastre/core/text';
import { labelOf } from '@cadastre/quality/checks/labels';
import { isWarning } from '@cadastre/quality/checks/model';
import type { Asset, Attention } from './schemas/assets.ts';
import type { Check } from './schemas/checks.ts';
import { worstFirst } from './select.ts';

type Problem = Attention['problems'][number] & { readonly severity: number };

/** How severe each problem is, on the scale by which assets are sorted. */
const SCORES = {
  absent: 5,
  unreadable: 5,
  diverged: 4,
  schema: 4,
  critical: 4,
  coverage: 3,
  warning: 3,
  estimate: 2,
  unchecked: 2,
  behind: 2,
  info: 1,
} as const;

const DRIFT_TEXTS: Record<(typeof DEGREES)[number], string> = {
  absent: 'Its files are gone from storage',
  diverged: 'Its old location is still being written to',
  schema: 'Storage has other columns than its entry',
  coverage: 'Storage has other partitions than its entry',
  estimate: 'Storage has other files or rows than its entry',
};

/** What a table's last run of checks found wrong. A late table has a failed check too. */
export function checkProblems(checks: readonly Check[] = []): Problem[] {
  const problems: Problem[] = [];
  const add = (concern: Problem['concern'], [worst]: readonly Check[], text: string): void => {
    if (worst) problems.push({ concern, text, at: worst.ranAt, severity: SCORES[worst.severity] });
  };
  const found = checks.filter(({ status }) => status === 'failed').sort(worstFirst);
  if (found.length === 0) return problems;
  const [failed, anomalies] = [found.filter((one) => !isWarning(one)), found.filter(isWarning)];
  const late = failed.filter(({ kind }) => kind === 'freshness');
  const said = failed.length === 1 && late.length === 0 ? `: ${failed[0]?.message.replace(/\.$/, '')}` : '';
  const which =
    failed.length === 1
      ? `The check "${failed.map(labelOf)}" failed`
      : `${count(failed.length, 'check')} failed: ${few(failed.map(labelOf), 3)}`;
  add('failing', failed, which + said);
  add('late', late, `It is late: ${late[0]?.message}`);
  const messages = anomalies.map(({ column, message }) => (column ? `${column} is ${message}` : message));
  add('anomalous', anomalies, few(messages, 2, '. '));
  return problems;
}

type Stored = Pick<Asset, 'status' | 'comparedAt' | 'unreadFiles' | 'behind'>;

/** What the last look at an asset's storage found wrong, and the inputs that it is behind. */
export function storageProblems({ status, comparedAt, unreadFiles, behind }: Stored): Problem[] {
  const problems: Problem[] = [];
  const add = (concern: Problem['concern'], kind: keyof typeof SCORES, text: string, at = comparedAt): void => {
    problems.push({ concern, text, at, severity: SCORES[kind] });
  };
  const degree = DEGREES.find((one) => one === status);
  if (degree) add('stale', degree, DRIFT_TEXTS[degree]);
  if (status === 'unreadable') add('unreadable', 'unreadable', 'The table cannot be read');
  else if (unreadFiles) add('unreadable', 'unreadable', `${count(unreadFiles, 'file')} cannot be read`);
  if (status === 'unchecked') add('unchecked', 'unchecked', 'Its storage could not be reached');
  // This comes from the manifests and entries as they are now, so it has no time of its own.
  if (behind.length > 0) add('behind', 'behind', `It was made before the last change to ${few(behind, 3)}`, null);
  return problems;
}

export const severityOf = (problems: readonly Problem[]): number =>
  Math.max(0, ...problems.map(({ severity }) => severity));
