import type { Contract } from '@cadastre/contract/contract';
import { type FileRecord, liveRows, type Survey } from '@cadastre/contract/survey';
import { comparerOf, type Value } from '@cadastre/contract/values';
import { at, groupBy, sum } from '@cadastre/core/collections';
import { compareText } from '@cadastre/core/text';
import { keyOf } from '@cadastre/cost/prune';
import { isIgnored } from '@cadastre/quality/anomalies/finding';
import { judgePartitions } from '@cadastre/quality/anomalies/partitions';
import { DAY_MS, periodText, startOf, timeKeyOf } from '@cadastre/quality/anomalies/periods';
import { evenSteps } from './gaps.ts';
import type { AssetDetail } from './schemas/detail.ts';

const MOST_SHOWN = 1_000;

const sizeOf = (files: readonly FileRecord[]): { files: number; rows: number; bytes: number } => ({
  files: files.length,
  rows: sum(files, liveRows),
  bytes: sum(files, ({ bytes }) => bytes),
});

export function spreadOf<T>(items: readonly T[], amountOf: (item: T) => number): AssetDetail['fileBytes'] {
  const sizes = Float64Array.from(items, amountOf).sort();
  if (sizes.length === 0) return null;
  return { smallest: at(sizes, 0), median: at(sizes, sizes.length >> 1), largest: at(sizes, sizes.length - 1) };
}

export function partitionsOf(survey: Survey, records: readonly FileRecord[]): AssetDetail['partitions'] {
  const all = [...groupBy(records, ({ partition }) => JSON.stringify(partition)).values()].map((files) => ({
    values: files[0].partition,
    ...sizeOf(files),
  }));
  const comparers = keyOf(survey).map(({ type }) => comparerOf(type));
  const inOrder = (a: readonly Value[], b: readonly Value[]): number =>
    comparers.reduce((order, compare, i) => order || compare(a[i] ?? null, b[i] ?? null), 0);
  const largest = all.toSorted((a, b) => b.bytes - a.bytes).slice(0, MOST_SHOWN);
  return {
    largest: largest.sort((a, b) => inOrder(a.values, b.values)),
    total: all.length,
    rows: spreadOf(all, ({ rows }) => rows),
  };
}

/** A table's rows by period, judged as `check` judges them. */
export function seriesOf(
  name: string,
  survey: Survey,
  files: readonly FileRecord[],
  contract: Contract | undefined,
  now: number,
): AssetDetail['series'] {
  const key = timeKeyOf(
    survey.partitionKey,
    files.map(({ partition }) => partition),
  );
  if (!key) return null;
  const byPeriod = groupBy(files, ({ partition }) => key.periodOf(partition));
  // A placeholder such as 2099-01-01 would push every real period out of the chart.
  const begun = [...byPeriod.keys()].filter((one) => one !== undefined && startOf(key.unit, one) < now + DAY_MS);
  const steps = evenSteps(
    (begun as number[]).sort((a, b) => a - b),
    MOST_SHOWN,
  );
  if (steps.length < 2) return null;

  const found = judgePartitions({ name, survey, columns: survey.columns }, files, new Map(), now)
    .flatMap(({ kind, anomalies }) => anomalies.map((anomaly) => ({ ...anomaly, kind })))
    .filter((anomaly) => !isIgnored(anomaly, contract));
  const kinds = new Map(found.map(({ period, kind }) => [period, kind]));
  let isInGap = false;
  const periods = steps.map((step) => {
    const [period, size] = [periodText(key.unit, step), sizeOf(byPeriod.get(step) ?? [])];
    // A gap is reported once, at its first period.
    isInGap = size.rows === 0 && (isInGap || kinds.get(period) === 'missing_partition');
    const anomaly = isInGap ? ('missing' as const) : kinds.has(period) ? ('size' as const) : null;
    return { period, ...size, anomaly };
  });
  return {
    columns: key.positions.map((position) => at(survey.partitionKey, position)),
    periods,
    otherRows: sum(files, liveRows) - sum(periods, ({ rows }) => rows),
    anomalies: found
      .map(({ period, message }) => ({ period, message }))
      .sort((a, b) => compareText(b.period, a.period)),
  };
}
