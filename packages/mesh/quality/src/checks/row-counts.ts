import type { Contract } from '@cadastre/contract/contract';
import { rowLimitsText } from '@cadastre/contract/table-rules';
import { count, grouped } from '@cadastre/core/text';
import { passedIf, type Verdict } from './model.ts';

/** Rows that a product dropped on purpose count as if they were still there. */
export function rowDrop(entity: string, kept: number, baseline: number | undefined, dropped = 0): Verdict {
  const rows = kept + dropped;
  const found = count(rows, 'row') + (dropped ? `, counting ${grouped(dropped)} that were dropped on purpose` : '');
  const message =
    baseline === undefined
      ? `${found}; the first run, which sets the baseline`
      : rows >= baseline
        ? `${found}; the last good run had ${grouped(baseline)}`
        : `${found}, down from ${grouped(baseline)}. If that is right, run "cadastre accept-drop ${entity}"`;
  return { status: passedIf(rows >= (baseline ?? 0)), observed: rows, threshold: baseline ?? null, message };
}

export function rowCount(rows: number, { min, max }: NonNullable<Contract['row_count']>): Verdict {
  const [isFewer, isMore] = [rows < (min ?? 0), rows > (max ?? Infinity)];
  return {
    status: passedIf(!isFewer && !isMore),
    observed: rows,
    threshold: (isMore ? max : (min ?? max)) ?? null,
    message: `${count(rows, 'row')}; ${rowLimitsText({ min, max })} allowed`,
  };
}
