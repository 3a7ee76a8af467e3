import type { Entry } from '@cadastre/catalog/entry';
import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import type { Contract } from '@cadastre/contract/contract';
import { distinct, groupBy } from '@cadastre/core/collections';
import { deriveChecks } from '@cadastre/quality/checks/derive';
import { idOf } from '@cadastre/quality/checks/model';
import { countsOf } from '@cadastre/quality/checks/tally';
import type { PastResult } from '@cadastre/quality/history/read';
import type { Check, CheckHistory, Freshness, Tally } from './schemas/checks.ts';

export function checkOf(result: PastResult, entry: Entry | undefined, policy: PrivacyPolicy): Check {
  const { entity, column, kind, target, severity, status, observed, threshold, message, run, ranAt } =
    policy.check(result);
  return {
    entity,
    asset: entry?.name ?? null,
    column,
    kind,
    target,
    severity,
    status,
    observed,
    threshold,
    message,
    run,
    ranAt,
  };
}

export function tallyOf(checks: readonly [Check, ...Check[]]): Tally {
  return { ...countsOf(checks), ranAt: checks[0].ranAt };
}

export function freshnessOf(contract: Contract, asset: string | null, checks: readonly Check[]): Freshness | null {
  if (!contract.freshness) return null;
  const last = checks.find(({ kind }) => kind === 'freshness');
  return {
    entity: contract.entity,
    asset,
    owner: contract.owner,
    column: contract.fields.find(({ freshness_indicator }) => freshness_indicator)?.name ?? null,
    slaMinutes: contract.freshness.sla_minutes,
    checkedSlaMinutes: last?.threshold == null ? null : Number(last.threshold),
    severity: contract.freshness.severity ?? 'critical',
    status: last?.status ?? null,
    ageMinutes: last?.observed == null ? null : Number(last.observed),
    ranAt: last?.ranAt ?? null,
  };
}

/** From the results of an entity's runs, newest first. */
export function historyOf(results: readonly Check[], contract?: Contract): CheckHistory {
  const runs = [...groupBy(results, ({ run }) => run).values()];
  const statuses = runs.map((checks) => new Map(checks.map((check) => [idOf(check), check.status])));
  const all = distinct(results, idOf).map((check) => ({
    ...check,
    history: statuses.map((run) => run.get(idOf(check)) ?? null),
  }));
  const [last] = statuses;
  return {
    runs: runs.map((checks) => ({ run: checks[0].run, ...tallyOf(checks) })),
    checks: all.filter(({ history }) => history[0]),
    earlier: all.filter(({ history }) => !history[0]),
    pending: last && contract ? deriveChecks(contract).filter(({ check }) => !last.has(idOf(check))).length : 0,
  };
}
