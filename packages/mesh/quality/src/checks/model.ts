import { SEVERITIES, type Severity } from '@cadastre/contract/contract';
import type { Value } from '@cadastre/contract/values';
import { fold } from '@cadastre/core/text';

/** The checks that need no contract. */
export const ANOMALY_KINDS = ['missing_partition', 'partition_size', 'table_size', 'null_jump'] as const;

export type AnomalyKind = (typeof ANOMALY_KINDS)[number];

export const isAnomaly = (kind: string): boolean => ANOMALY_KINDS.some((one) => one === kind);

/** An anomaly that fails no run unless that is asked for. Reports call it a warning, and count it apart from failures. */
export const isWarning = ({
  status,
  kind,
  severity,
}: {
  status: CheckStatus;
  kind: string;
  severity: Severity;
}): boolean => status === 'failed' && isAnomaly(kind) && severity === 'info';

/** Whether a recorded result is still about a table. The history also has those of a contract that was removed. */
export const stillApplies = (kind: string, contract: object | undefined): boolean =>
  contract !== undefined || isAnomaly(kind);

export type CheckKind =
  | 'schema'
  | 'null_rate'
  | 'unique'
  | 'range'
  | 'enum'
  | 'pattern'
  | 'relationship'
  | 'freshness'
  | 'row_count'
  | 'row_count_drop'
  | 'sql'
  | 'deprecation'
  | 'rule'
  | AnomalyKind;

export type CheckStatus = 'passed' | 'failed' | 'not_evaluated';

/** Why a check was not evaluated. */
export type Reason = 'empty' | 'no_values' | 'no_column' | 'no_table' | 'unreadable' | 'unreachable' | 'unsupported';

/** A promise of a contract that data can break. */
export interface Check {
  readonly entity: string;
  /** Null for a check on the whole table. Several columns are written `(a, b)`. */
  readonly column: string | null;
  readonly kind: CheckKind;
  /** The other end of a relationship, as `table.column`; a rule's name; a field in a nested column; or an anomaly's period. */
  readonly target?: string;
  readonly severity: Severity;
  /** A type, a share of nulls, minutes, or a count of offending rows. */
  readonly threshold: number | string | null;
}

/** Where a failure's rows are. The lists begin with those that have most of them, and are cut short. */
export interface Cause {
  /** As in SQL. It is the other table for a relationship of one to many. */
  readonly table: string;
  readonly partitions: readonly string[];
  readonly partitionCount: number;
  /** Below the table's root. */
  readonly files: readonly string[];
  readonly fileCount: number;
  /** For `cadastre sql`: it gives the offending rows. */
  readonly query?: string;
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
  readonly cause?: Cause;
  /** The range that a table's own past gives an anomaly check. */
  readonly expected?: { readonly min: number; readonly max: number };
}

export type CheckResult = Check & Verdict & { readonly samples: readonly string[] };

/** A result with whose it is, as reports and alerts give it. */
export type OwnedResult = CheckResult & {
  readonly owner: string | null;
  /** Of a product's package. */
  readonly version: string | null;
  /** Of a failure, the tables that are made from its table, nearest first. */
  readonly downstream?: readonly { readonly name: string; readonly owner: string | null }[];
};

/** Something that can be worked out for each file alone, so that only new files need reading. */
export type Aggregate =
  | {
      /** The condition of the rows to count. */
      readonly count: string;
      /** An aggregate that is cheaper than the count, and true if any row meets the condition. */
      readonly any?: string;
      /** As a filter of its own, the condition is tested on a Parquet dictionary, and no row is decoded. */
      readonly suitsDictionary?: boolean;
    }
  | { readonly max: string; readonly type: string; readonly isPersonal?: boolean };

/** What a check needs of the table's one scan, and how it reads the answers. */
export interface Probe {
  readonly aggregates: readonly Aggregate[];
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

export type CheckName = Pick<Check, 'entity' | 'column'> & { readonly kind: string; readonly target?: string | null };

/** Names a check from run to run. */
export function idOf({ entity, column, kind, target }: CheckName): string {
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
