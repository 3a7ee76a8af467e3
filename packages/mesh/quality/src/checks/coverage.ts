import { liveRows } from '@cadastre/contract/survey';
import { sum } from '@cadastre/core/collections';
import { count } from '@cadastre/core/text';
import type { ColumnSql, StoredColumn } from './column.ts';
import { notEvaluated, type Probe, type Verdict } from './model.ts';

/** Says what a check on a column's values did not see. With no value to look at, it has not passed. */
function qualified(verdict: Verdict, { field }: StoredColumn, present: number, readable: number): Verdict {
  if (verdict.status !== 'passed') return verdict;
  if (present === 0) return notEvaluated('no_values', 'the column is null in every row');
  if (readable === present) return verdict;
  const unread = `${count(present - readable, 'value')} cannot be read as ${field.logical_type ?? field.data_type}`;
  if (readable === 0) return notEvaluated('unreadable', `${unread}, and there are no others`);
  return { ...verdict, message: `${verdict.message}; not counted: ${unread}` };
}

/** The condition of values that are not of their contract's type. */
export const misfitIn = ({ raw, value }: ColumnSql): string => `${raw} IS NOT NULL AND (${value}) IS NULL`;

/** A check that skips nulls, and also values of another type if it `isTyped`. Footers answer where they can. */
export function withCoverage(probe: Probe, column: StoredColumn, isTyped: boolean): Probe {
  const { raw, value, nulls, rows, lacking } = column;
  const nullCount = nulls === undefined ? [{ count: `${raw} IS NULL` }] : [];
  const misfitCount = isTyped && value !== raw ? [{ count: misfitIn(column) }] : [];
  return {
    aggregates: [...nullCount, ...misfitCount, ...probe.aggregates],
    async conclude(answers) {
      const left = [...answers];
      const present = rows - (nulls ?? Number(left.shift()) - sum(lacking, liveRows));
      const readable = present - (misfitCount.length ? Number(left.shift()) : 0);
      return qualified(await probe.conclude(left), column, present, readable);
    },
  };
}
