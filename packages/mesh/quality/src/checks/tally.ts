import { count, grouped } from '@cadastre/core/text';
import { type CheckStatus, isWarning } from './model.ts';

export interface Counts {
  readonly passed: number;
  readonly failed: number;
  /** Of those that failed, the anomalies that fail no run. */
  readonly warnings: number;
  readonly notEvaluated: number;
}

export function countsOf(checks: readonly Parameters<typeof isWarning>[0][]): Counts {
  const total = (wanted: CheckStatus): number => checks.filter(({ status }) => status === wanted).length;
  const warnings = checks.filter(isWarning).length;
  return { passed: total('passed'), failed: total('failed'), warnings, notEvaluated: total('not_evaluated') };
}

/** As the command line and the web app both give them. */
export function tallyText({ passed, failed, warnings, notEvaluated }: Counts): string {
  const totals = `${grouped(passed)} passed, ${grouped(failed - warnings)} failed, ${grouped(notEvaluated)} not evaluated`;
  return warnings ? `${totals}, ${count(warnings, 'warning')}` : totals;
}
