import { SEVERITIES, type Severity } from '@cadastre/contract/contract';
import type { Value } from '@cadastre/contract/values';
import { fold } from '@cadastre/core/text';

export type CheckKind =
  | 'schema'
  | 'null_rate'
  | 'unique'
  | 'range'
  | 'enum'
  | 'pattern'
  | 'relationship'
  | 'freshness'
  | 'row_count_drop'
  | 'deprecation'
  | 'rule';

export type CheckStatus = 'passed' | 'failed' | 'not_evaluated';

/** Why a check was not evaluated. */
export type Reason = 'empty' | 'no_values' | 'no_column' | 'no_table' | 'unreadable' | 'unreachable' | 'unsupported';

/** A promise of a contract that data can break. */
export interface Check {
  readonly entity: string;
  /** Null for a check on the whole table. */
  readonly column: string | null;
  readonly kind: CheckKind;
  /** The other end of a relationship, as `table.column`, or the name of a rule that no check runs. */
  readonly target?: string;
  readonly severity: Severity;
  /** A type, a share of nulls, minutes, or a count of offending rows. */
  readonly threshold: number | string | null;
}

export interface Verdict {
  readonly status: CheckStatus;
  readonly reason?: Reason;
  /** In the threshold's unit. */
  readonly observed: number | string | null;
  readonly threshold?: Check['threshold'];
  readonly message: string;
  /** What people should know although the check may have passed. */
  readonly warning?: string;
  /** A few offending values. Never any of a personal column. */
  readonly samples?: readonly string[];
}

export type CheckResult = Check & Verdict & { readonly samples: readonly string[] };

/** A result with whose it is, as reports and alerts give it. */
export type OwnedResult = CheckResult & {
  readonly owner: string | null;
  /** Of a product's package. */
  readonly version: string | null;
};

/** What a check needs of the table's one scan, and how it reads the answers. */
export interface Probe {
  readonly aggregates: readonly string[];
  conclude(answers: readonly Value[]): Verdict | Promise<Verdict>;
}

export function settled(verdict: Verdict): Probe {
  return { aggregates: [], conclude: () => verdict };
}

export function notEvaluated(reason: Reason, message: string): Verdict {
  return { status: 'not_evaluated', reason, observed: null, message };
}

export function passedIf(holds: boolean): CheckStatus {
  return holds ? 'passed' : 'failed';
}

/** Names a check from run to run. */
export function idOf({ entity, column, kind, target }: Omit<Check, 'severity' | 'threshold'>): string {
  return fold(JSON.stringify([entity, column, kind, target ?? null]));
}

function isAtLeast(severity: Severity, floor: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor);
}

/** Counts results by status. `ok` says that no failure is as severe as `failOn`; with `strict`, one not evaluated fails. */
export function summarize(
  checks: readonly Pick<CheckResult, 'status' | 'severity'>[],
  { failOn = 'warning', strict = false }: { readonly failOn?: Severity; readonly strict?: boolean },
): { ok: boolean; summary: Record<CheckStatus, number> } {
  const total = (wanted: CheckStatus): number => checks.filter(({ status }) => status === wanted).length;
  const failures = checks.filter(({ status }) => status === 'failed' || (strict && status === 'not_evaluated'));
  return {
    ok: !failures.some(({ severity }) => isAtLeast(severity, failOn)),
    summary: { passed: total('passed'), failed: total('failed'), not_evaluated: total('not_evaluated') },
  };
}
