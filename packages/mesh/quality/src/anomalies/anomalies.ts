import type { Entry } from '@cadastre/catalog/entry';
import type { TablePrivacy } from '@cadastre/catalog/privacy/table';
import type { Contract } from '@cadastre/contract/contract';
import type { Survey } from '@cadastre/contract/survey';
import { compareText, count, fold } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { digestOf } from '../checks/cache.ts';
import { type CheckResult, idOf } from '../checks/model.ts';
import type { Past } from '../history/past.ts';
import { isIgnored, type Judgement, rangeText } from './finding.ts';
import { nullCounters } from './null-counts.ts';
import { judgePartitions } from './partitions.ts';
import { DAY_MS } from './periods.ts';
import { judgeByRuns, LEEWAY_MS, type Measurement } from './runs.ts';

/** Of each kind, the newest. */
const MOST_REPORTED = 10;
/** A holiday's dip stays in a table for good, and should not be news every night. */
const DAYS_REPORTED = 7;

export interface Watched {
  readonly entry: Entry;
  /** As storage has it now. */
  readonly survey: Survey;
  readonly contract?: Contract;
  /** For the public, since results are kept and may be shown to anyone. */
  readonly privacy: TablePrivacy;
}

export interface AnomalyResults {
  readonly results: readonly CheckResult[];
  /** For the history, of a table that is judged by it. */
  readonly measurement?: Measurement;
}

function resultsOf(
  entity: string,
  { kind, anomalies, usual }: Judgement,
  contract: Contract | undefined,
  past: Past,
  now: number,
): CheckResult[] {
  const { severity } = typeof contract?.anomalies === 'object' ? contract.anomalies : {};
  const check = { entity, kind, severity: severity ?? 'info', samples: [] } as const;
  const failures = anomalies
    .filter((anomaly) => !isIgnored(anomaly, contract))
    .sort((a, b) => compareText(b.period, a.period))
    .map(({ column = null, period, ...found }): CheckResult => {
      const threshold = rangeText(kind, found.expected);
      return { ...check, column, target: period, threshold, status: 'failed', ...found };
    })
    // An owner who has chosen a severity wants each mended or ignored.
    .filter((result) => severity || now - (past.failedSince.get(idOf(result)) ?? now) < DAYS_REPORTED * DAY_MS);
  if (failures.length > 0) return failures.slice(0, MOST_REPORTED);
  const threshold = usual.expected ? rangeText(kind, usual.expected) : null;
  const message = anomalies.length
    ? `nothing new, beside ${count(anomalies.length, 'anomaly', 'anomalies')} ignored or reported before`
    : usual.message;
  return [{ ...check, column: null, threshold, status: 'passed', observed: null, ...usual, message }];
}

/** Compares a table with its own past: its earlier partitions if its key has a time, and otherwise earlier runs. It reads no rows. */
export async function anomaliesIn(
  { entry, survey, contract, privacy }: Watched,
  past: Past,
  now: number,
): Promise<AnomalyResults> {
  const entity = contract?.entity ?? entry.name;
  const files = await fileIndexOf(survey).all();
  const counters = nullCounters(survey);
  for (const name of privacy.placeholders().keys()) counters.delete(name);
  const reported = (judgements: readonly Judgement[]): CheckResult[] =>
    judgements.flatMap((judgement) => resultsOf(entity, judgement, contract, past, now));

  const table = { name: entry.name, survey, columns: entry.columns };
  const judgements = privacy.hidesPaths ? [] : judgePartitions(table, files, counters, now);
  if (judgements.length > 0) return { results: reported(judgements) };

  const columns = new Map([...counters.keys()].map((name) => [name, digestOf(fold(name)).slice(0, 8)]));
  const nulls = [...counters].map(([name, nullsIn]) => [columns.get(name), nullsIn(files)]);
  const present = { time: now, rows: survey.rows, nulls: Object.fromEntries(nulls) };
  const earlier = past.measurements.get(fold(entity)) ?? [];
  const isDue = !earlier.some(({ time }) => Math.abs(now - time) < LEEWAY_MS);
  return { results: reported(judgeByRuns(earlier, present, columns)), measurement: isDue ? present : undefined };
}
